//! The audio server and its players' socket: all that an authority can give orders to.

use std::collections::BTreeSet;

use cuecast::{Bank, Cuecast, PlayerId, Setup, udp};

use crate::Settings;
use crate::levels::Levels;

pub(crate) struct World {
    pub bank: Bank,
    pub levels: Levels,
    pub audio: Cuecast,
    pub socket: udp::Server,
    pub players: BTreeSet<PlayerId>,
    setup: Setup,
}

impl World {
    pub fn new(bank: Bank, levels: Levels, socket: udp::Server, settings: &Settings) -> Self {
        // This does not depend on whether the authority is there: a cheat could wait for it to go.
        let has_authority = settings.authority_listen.is_some();
        let setup = Setup::new(&bank)
            .trust_clients(!has_authority)
            .max_clients(settings.max_clients)
            .send_hz(settings.send_hz.into())
            .budget(settings.bytes_per_second)
            .reach_m(settings.reach_m)
            .replays(settings.replays)
            .trace(settings.trace.is_some());
        let (audio, socket) = (setup.clone().dedicated(), socket.keep_players(has_authority));
        let mut world = Self { bank, levels, audio, socket, players: BTreeSet::new(), setup };
        world.set_first_level();
        world
    }

    /// Forgets all that an authority has said.
    ///
    /// A new machine cannot keep anything by oversight, and to the clients it is a restarted
    /// server: they fade its sounds, forget its keys, and say hello over the same connection.
    pub fn clear(&mut self) {
        let old = std::mem::replace(&mut self.audio, self.setup.clone().dedicated());
        self.audio.succeed(old);
        self.set_first_level();
    }

    fn set_first_level(&mut self) {
        if let Some(level) = self.levels.first() {
            self.audio.set_level(level).expect("it was checked against this bank");
        }
    }
}
