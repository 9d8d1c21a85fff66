//! A small game that shows Cuecast at work: a host and two bots act out a scene over loopback UDP.
//!
//! The part to copy is [`audio`]. The rest stands in for a game: [`script`] says what the players
//! do, [`scene`] runs a machine for each, and [`report`] reads their traces afterwards.

pub mod audio;
mod error;
mod machine;
pub mod report;
pub mod scene;
pub mod script;
pub mod speakers;
pub mod synth;
pub mod wav;

pub use error::Error;
