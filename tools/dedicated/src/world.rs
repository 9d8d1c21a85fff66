//! The audio server and its players' socket: all that an authority can give orders to.

use std::collections::BTreeSet;

use cuecast::{Bank, Cuecast, PlayerId, Setup, udp};

use crate::Settings;

pub(crate) struct World {
    pub bank: Bank,
    pub audio: Cuecast,
    pub socket: udp::Server,
    pub players: BTreeSet<PlayerId>,
    setup: Setup,
}

impl World {
    pub fn new(bank: Bank, socket: udp::Server, settings: &Settings) -> Self {
        // This does not depend on whether the authority is there: a cheat could wait for it to go.
        let has_authority = settings.authority_listen.is_some();
        let setup = Setup::new(&bank)
            .trust_clients(!has_authority)
            .max_clients(settings.max_clients)
            .send_hz(settings.send_hz.into())
            .bytes_per_second(settings.bytes_per_second)
            .reach_m(settings.reach_m)
            .replays(settings.replays)
            .trace(settings.trace.is_some());
        let (audio, socket) = (setup.clone().dedicated(), socket.keep_players(has_authority));
        Self { bank, audio, socket, players: BTreeSet::new(), setup }
    }

    /// Forgets all that an authority has said.
    ///
    /// A new machine cannot keep anything by oversight, and to the clients it is a restarted
    /// server: they fade its sounds, forget its keys, and say hello over the same connection.
    pub fn clear(&mut self) {
        let old = std::mem::replace(&mut self.audio, self.setup.clone().dedicated());
        self.audio.succeed(old);
    }
}
