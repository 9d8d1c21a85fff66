//! The machine as a resource, with the calls that wait for the end of the frame.

use bevy_ecs::prelude::*;
use bevy_platform::cell::SyncCell;
use bevy_time::{Real, Time};
use cuecast::{Cuecast, Playable};

use crate::entities::Known;

type Act = Box<dyn FnOnce(&mut Cuecast) + Send + Sync>;

/// This app's audio. Insert another to change roles, as when joining a match.
#[derive(Resource)]
pub struct Audio {
    pub(crate) machine: SyncCell<Cuecast>,
    pub(crate) known: Known,
    pub(crate) was_connected: bool,
    queued: Vec<Act>,
}

impl Audio {
    /// Takes over a machine in any role.
    pub fn new(machine: Cuecast) -> Self {
        Self {
            machine: SyncCell::new(machine),
            known: Known::default(),
            was_connected: false,
            queued: Vec::new(),
        }
    }

    /// Plays a cue at the end of this frame, by when an emitter that was just spawned is in place.
    pub fn play(&mut self, call: impl Playable + Send + Sync + 'static) {
        self.queue(|machine| _ = machine.play(call));
    }

    /// Stops a cue, likewise.
    pub fn stop(&mut self, call: impl Playable + Send + Sync + 'static) {
        self.queue(|machine| _ = machine.stop(call));
    }

    /// Does anything else then, in order with those, such as setting a new emitter's signals.
    pub fn queue(&mut self, act: impl FnOnce(&mut Cuecast) + Send + Sync + 'static) {
        self.queued.push(Box::new(act));
    }

    /// The machine itself, for what can be done at once. The plug-in updates it.
    pub fn machine(&mut self) -> &mut Cuecast {
        self.machine.get()
    }
}

pub(crate) fn update(mut audio: ResMut<Audio>, time: Res<Time<Real>>) {
    let Audio { machine, queued, .. } = &mut *audio;
    machine.get().update(time.elapsed());
    queued.drain(..).for_each(|act| act(machine.get()));
}
