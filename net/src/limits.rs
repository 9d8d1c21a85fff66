//! Each limit of the transport, and what happens at it.

use std::time::Duration;

/// The longest datagram, which with every header fits IPv6's smallest MTU. A longer or an empty
/// one is not sent.
pub const MAX_DATAGRAM_BYTES: usize = 1100;

/// The most clients that one netcode server can hold. Others are told that it is full.
pub const MAX_CLIENTS: usize = 1024;

/// What may be queued on one channel for one peer between flushes. Further datagrams are not sent.
pub const MAX_QUEUED_BYTES: usize = 64 * 1024;

/// The most UDP datagrams that one `receive` reads, so that a flood cannot stall a tick. The rest
/// wait in the socket. A full server at 60 Hz, read at 30 Hz, needs a quarter of this.
pub const MAX_READS_PER_CALL: usize = 8192;

/// How much may wait to be polled before `receive` stops reading.
pub const MAX_UNPOLLED: usize = 16_384;

/// The datagrams a second accepted on one channel from one peer. The excess is dropped.
pub const PEER_RATE_HZ: u32 = 500;

/// The datagrams accepted at once from one peer: at 60 Hz, the backlog of an eight-second stall.
pub const PEER_BURST: u32 = 512;

/// The invitations sent each second and at once, and apart from those the refusals. Further knocks
/// go unanswered, and their senders try again.
pub const KNOCK_RATE_HZ: u32 = 1024;

/// The most handshakes under way. Further knocks go unanswered until one ends.
pub const MAX_HANDSHAKES: usize = 2048;

/// The most handshakes under way for one player, so that one token cannot take up all the rest.
pub const MAX_HANDSHAKES_PER_PLAYER: usize = 4;

/// How long a connection may send nothing before it sends a heartbeat.
pub const HEARTBEAT: Duration = Duration::from_millis(250);

/// How long a peer may be silent, or a handshake last, before it is dropped.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(10);

/// How long a server may be silent before its client knocks again, in case it has restarted.
pub const DOUBT: Duration = Duration::from_secs(1);

/// How long a client knocks before it says that there is no answer. It goes on knocking.
pub const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);

/// How often a client or an authority that was refused, or had no answer, tries again.
pub const RETRY: Duration = Duration::from_secs(1);
