//! What a game puts on its entities.

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use cuecast::{EmitterId, PlayerId, WorldId};

/// Makes an entity a thing that makes sound. Its loops end when the entity is despawned or disabled,
/// or loses this. At a scale of zero it is still heard, unrotated.
///
/// An entity takes its id from any that was added in an earlier frame, which has it back when the
/// newer goes.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform)]
#[non_exhaustive]
pub struct SoundEmitter {
    /// The same on every machine, such as the entity's network id.
    pub id: EmitterId,
    /// The player who hears it first-person, and may predict its sounds.
    pub owner: Option<PlayerId>,
    /// The world in which it is heard.
    pub world: WorldId,
    /// The key under which its owner predicted it. It is read when the entity takes its id.
    pub key: Option<u64>,
}

impl SoundEmitter {
    /// One that nobody owns, in world 0.
    pub fn new(id: EmitterId) -> Self {
        Self { id, owner: None, world: WorldId::default(), key: None }
    }

    /// Gives it an owner, or none.
    #[must_use]
    pub fn owned_by(self, owner: impl Into<Option<PlayerId>>) -> Self {
        Self { owner: owner.into(), ..self }
    }

    /// Puts it in another world.
    #[must_use]
    pub fn in_world(self, world: WorldId) -> Self {
        Self { world, ..self }
    }

    /// Makes it the real form of the [provisional](crate::Audio::provisional) emitter that its owner
    /// made under this key, whose sounds carry on. Use it on the server and on the owner's client.
    #[must_use]
    pub fn adopting(self, key: u64) -> Self {
        Self { key: Some(key), ..self }
    }
}

/// Makes an entity a player's ears. The server needs one for every player, and a client for its
/// own. A split screen has up to four.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform)]
#[non_exhaustive]
pub struct SoundListener {
    /// Whose ears they are.
    pub player: PlayerId,
    /// The world that they hear. A player is in one world, which is that of their first listener.
    pub world: WorldId,
    /// Its place in a split screen. The least is first, and among equals the oldest.
    pub index: u8,
}

impl SoundListener {
    /// One in world 0, with index 0.
    pub fn new(player: PlayerId) -> Self {
        Self { player, world: WorldId::default(), index: 0 }
    }

    /// Puts it in another world.
    #[must_use]
    pub fn in_world(self, world: WorldId) -> Self {
        Self { world, ..self }
    }

    /// Gives it a place in a split screen.
    #[must_use]
    pub fn with_index(self, index: u8) -> Self {
        Self { index, ..self }
    }
}

/// Insert it on an emitter, or on any ancestor of one, to make its sounds jump at this frame and
/// not glide. It is then removed.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Teleported;
