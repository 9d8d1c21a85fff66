//! What a socket has carried and dropped.

/// Totals since a socket was opened. Bytes leave out the UDP and IP headers, which add 28 to each
/// datagram on IPv4 and 48 on IPv6.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// UDP datagrams sent, handshakes and heartbeats included.
    pub datagrams_sent: u64,
    /// The bytes in those datagrams.
    pub bytes_sent: u64,
    /// UDP datagrams read, dropped ones included.
    pub datagrams_received: u64,
    /// The bytes in those datagrams.
    pub bytes_received: u64,
    /// Datagrams dropped as malformed, forged, or from an address with no connection.
    pub junk_dropped: u64,
    /// Datagrams dropped as duplicates, or as parts of a handshake or farewell that is over.
    /// A healthy connection has a few.
    pub redundant_dropped: u64,
    /// Datagrams dropped because they were over a rate or handshake limit.
    pub throttled: u64,
    /// Requests to join that were answered with a refusal.
    pub refused: u64,
    /// Calls to `send` that sent nothing: no such connection, a bad size, or a full queue.
    pub unsent: u64,
    /// Reads and writes that the system refused. None ends a connection.
    pub socket_errors: u64,
}

/// Why an incoming datagram was dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dropped {
    Junk,
    Redundant,
    Throttled,
}

impl Counters {
    pub(crate) fn count(&mut self, dropped: Dropped) {
        match dropped {
            Dropped::Junk => self.junk_dropped += 1,
            Dropped::Redundant => self.redundant_dropped += 1,
            Dropped::Throttled => self.throttled += 1,
        }
    }
}
