//! The server process behind `cuecast serve`, for games that have no Cuecast server of their own.
//!
//! Internal to Cuecast, with no stable API: games depend on the `cuecast` crate.
//!
//! On its own it is a relay, which plays its level's standing sounds, passes each owner-triggered
//! cue on to the clients in earshot, and takes their word for where they are. With an authority port
//! it takes only a game server's word.

mod authority;
mod http;
pub mod keys;
mod levels;
mod logs;
mod metrics;
mod obey;
mod options;
mod server;
mod settings;
#[cfg(test)]
mod tests;
mod totals;
mod trace_file;
mod world;

pub use logs::Logs;
pub use options::{LogFormat, LogLevel, Options};
pub use server::Server;
pub use settings::Settings;
pub use totals::Totals;

/// Why a server cannot start. It is only ever shown.
pub type Error = Box<dyn std::error::Error>;
