//! Each limit of the authority's connection, and what happens at it.

use std::time::Duration;

/// The longest line of a greeting. A longer one ends the connection.
pub const MAX_GREETING_BYTES: usize = 256;

/// The most connections that may be greeting at once. One more takes the place of the oldest.
pub const MAX_GREETINGS: usize = 64;

/// How long a greeting may take. A slower one is dropped.
pub const GREETING_TIMEOUT: Duration = Duration::from_secs(5);

/// The most text in one frame, which is some 15,000 moves. A longer frame ends the connection.
/// An end also reads no more than about this in one update, and leaves the rest in the socket.
pub const MAX_FRAME_BYTES: usize = 1 << 20;

/// The most that may wait for the other end to read it. More ends the connection, since losing
/// part of it could leave a loop playing.
pub const MAX_UNSENT_BYTES: usize = 16 << 20;

/// Refusals are left out while this much is unsent, so that they alone cannot end a connection.
pub const MAX_UNSENT_FOR_REFUSALS: usize = 256 << 10;

/// How long an end may send nothing before it sends an empty frame.
pub const HEARTBEAT: Duration = Duration::from_secs(1);

/// How long an end may go without a frame before it drops the connection.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(10);
