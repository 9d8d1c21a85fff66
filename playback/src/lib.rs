//! Turns playing cues into voice commands, for our mixer or any other.
//!
//! Internal to Cuecast, with no stable API: games depend on the `cuecast` crate.

mod air;
mod choice;
mod desk;
mod fade;
mod level;
mod limits;
mod performance;
mod playback;
mod playing;
mod settings;
mod voice;

pub use level::{Built, Scenery};
pub use playback::{Playback, Subtitle};
pub use playing::Playing;
pub use settings::{DynamicRange, Settings, Volumes};

/// Changes of gain, speed and cutoff take this long: about a tick, so that a stream of them is
/// smooth.
const RAMP_S: f32 = 0.03;

/// How many buses playback uses at most: one for each group, and then the level's reverbs.
pub const MAX_BUSES: usize = desk::GROUP_BUSES + level::REVERB_BUSES;
