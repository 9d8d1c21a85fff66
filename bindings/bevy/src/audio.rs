//! The machine as a resource, with the calls that wait for the end of the frame.

use std::collections::BTreeSet;

use bevy_ecs::prelude::*;
use bevy_platform::cell::SyncCell;
use bevy_time::{Real, Time};
use cuecast::{Change, Cuecast, EmitterId, Playable, PlayerId, Reason, ScopeId};

use crate::SoundEmitter;
use crate::emitters::Emitters;
use crate::sighting::{Scene, Sighting};

/// This app's audio. Insert another to change roles, as when joining a match.
///
/// Its calls wait for the end of the frame and are then made in order, so they find an emitter that
/// was only just spawned, moved or despawned. What is done to [`machine`](Self::machine) happens at
/// once, and so overtakes them.
///
/// If an id passes to a new entity within a frame, a call goes to the old one until that has been
/// despawned. `Commands` despawn only after their system, so a call for the new one must come from
/// a later system, an observer or a command.
#[derive(Resource)]
pub struct Audio {
    machine: SyncCell<Cuecast>,
    queued: SyncCell<Vec<Step>>,
    emitters: Emitters,
    /// The players whom the machine has listeners for.
    pub(crate) listening: BTreeSet<PlayerId>,
    #[cfg(feature = "renet")]
    pub(crate) link: crate::renet::Link,
}

enum Step {
    Call(Box<dyn FnOnce(&mut Cuecast) + Send>),
    Leave(EmitterId, Entity),
}

impl Audio {
    /// Takes over a machine in any role.
    pub fn new(machine: Cuecast) -> Self {
        Self {
            machine: SyncCell::new(machine),
            queued: SyncCell::new(Vec::new()),
            emitters: Emitters::default(),
            listening: BTreeSet::new(),
            #[cfg(feature = "renet")]
            link: Default::default(),
        }
    }

    /// Queues [`Cuecast::play`].
    pub fn play(&mut self, call: impl Playable + Send + 'static) {
        self.queue(|machine| _ = machine.play(call));
    }

    /// Queues [`Cuecast::stop`].
    pub fn stop(&mut self, call: impl Playable + Send + 'static) {
        self.queue(|machine| _ = machine.stop(call));
    }

    /// Queues [`Cuecast::change`].
    pub fn change(&mut self, call: impl Playable + Send + 'static, change: Change) {
        self.queue(move |machine| _ = machine.change(call, change));
    }

    /// Queues [`Cuecast::end_scope`].
    pub fn end_scope(&mut self, scope: ScopeId) {
        self.queue(move |machine| _ = machine.end_scope(scope));
    }

    /// Queues anything else, such as setting a new emitter's signals.
    pub fn queue(&mut self, act: impl FnOnce(&mut Cuecast) + Send + 'static) {
        self.queued.get().push(Step::Call(Box::new(act)));
    }

    /// The component for a thing that this machine's player has predicted, such as a thrown
    /// grenade. Play sounds on its `id` until the real one is known. A dedicated server refuses.
    ///
    /// The real emitter, [`adopting`](SoundEmitter::adopting) the same key, may replace it on its
    /// entity or come on another. From then on, the provisional one neither moves nor ends them.
    pub fn provisional(&mut self, key: u64) -> Result<SoundEmitter, Reason> {
        let id = self.emitters.predict(self.machine.get(), key)?;
        Ok(SoundEmitter::new(id).owned_by(self.machine().player()).adopting(key))
    }

    /// The machine itself, for what should be done at once. The plug-in updates it.
    pub fn machine(&mut self) -> &mut Cuecast {
        self.machine.get()
    }

    pub(crate) fn leave(&mut self, last: Sighting) {
        self.queued.get().push(Step::Leave(last.emitter.id, last.entity));
        self.emitters.note_leaving(last);
    }
}

pub(crate) fn update(mut audio: ResMut<Audio>, time: Res<Time<Real>>, scene: Scene) {
    let Audio { machine, queued, emitters, .. } = &mut *audio;
    let (machine, living) = (machine.get(), scene.living(emitters));
    emitters.begin(machine, &living);
    machine.update(time.elapsed());
    for step in queued.get().drain(..) {
        match step {
            Step::Call(act) => act(machine),
            Step::Leave(id, entity) => emitters.hand_on(machine, id, entity),
        }
    }
    emitters.sweep(machine, &living);
}
