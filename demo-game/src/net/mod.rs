//! The game's netcode: a server with the last word, and clients that predict.
//!
//! The server and the client hold no socket and read no clock. A [`Session`] joins them up, within
//! one process or over UDP.

mod client;
mod clock;
mod line;
mod machine;
mod message;
mod server;
mod session;
mod udp;

use client::Client;
pub use clock::{Clock, TICK};
pub use line::Conditions;
pub use machine::Machine;
use server::Server;
pub use session::{Pilot, Session};
