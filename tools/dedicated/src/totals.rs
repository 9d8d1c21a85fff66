//! What a relay did while it ran.

use std::fmt;

use cuecast::{Counters, Reason, udp};

/// What a relay did while it ran. It displays as one labelled count a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Totals {
    /// Connections that were made, reconnections included.
    pub joins: u64,
    /// Sounds sent, counted once for each client that they went to.
    pub sounds_sent: u64,
    /// UDP datagrams read, dropped ones included.
    pub datagrams_received: u64,
    /// UDP datagrams sent, up to the farewells.
    pub datagrams_sent: u64,
    /// Datagrams dropped as malformed, forged, or from an address with no connection.
    pub junk_dropped: u64,
    /// Datagrams dropped because they were over a rate or handshake limit.
    pub throttled: u64,
    /// Each reason for which a sound was refused or withheld, with its count.
    pub reasons: Vec<(Reason, u64)>,
}

impl Totals {
    pub(crate) fn new(joins: u64, audio: &Counters, socket: udp::Counters) -> Self {
        Self {
            joins,
            sounds_sent: audio.sent,
            datagrams_received: socket.datagrams_received,
            datagrams_sent: socket.datagrams_sent,
            // Junk inside a valid connection gets past the socket, and is caught a layer up.
            junk_dropped: socket.junk_dropped + audio.junk_datagrams,
            throttled: socket.throttled,
            reasons: audio.reasons().collect(),
        }
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "joins: {}", self.joins)?;
        writeln!(formatter, "sounds sent: {}", self.sounds_sent)?;
        for (reason, count) in &self.reasons {
            writeln!(formatter, "sounds not sent, {reason}: {count}")?;
        }
        writeln!(formatter, "datagrams received: {}", self.datagrams_received)?;
        writeln!(formatter, "datagrams sent: {}", self.datagrams_sent)?;
        writeln!(formatter, "junk datagrams dropped: {}", self.junk_dropped)?;
        writeln!(formatter, "datagrams dropped over a rate limit: {}", self.throttled)
    }
}
