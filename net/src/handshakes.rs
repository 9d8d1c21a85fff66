//! The handshakes under way at a server, limited in rate, number and age.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::time::Duration;

use cuecast_shared::{Bucket, PlayerId};
use renetcode::{NetcodeServer, ServerResult};

use crate::counters::Dropped;
use crate::gate::{Gate, Kind};
use crate::limits::{MAX_HANDSHAKES, REQUEST_RATE_HZ};
use crate::socket::Socket;
use crate::token::{self, Request, UNSECURE_KEY};

struct Handshake {
    gate: Gate,
    started_at: Duration,
}

pub(crate) struct Handshakes {
    pending: HashMap<SocketAddr, Handshake>,
    rate: Bucket,
}

impl Handshakes {
    pub fn new() -> Self {
        Self { pending: HashMap::new(), rate: Bucket::default() }
    }

    /// Handles a datagram from an address with no connection. Returns the player, and the gate for
    /// their packets, when it completes a handshake.
    pub fn handle(
        &mut self,
        netcode: &mut NetcodeServer,
        socket: &mut Socket,
        from: SocketAddr,
        datagram: &mut [u8],
    ) -> Result<Option<(PlayerId, Gate)>, Dropped> {
        match Kind::of(datagram)? {
            Kind::Request => self.handle_request(netcode, socket, from, datagram).map(|()| None),
            Kind::Response => self.handle_response(netcode, socket, from, datagram),
            Kind::Disconnect => Err(Dropped::Redundant),
            _ => Err(Dropped::Junk),
        }
    }

    fn handle_request(
        &mut self,
        netcode: &mut NetcodeServer,
        socket: &mut Socket,
        from: SocketAddr,
        datagram: &mut [u8],
    ) -> Result<(), Dropped> {
        let now = netcode.current_time();
        let request = Request::read(datagram, &UNSECURE_KEY, now).ok_or(Dropped::Junk)?;
        if netcode.is_client_connected(request.player.0) {
            return Err(Dropped::Redundant);
        }
        let has_room = self.pending.len() < MAX_HANDSHAKES || self.pending.contains_key(&from);
        let rate_hz = REQUEST_RATE_HZ.into();
        if !has_room || !self.rate.take(now.as_secs_f64(), rate_hz, rate_hz) {
            return Err(Dropped::Throttled);
        }
        let ServerResult::PacketToSend { payload, .. } = netcode.process_packet(from, datagram)
        else {
            return Err(Dropped::Junk);
        };
        socket.write(from, payload);
        if Kind::of(payload) == Ok(Kind::Challenge) {
            let start = || Handshake { gate: Gate::new(&request.key), started_at: now };
            self.pending.entry(from).or_insert_with(start);
        } else {
            self.pending.remove(&from);
        }
        Ok(())
    }

    fn handle_response(
        &mut self,
        netcode: &mut NetcodeServer,
        socket: &mut Socket,
        from: SocketAddr,
        datagram: &mut [u8],
    ) -> Result<Option<(PlayerId, Gate)>, Dropped> {
        self.pending.get_mut(&from).ok_or(Dropped::Junk)?.gate.admit(datagram)?;
        let handshake = self.pending.remove(&from).ok_or(Dropped::Junk)?;
        match netcode.process_packet(from, datagram) {
            ServerResult::ClientConnected { client_id, user_data, payload, .. } => {
                let player = PlayerId(client_id);
                if !token::belongs_to(&user_data[..], player) {
                    netcode.disconnect(client_id);
                    return Err(Dropped::Junk);
                }
                socket.write(from, payload);
                Ok(Some((player, handshake.gate)))
            }
            // The last place was taken after this client was challenged.
            ServerResult::PacketToSend { payload, .. } => {
                socket.write_farewell(from, payload);
                Ok(None)
            }
            _ => {
                forget(netcode, from);
                Err(Dropped::Junk)
            }
        }
    }

    /// Ends the handshakes that have lasted longer than `timeout`.
    pub fn expire(&mut self, netcode: &mut NetcodeServer, timeout: Duration) {
        let now = netcode.current_time();
        let expired = self.pending.extract_if(|_, handshake| now - handshake.started_at > timeout);
        for (address, _) in expired {
            forget(netcode, address);
        }
    }
}

/// Makes renetcode drop its half of a handshake.
///
/// It would keep that until the token expires, which is the client's choice, and has no call to
/// end it sooner. But it does forget an address whose request it refuses as full, so we make one.
fn forget(netcode: &mut NetcodeServer, address: SocketAddr) {
    let unused_id = (0..u64::MAX).rev().find(|&id| !netcode.is_client_connected(id)).unwrap_or(0);
    let (mut stand_in, _) = token::self_signed_client(address, PlayerId(unused_id));
    if let Some((request, _)) = stand_in.update(Duration::ZERO) {
        let max_clients = netcode.max_clients();
        netcode.set_max_clients(0);
        netcode.process_packet(address, request);
        netcode.set_max_clients(max_clients);
    }
}
