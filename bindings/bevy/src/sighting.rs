//! Reads emitters from the world: those that are there, and those that are about to go.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_platform::collections::HashMap;
use bevy_transform::helper::TransformHelper;
use bevy_transform::prelude::*;
use cuecast::{EmitterId, Pose};

use crate::emitters::Emitters;
use crate::{Audio, SoundEmitter, Teleported};

/// An emitter's entity, as it stands at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    pub entity: Entity,
    pub emitter: SoundEmitter,
    pub transform: GlobalTransform,
    pub has_jumped: bool,
}

/// A transform with no volume has no rotation to find.
pub(crate) fn pose(transform: &GlobalTransform) -> Pose {
    let unrotated = Pose::at(transform.translation());
    let has_volume = transform.affine().matrix3.determinant().is_normal();
    let rotated = has_volume.then(|| unrotated.with_rotation(transform.rotation()));
    rotated.filter(Pose::is_valid).unwrap_or(unrotated)
}

#[derive(SystemParam)]
pub(crate) struct Scene<'w, 's> {
    emitters: Query<'w, 's, (Entity, Ref<'static, SoundEmitter>, &'static GlobalTransform)>,
    teleported: Query<'w, 's, (), With<Teleported>>,
    parents: Query<'w, 's, &'static ChildOf>,
    transforms: TransformHelper<'w, 's>,
}

impl Scene<'_, '_> {
    /// The entity that should have each id: one that is new, or else the one that has it.
    pub fn living(&self, known: &Emitters) -> HashMap<EmitterId, Sighting> {
        let mut living = HashMap::new();
        let claim = |entity, id| {
            let is_new = self.emitters.get(entity).is_ok_and(|(_, it, _)| it.is_added());
            (is_new, known.holder(id) == Some(entity))
        };
        let any_jumped = !self.teleported.is_empty();
        for (entity, emitter, &transform) in &self.emitters {
            let has_jumped = any_jumped && self.has_jumped(entity);
            let seen = Sighting { entity, emitter: *emitter, transform, has_jumped };
            let rival = living.entry(emitter.id).or_insert(seen);
            if rival.entity != entity && claim(entity, emitter.id) > claim(rival.entity, emitter.id)
            {
                *rival = seen;
            }
        }
        living
    }

    /// Transforms have yet to be propagated, so it needs its ancestors to be still there.
    fn leaving(&self, entity: Entity) -> Option<Sighting> {
        let emitter = *self.emitters.get(entity).ok()?.1;
        let transform = self.transforms.compute_global_transform(entity).ok()?;
        Some(Sighting { entity, emitter, transform, has_jumped: self.has_jumped(entity) })
    }

    fn has_jumped(&self, entity: Entity) -> bool {
        let mut lineage = std::iter::once(entity).chain(self.parents.iter_ancestors(entity));
        lineage.any(|it| self.teleported.contains(it))
    }
}

pub(crate) fn on_remove(
    event: On<Remove<SoundEmitter>>,
    audio: Option<ResMut<Audio>>,
    scene: Scene,
) {
    if let Some((mut audio, last)) = audio.zip(scene.leaving(event.entity)) {
        audio.leave(last);
    }
}

/// A parent goes before its descendants, so this is the last chance to find where they are.
pub(crate) fn on_despawn_of_parent(
    event: On<Despawn<Children>>,
    audio: Option<ResMut<Audio>>,
    scene: Scene,
    children: Query<&Children>,
) {
    let is_topmost = scene.transforms.compute_global_transform(event.entity).is_ok();
    if let Some(mut audio) = audio.filter(|_| is_topmost) {
        let descendants = children.iter_descendants(event.entity);
        descendants.filter_map(|it| scene.leaving(it)).for_each(|last| audio.leave(last));
    }
}

pub(crate) fn end_teleports(mut commands: Commands, teleported: Query<Entity, With<Teleported>>) {
    for entity in &teleported {
        commands.entity(entity).try_remove::<Teleported>();
    }
}
