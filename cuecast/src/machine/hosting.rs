//! What the `udp` module and the dedicated server need of a machine, and a game does not.

use super::Cuecast;
use crate::Status;

impl Cuecast {
    /// How many clients a server takes besides its own.
    pub(crate) fn max_remote_clients(&self) -> usize {
        let max_clients = self.server.as_ref().map_or(0, |server| server.max_clients());
        max_clients.saturating_sub(self.seat.iter().len())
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
        self.clock = old.clock;
    }
}
