//! Decides who hears what. The caller passes in time and bytes: there is no socket or clock here.
//!
//! Internal to Cuecast, with no stable API: games depend on the `cuecast` crate.
//!
//! Calls go into one table of sounds. At each tick the table is surveyed once, and then every
//! link works out what its client has newly come to hear and writes one datagram.

mod cache;
mod calls;
mod gauges;
mod index;
mod levels;
mod link;
mod odometer;
mod outgoing;
mod replay;
mod roster;
mod server;
mod settings;
mod slots;
mod sounds;
mod stopped;
mod survey;

pub use calls::Veto;
pub use link::Traffic;
pub use server::Server;
pub use settings::Settings;
