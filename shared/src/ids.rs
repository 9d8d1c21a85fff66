//! The names that machines share.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::hash;
use crate::level::NameId;

/// A player, by the id that the game gave their connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerId(pub u64);

/// A thing that makes sound, by an id that all machines share, such as its network id.
///
/// An id may be reused after a despawn. The new emitter inherits no sound from the old one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EmitterId(pub u64);

impl EmitterId {
    /// The id of one of its points, such as a muzzle or a wheel.
    #[must_use]
    pub fn point(self, name: &str) -> Self {
        self.point_by(NameId::of(name))
    }

    pub(crate) fn point_by(self, name: NameId) -> Self {
        Self(hash::combine(name.0, self.0))
    }
}

/// A team, for cues whose audience is the owner's team or its enemies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TeamId(pub u32);

/// A separate space, such as a dimension or an instance. Spatial cues stay in their world.
///
/// Everything is in world 0 until the game says otherwise.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct WorldId(pub u32);

/// A stretch of play whose sounds end together, such as a round or a level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ScopeId(pub u32);

/// One call or one received sound, as numbered by the machine that traced it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayId(pub u64);

/// A cue, by the hash of its name, so it means the same in every bank and on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CueId(pub u64);

impl CueId {
    /// The id of the cue with this name.
    pub fn of(name: &str) -> Self {
        Self(hash::bytes(name.as_bytes()))
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
