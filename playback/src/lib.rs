//! Turns playing cues into voice commands, for our mixer or any other.
//!
//! Internal to Cuecast, with no stable API: games depend on the `cuecast` crate.

mod air;
mod choice;
mod desk;
mod fade;
mod limits;
mod playback;
mod playing;
mod settings;
mod voice;

pub use desk::MAX_BUSES;
pub use playback::Playback;
pub use playing::Playing;
pub use settings::{DynamicRange, Settings, Volumes};

/// Changes of gain, speed and cutoff take this long: about a tick, so that a stream of them is
/// smooth.
const RAMP_S: f32 = 0.03;
