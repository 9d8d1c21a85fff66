//! The server process behind `cuecast serve`: a relay with no game inside.
//!
//! Internal to Cuecast, with no stable API: games depend on the `cuecast` crate.
//!
//! It passes each owner-triggered cue on to the clients in earshot. Having no game to ask, it takes
//! their word for where their listeners and emitters are.

mod relay;
mod totals;

pub use relay::{Options, Relay};
pub use totals::Totals;
