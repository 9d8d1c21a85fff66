//! What the server, the client and the engine agree on. No I/O.
//!
//! Internal to Cuecast, with no stable API: games depend on the `cuecast` crate.

pub mod bank;
mod clip;
pub mod command;
mod falloff;
pub mod hash;
mod ids;
mod pose;
mod units;

pub use clip::{Clip, ClipError};
pub use falloff::{Falloff, FalloffError, Rolloff};
pub use ids::{CueId, EmitterId, PlayerId, TeamId, WorldId};
pub use pose::{Pose, WORLD_RADIUS_M, is_in_world, to_position};
pub use units::Decibels;
