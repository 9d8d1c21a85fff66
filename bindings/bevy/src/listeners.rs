//! Keeps the machine's listeners the same as the world's.

use std::cmp::Reverse;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemChangeTick;
use bevy_transform::prelude::*;

use crate::sighting::pose;
use crate::{Audio, SoundListener};

pub(crate) fn place(
    mut audio: ResMut<Audio>,
    listeners: Query<(Entity, Ref<SoundListener>, &GlobalTransform)>,
    ticks: SystemChangeTick,
) {
    let mut listeners: Vec<_> = listeners.iter().collect();
    listeners.sort_by_key(|(entity, listener, _)| {
        let age = ticks.this_run().get().wrapping_sub(listener.added().get());
        (listener.player, listener.index, Reverse(age), entity.index_u32())
    });
    let mut deaf = std::mem::take(&mut audio.listening);
    for ears in listeners.chunk_by(|one, other| one.1.player == other.1.player) {
        let SoundListener { player, world, .. } = *ears[0].1;
        let poses: Vec<_> = ears.iter().map(|(.., transform)| pose(transform)).collect();
        audio.machine().set_listeners(player, &poses);
        audio.machine().set_player_world(player, world);
        audio.listening.insert(player);
        deaf.remove(&player);
    }
    for player in deaf {
        audio.machine().set_listeners(player, &[]);
    }
}
