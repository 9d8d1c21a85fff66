//! The joining end.

use std::collections::VecDeque;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use cuecast_shared::trace::Reason;
use cuecast_shared::{PlayerId, Status};
use renetcode::{NetcodeClient, generate_random_bytes};

use crate::counters::Dropped;
use crate::gate::{Gate, Kind};
use crate::knock::{Answer, Knock, Nonce};
use crate::limits::{
    ANSWER_TIMEOUT, DOUBT, HEARTBEAT, IDLE_TIMEOUT, MAX_READS_PER_CALL, MAX_UNPOLLED, RETRY,
};
use crate::link::{Channel, Farewell, Link};
use crate::socket::{READ_BUFFER_BYTES, Socket};
use crate::token::Claims;
use crate::{Counters, Error, Key, Token, netcode};

/// One set of keys, from the server's invitation until the connection ends.
struct Session {
    /// Its clock is the time since `started_at`, and stops once the handshake is over.
    netcode: NetcodeClient,
    gate: Gate,
    link: Link,
    started_at: Duration,
}

/// A client of a [`UdpServer`](crate::UdpServer). Dropping it tells the server.
pub struct UdpClient {
    socket: Socket,
    server: SocketAddr,
    player: PlayerId,
    token: Token,
    status: Status,
    session: Option<Session>,
    /// Changes once it has been answered, so that no invitation is taken up twice.
    nonce: Nonce,
    knocked_at: Option<Duration>,
    answered_at: Duration,
    /// For each channel.
    received: [VecDeque<Vec<u8>>; 2],
    now: Duration,
}

impl UdpClient {
    /// Starts to join a server that has no key.
    pub fn connect(server: SocketAddr, player: PlayerId, now: Duration) -> Result<Self, Error> {
        let token = Key::OPEN.issue(Claims { player: Some(player), expires_s: u64::MAX });
        Self::connect_with_token(server, &token, now)
    }

    /// Starts to join a server, without waiting.
    ///
    /// A server on loopback is reached from loopback, so no firewall asks about it. A wildcard
    /// address, as a server's own `local_addr` may be, means this machine.
    pub fn connect_with_token(
        mut server: SocketAddr,
        token: &Token,
        now: Duration,
    ) -> Result<Self, Error> {
        let player = token.player().ok_or(Error::NotAPlayersToken)?;
        let (loopback, any): (IpAddr, IpAddr) = match server.ip().to_canonical() {
            IpAddr::V4(_) => (Ipv4Addr::LOCALHOST.into(), Ipv4Addr::UNSPECIFIED.into()),
            IpAddr::V6(_) => (Ipv6Addr::LOCALHOST.into(), Ipv6Addr::UNSPECIFIED.into()),
        };
        let ip = server.ip().to_canonical();
        server.set_ip(if ip == any { loopback } else { ip });
        let local = if server.ip().is_loopback() { loopback } else { any };

        let mut client = Self {
            socket: Socket::bind(SocketAddr::new(local, 0))?,
            server,
            player,
            token: token.clone(),
            status: Status::Connecting,
            session: None,
            nonce: generate_random_bytes(),
            knocked_at: None,
            answered_at: now,
            received: Default::default(),
            now,
        };
        client.flush();
        Ok(client)
    }

    /// Where it stands. Unless it has been kicked or replaced, it keeps trying to get in.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The address that it sends from.
    pub fn local_addr(&self) -> SocketAddr {
        self.socket.address
    }

    /// What it has carried and dropped.
    pub fn counters(&self) -> Counters {
        self.socket.counters
    }

    /// Reads what has arrived, within the [`limits`](crate::limits), and updates the status. Between
    /// two connections, at least one call leaves it other than connected.
    pub fn receive(&mut self, now: Duration) {
        self.now = self.now.max(now);
        let (mut buffer, mut reads_left) = ([0; READ_BUFFER_BYTES], MAX_READS_PER_CALL);
        while self.received.iter().all(|queue| queue.len() < MAX_UNPOLLED)
            && let Some((from, datagram)) = self.socket.read(&mut buffer, &mut reads_left)
        {
            match self.handle(from, datagram) {
                Ok(()) => self.answered_at = self.now,
                Err(dropped) => self.socket.counters.count(dropped),
            }
        }

        // After reading, so that our own stall is not mistaken for the server's silence.
        let is_lost = self.session.take_if(|it| it.link.silence(self.now) > IDLE_TIMEOUT).is_some();
        let is_waiting = !matches!(
            self.status,
            Status::Connected | Status::ShutDown | Status::Kicked | Status::Replaced
        );
        if is_lost || is_waiting && self.now - self.answered_at > ANSWER_TIMEOUT {
            self.status = Status::NoAnswer;
        }
    }

    /// The next datagram from the server. Those that came before the end can still be polled.
    pub fn poll_datagram(&mut self) -> Option<Vec<u8>> {
        self.received[Channel::Audio as usize].pop_front()
    }

    /// The next of the game's own messages.
    pub fn poll_message(&mut self) -> Option<Vec<u8>> {
        self.received[Channel::Game as usize].pop_front()
    }

    /// Queues 1 to [`MAX_DATAGRAM_BYTES`](crate::MAX_DATAGRAM_BYTES) bytes for the next flush.
    /// What cannot be sent, as during the handshake, is counted in [`Counters::unsent`].
    pub fn send(&mut self, datagram: &[u8]) {
        // One that does not fit is counted, and lost as it might be on the way.
        self.queue(Channel::Audio, datagram).ok();
    }

    /// Does the same for one of the game's own messages, or says why it could not.
    pub fn send_message(&mut self, message: &[u8]) -> Result<(), Reason> {
        self.queue(Channel::Game, message)
    }

    /// Sends what is queued, or the handshake or heartbeat that is due. Call it every frame: with
    /// nothing to send it costs no traffic.
    pub fn flush(&mut self) {
        if let Some(session) = &mut self.session {
            session.flush(self.now, &mut self.socket, self.server);
        }
        let interval = match self.status {
            Status::Kicked | Status::Replaced => return,
            Status::Connecting | Status::Connected => HEARTBEAT,
            _ => RETRY,
        };
        // A server ignores a knock from an address that it has a connection with. So this does no
        // harm if it has only stalled, and gets us back in if it restarted or our address changed.
        let is_in_doubt = self.session.as_ref().is_none_or(|it| it.link.silence(self.now) > DOUBT);
        if is_in_doubt && self.knocked_at.is_none_or(|at| self.now - at >= interval) {
            self.knocked_at = Some(self.now);
            self.socket.write(self.server, &Knock::write(&self.token, self.player, &self.nonce));
        }
    }

    fn queue(&mut self, channel: Channel, bytes: &[u8]) -> Result<(), Reason> {
        let session = self.session.as_mut().filter(|it| it.netcode.is_connected());
        let queued = session.map_or(Err(Reason::NotConnected), |it| it.link.queue(channel, bytes));
        self.socket.counters.unsent += u64::from(queued.is_err());
        queued
    }

    fn handle(&mut self, from: SocketAddr, datagram: &mut [u8]) -> Result<(), Dropped> {
        // Not whole addresses, whose IPv6 flow labels may differ.
        if (from.ip(), from.port()) != (self.server.ip(), self.server.port()) {
            return Err(Dropped::Junk);
        }
        if let Some(answer) = Answer::read(datagram) {
            return self.handle_answer(&answer);
        }
        Kind::of(datagram)?;
        let Session { netcode, gate, link, .. } =
            self.session.as_mut().ok_or(Dropped::Redundant)?;
        match (netcode.is_connected(), gate.admit(datagram)?) {
            (false, Kind::KeepAlive) => {
                netcode.process_packet(datagram);
                (self.status, *link) = (Status::Connected, Link::new(self.now));
            }
            (true, Kind::Payload) => {
                let payload = netcode.process_packet(datagram).ok_or(Dropped::Junk)?;
                if let Some(farewell) = Farewell::read(payload) {
                    (self.status, self.session) = (farewell.into(), None);
                    // An answer to a knock from before the end must not undo it.
                    self.nonce = generate_random_bytes();
                    return Ok(());
                }
                link.handle_payload(payload, self.now, |channel, bytes| {
                    self.received[channel as usize].push_back(bytes)
                })?;
            }
            _ => return Err(Dropped::Redundant),
        }
        Ok(())
    }

    fn handle_answer(&mut self, answer: &Answer<'_>) -> Result<(), Dropped> {
        if answer.nonce != self.nonce {
            return Err(Dropped::Redundant);
        }
        match answer.open(&self.token).ok_or(Dropped::Junk)? {
            Ok(invitation) => {
                let (gate, link) = (Gate::new(&invitation.to_client), Link::new(self.now));
                let netcode = netcode::accept(self.server, invitation).ok_or(Dropped::Junk)?;
                self.session = Some(Session { netcode, gate, link, started_at: self.now });
                (self.status, self.nonce) = (Status::Connecting, generate_random_bytes());
            }
            Err(_) if self.status == Status::Connected => return Err(Dropped::Redundant),
            Err(refusal) => (self.status, self.session) = (refusal.into(), None),
        }
        Ok(())
    }
}

impl Drop for UdpClient {
    fn drop(&mut self) {
        let Some(mut session) = self.session.take() else { return };
        if session.netcode.is_connected() {
            session.flush(self.now, &mut self.socket, self.server);
        }
        if let Ok((_, farewell)) = session.netcode.disconnect() {
            self.socket.write_farewell(self.server, farewell);
        }
    }
}

impl Session {
    fn flush(&mut self, now: Duration, socket: &mut Socket, server: SocketAddr) {
        if self.netcode.is_connected() {
            for payload in self.link.take_payloads(now) {
                if let Ok((_, datagram)) = self.netcode.generate_payload_packet(&payload) {
                    socket.write(server, datagram);
                }
            }
        } else {
            let elapsed = now - self.started_at - self.netcode.current_time();
            if let Some((response, _)) = self.netcode.update(elapsed) {
                socket.write(server, response);
            }
        }
    }
}
