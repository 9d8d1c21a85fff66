//! Keeps the machine's emitters and listeners the same as the world's.

use std::collections::{BTreeMap, HashMap};

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use cuecast::{Emitter, EmitterId, PlayerId, Pose, WorldId};

use crate::Audio;

/// Makes an entity a thing that makes sound. Its loops end when it is despawned.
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
}

/// Makes an entity a player's ears. The server needs one for every player, and a client for its
/// own. A split screen has up to four.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform)]
pub struct SoundListener(pub PlayerId);

/// Insert it to make an emitter's sounds jump at this frame, and not glide. It is then removed.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Teleported;

impl SoundEmitter {
    /// One that nobody owns, in world 0.
    pub fn new(id: EmitterId) -> Self {
        Self { id, owner: None, world: WorldId::default() }
    }

    /// The same, with an owner.
    #[must_use]
    pub fn owned_by(self, owner: PlayerId) -> Self {
        Self { owner: Some(owner), ..self }
    }
}

/// What the machine has been told.
#[derive(Default)]
pub(crate) struct Known {
    emitters: HashMap<EmitterId, Entity>,
    ids: HashMap<Entity, EmitterId>,
    ears: BTreeMap<PlayerId, Vec<Pose>>,
    /// Whether it has been told of the entities that were there before it.
    is_briefed: bool,
}

impl Known {
    /// The id to despawn, unless another entity has taken it since.
    fn forget(&mut self, entity: Entity) -> Option<EmitterId> {
        let id = self.ids.remove(&entity).filter(|id| self.emitters.get(id) == Some(&entity))?;
        self.emitters.remove(&id).map(|_| id)
    }
}

fn pose(transform: &GlobalTransform) -> Pose {
    Pose::at(transform.translation()).with_rotation(transform.rotation())
}

type Placed<'a> = (Entity, Ref<'a, SoundEmitter>, Ref<'a, GlobalTransform>, Has<Teleported>);

pub(crate) fn place_emitters(
    mut audio: ResMut<Audio>,
    mut commands: Commands,
    emitters: Query<Placed<'_>>,
) {
    let Audio { machine, known, .. } = &mut *audio;
    let (machine, is_briefed) = (machine.get(), std::mem::replace(&mut known.is_briefed, true));
    for (entity, emitter, transform, has_teleported) in &emitters {
        let SoundEmitter { id, owner, world } = *emitter;
        if emitter.is_changed() || !is_briefed {
            if known.ids.get(&entity) == Some(&id) {
                machine.set_owner(id, owner);
                machine.set_emitter_world(id, world);
            } else {
                known.forget(entity).map(|old| machine.despawn(old));
                machine.spawn(id, Emitter::at(pose(&transform)).owned_by(owner).in_world(world));
                known.emitters.insert(id, entity);
                known.ids.insert(entity, id);
            }
        }
        if has_teleported {
            machine.teleport_emitter(id, pose(&transform));
            commands.entity(entity).try_remove::<Teleported>();
        } else if transform.is_changed() {
            machine.move_emitter(id, pose(&transform));
        }
    }
}

pub(crate) fn remove_emitters(
    mut audio: ResMut<Audio>,
    mut removed: RemovedComponents<SoundEmitter>,
    living: Query<(), With<SoundEmitter>>,
) {
    for entity in removed.read().filter(|&entity| !living.contains(entity)) {
        audio.known.forget(entity).map(|id| audio.machine().despawn(id));
    }
}

pub(crate) fn place_listeners(
    mut audio: ResMut<Audio>,
    listeners: Query<(Entity, &SoundListener, &GlobalTransform)>,
) {
    let Audio { machine, known, .. } = &mut *audio;
    // In a steady order, so that a split screen's listeners keep their places.
    for (_, &SoundListener(player), transform) in listeners.iter().sort::<Entity>() {
        known.ears.entry(player).or_default().push(pose(transform));
    }
    known.ears.retain(|&player, poses| {
        machine.get().set_listeners(player, poses);
        poses.drain(..).count() > 0
    });
}
