//! Turns playing cues into voice commands, for our mixer or any other.
//!
//! Internal to Cuecast, with no stable API: games depend on the `cuecast` crate.

mod choice;
mod playback;

pub use playback::Playback;
