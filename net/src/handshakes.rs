//! The handshakes under way at a server, limited in rate, number and age.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::time::Duration;

use cuecast_shared::{Bucket, PlayerId};
use renetcode::NetcodeServer;

use crate::counters::Dropped;
use crate::gate::Gate;
use crate::knock::{Answer, Nonce};
use crate::limits::{KNOCK_RATE_HZ, MAX_HANDSHAKES, MAX_HANDSHAKES_PER_PLAYER};
use crate::{Token, netcode};

/// A client that has been invited, and has yet to show that it could read the invitation.
pub(crate) struct Handshake {
    pub player: PlayerId,
    /// What renetcode knows it by. A player may have a connection and a handshake at once.
    pub number: u64,
    pub gate: Gate,
    nonce: Nonce,
    answer: Vec<u8>,
    started_at: Duration,
}

#[derive(Default)]
pub(crate) struct Handshakes {
    pending: HashMap<SocketAddr, Handshake>,
    rate: Bucket,
    started: u64,
}

impl Handshakes {
    /// The answer that invites a player whose token is good. `None` if there is no room for them.
    pub fn invite(
        &mut self,
        netcode: &mut NetcodeServer,
        from: SocketAddr,
        nonce: Nonce,
        (player, token): (PlayerId, Token),
    ) -> Result<Option<&[u8]>, Dropped> {
        let (now, rate_hz) = (netcode.current_time(), KNOCK_RATE_HZ.into());
        let earlier = self.pending.get(&from).map(|it| (it.player, it.nonce));
        let theirs = || self.pending.values().filter(|it| it.player == player).count();
        let has_room = earlier.is_some()
            || self.pending.len() < MAX_HANDSHAKES && theirs() < MAX_HANDSHAKES_PER_PLAYER;
        if !has_room || !self.rate.take(now.as_secs_f64(), rate_hz, rate_hz) {
            return Err(Dropped::Throttled);
        }
        if earlier != Some((player, nonce)) {
            if self.pending.remove(&from).is_some() {
                netcode::forget(netcode, from);
            }
            self.started += 1;
            let number = self.started;
            let Some(invitation) = netcode::invite(netcode, from, number) else { return Ok(None) };
            let gate = Gate::new(&invitation.to_server);
            let answer = Answer::invite(&nonce, &token, &invitation);
            let handshake = Handshake { player, number, nonce, gate, answer, started_at: now };
            self.pending.insert(from, handshake);
        }
        Ok(Some(&self.pending[&from].answer))
    }

    /// Takes out the handshake that a response belongs to, if it is sealed with that one's key.
    pub fn complete(&mut self, from: SocketAddr, response: &[u8]) -> Result<Handshake, Dropped> {
        self.pending.get_mut(&from).ok_or(Dropped::Junk)?.gate.admit(response)?;
        self.pending.remove(&from).ok_or(Dropped::Junk)
    }

    /// Ends the handshakes that have lasted longer than `timeout`.
    pub fn expire(&mut self, netcode: &mut NetcodeServer, timeout: Duration) {
        let now = netcode.current_time();
        let expired = self.pending.extract_if(|_, handshake| now - handshake.started_at > timeout);
        for (address, _) in expired {
            netcode::forget(netcode, address);
        }
    }
}
