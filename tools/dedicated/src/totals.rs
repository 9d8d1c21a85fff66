//! What a server has done so far.

use std::fmt;
use std::time::Duration;

use cuecast::{Counters, udp};

/// What a server has done so far. The metrics are made from it, and it displays as a summary.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    pub(crate) audio: Counters,
    pub(crate) socket: udp::Counters,
    pub(crate) authority: AuthorityTotals,
    pub(crate) clients: usize,
    pub(crate) joins: u64,
    pub(crate) other_banks: u64,
    pub(crate) ticks: u64,
    pub(crate) busy: Duration,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct AuthorityTotals {
    pub is_attached: bool,
    pub attachments: u64,
    pub losses: u64,
    pub turned_away: u64,
    pub commands: u64,
    pub refused_commands: u64,
    pub unreported_refusals: u64,
}

impl Totals {
    /// Junk inside a valid connection gets past the socket, and is caught a layer up.
    pub(crate) fn junk_dropped(&self) -> u64 {
        self.socket.junk_dropped + self.audio.junk_datagrams
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "joins: {}", self.joins)?;
        writeln!(formatter, "joins refused: {}", self.socket.refused)?;
        writeln!(formatter, "sounds sent: {}", self.audio.sent)?;
        for (reason, count) in self.audio.reasons() {
            writeln!(formatter, "sounds not sent, {reason}: {count}")?;
        }
        writeln!(formatter, "datagrams received: {}", self.socket.datagrams_received)?;
        writeln!(formatter, "datagrams sent: {}", self.socket.datagrams_sent)?;
        writeln!(formatter, "junk datagrams dropped: {}", self.junk_dropped())?;
        writeln!(formatter, "datagrams dropped over a rate limit: {}", self.socket.throttled)
    }
}
