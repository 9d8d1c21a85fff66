//! What the server, the client and the engine agree on. No I/O.
//!
//! Internal to Cuecast, with no stable API: games depend on the `cuecast` crate.

pub mod bank;
mod bucket;
pub mod call;
mod clip;
pub mod command;
mod context;
pub mod cueing;
pub mod effect;
pub mod fade;
mod falloff;
pub mod graph;
pub mod hash;
pub mod hearing;
mod ids;
pub mod language;
pub mod ledger;
pub mod level;
pub mod motion;
pub mod playhead;
mod pose;
mod recipients;
pub mod shape;
pub mod signal;
pub mod stage;
mod status;
pub mod trace;
mod units;
pub mod wire;

pub use bucket::Bucket;
pub use clip::{Clip, ClipError, ClipKey, Stream};
pub use context::Context;
pub use falloff::{Falloff, FalloffError, Rolloff};
pub use ids::{CueId, EmitterId, PlayId, PlayerId, ScopeId, TeamId, WorldId};
pub use pose::{Pose, WORLD_RADIUS_M, is_in_world, to_position};
pub use shape::Shape;
pub use status::Status;
pub use units::Decibels;

/// In temperate air.
pub const SPEED_OF_SOUND_M_S: f32 = 343.0;

/// A hidden field that leaves a stable type room to grow. Unlike `#[non_exhaustive]`, it lets other
/// crates write `..Default::default()`, and lets our own crates build the type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct More;
