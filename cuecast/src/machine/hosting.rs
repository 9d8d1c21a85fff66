//! What the `udp` module and the dedicated server need of a machine, and a game does not.

use super::Cuecast;
use crate::{PlayerId, Status};

impl Cuecast {
    /// How many clients a server takes besides its own.
    pub(crate) fn max_remote_clients(&self) -> usize {
        let max_clients = self.server.as_ref().map_or(0, |server| server.max_clients());
        max_clients.saturating_sub(self.seat.iter().len())
    }

    /// `None` until the player has said hello.
    pub(crate) fn bank_differs(&self, player: PlayerId) -> Option<bool> {
        self.server.as_ref()?.bank_differs(player)
    }

    /// Ends a player's connection, and keeps what the game has said of them.
    pub(crate) fn disconnect_player(&mut self, player: PlayerId) {
        self.server.iter_mut().for_each(|server| server.disconnect(&mut self.context, player));
    }

    /// Says how a client stands while its transport carries nothing.
    pub(crate) fn set_status(&mut self, status: Status) {
        if let (None, Some(seat)) = (&self.server, &mut self.seat) {
            seat.client.set_status(status);
        }
    }

    /// Makes a new machine carry on the counters, trace and clock of the one that it replaces.
    #[doc(hidden)]
    pub fn succeed(&mut self, old: Self) {
        (self.context.trace, self.context.now_s) = (old.context.trace, old.context.now_s);
        self.epoch = old.epoch;
    }
}
