//! Each limit of the transport, and what happens at it.

use std::time::Duration;

/// The longest datagram, which with every header fits IPv6's smallest MTU. A longer or an empty
/// one is not sent.
pub const MAX_DATAGRAM_BYTES: usize = 1100;

/// The most clients that one netcode server can hold. Asking for more is an error.
pub const MAX_CLIENTS: usize = 1024;

/// What may be queued for one peer between flushes. Further datagrams are not sent.
pub const MAX_QUEUED_BYTES: usize = 64 * 1024;

/// The most UDP datagrams that one `receive` reads, so that a flood cannot stall a tick. The rest
/// wait in the socket. A full server at 60 Hz, read at 30 Hz, needs a quarter of this.
pub const MAX_READS_PER_CALL: usize = 8192;

/// How much may wait to be polled before `receive` stops reading.
pub const MAX_UNPOLLED: usize = 16_384;

/// The datagrams a second accepted from one peer. The excess is dropped.
pub const PEER_RATE_HZ: u32 = 500;

/// The datagrams accepted at once from one peer: at 60 Hz, the backlog of an eight-second stall.
pub const PEER_BURST: u32 = 512;

/// The connection requests answered each second, and at once. The others' senders try again.
pub const REQUEST_RATE_HZ: u32 = 1024;

/// The most handshakes under way. Further requests go unanswered until one ends.
pub const MAX_HANDSHAKES: usize = 2048;

/// How long a connection may send nothing before it sends a heartbeat.
pub const HEARTBEAT: Duration = Duration::from_millis(250);

/// How long a peer may be silent, or a handshake last, before it is dropped. A server can choose
/// another time for its own side.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(10);

/// How long a client tries to join. It outlasts [`IDLE_TIMEOUT`], so that a player who crashed
/// gets back in once the server has let go of their id.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(12);
