//! Keeps the machine's emitters the same as the world's.
//!
//! Within a frame an id may pass through several entities. Each holds it for the calls that were
//! made before it left, and the last until every call has been made.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use cuecast::{Cuecast, Emitter, EmitterId, Reason};

use crate::SoundEmitter;
use crate::sighting::{Sighting, pose};

#[derive(Default)]
pub(crate) struct Emitters {
    /// What the machine has accepted of each id. A provisional one may have no entity yet.
    told: HashMap<EmitterId, Option<Sighting>>,
    /// Provisional ids, and the real ones that have adopted them.
    adopted: HashMap<EmitterId, EmitterId>,
    /// For each id that an entity has left in this frame, its holder and then its heirs.
    lines: HashMap<EmitterId, VecDeque<Sighting>>,
}

impl Emitters {
    pub fn holder(&self, id: EmitterId) -> Option<Entity> {
        self.told.get(&id)?.as_ref().map(|told| told.entity)
    }

    /// Makes sure that the machine has a provisional emitter, and gives its id.
    pub fn predict(&mut self, machine: &mut Cuecast, key: u64) -> Result<EmitterId, Reason> {
        let id = machine.spawn_provisional(key, Emitter::at([0, 0, 0]))?;
        if !self.adopted.contains_key(&id) {
            self.told.entry(id).or_default();
        }
        Ok(id)
    }

    pub fn note_leaving(&mut self, last: Sighting) {
        self.lines.entry(last.emitter.id).or_default().push_back(last);
    }

    /// Before the frame's calls, gives each id to the first in line.
    pub fn begin(&mut self, machine: &mut Cuecast, living: &HashMap<EmitterId, Sighting>) {
        let mut lines = std::mem::take(&mut self.lines);
        for (&id, line) in &mut lines {
            line.extend(living.get(&id));
            // Any that left ahead of the holder had already lost the id to it.
            let holder = line.iter().position(|it| Some(it.entity) == self.holder(id));
            line.drain(..holder.unwrap_or(0));
            self.place(machine, line[0]);
        }
        for (_, &seen) in living.iter().filter(|(id, _)| !lines.contains_key(*id)) {
            self.place(machine, seen);
        }
        self.lines = lines;
    }

    /// Among the calls, passes an id on from an entity that has left, if it has an heir.
    pub fn hand_on(&mut self, machine: &mut Cuecast, id: EmitterId, from: Entity) {
        let Some(line) = self.lines.get_mut(&id) else { return };
        if let Some(&heir) = line.pop_front_if(|it| it.entity == from).and(line.front()) {
            self.place(machine, heir);
        }
    }

    /// After the calls, despawns every emitter that has no entity, however it lost it.
    pub fn sweep(&mut self, machine: &mut Cuecast, living: &HashMap<EmitterId, Sighting>) {
        self.lines.clear();
        for (id, _) in self.told.extract_if(|id, _| !living.contains_key(id)) {
            machine.despawn(id);
        }
        self.adopted.retain(|_, real| self.told.contains_key(real));
    }

    fn place(&mut self, machine: &mut Cuecast, seen: Sighting) {
        let SoundEmitter { id, owner, world, .. } = seen.emitter;
        let Some(Some(told)) =
            self.told.get_mut(&id).filter(|it| it.is_some_and(|it| it.entity == seen.entity))
        else {
            return self.spawn(machine, seen);
        };
        if told.emitter != seen.emitter {
            machine.set_owner(id, owner);
            machine.set_emitter_world(id, world);
        }
        if seen.has_jumped {
            machine.teleport_emitter(id, pose(&seen.transform));
        } else if told.transform != seen.transform {
            machine.move_emitter(id, pose(&seen.transform));
        }
        *told = seen;
    }

    fn spawn(&mut self, machine: &mut Cuecast, seen: Sighting) {
        let (SoundEmitter { id, owner, world, key }, pose) = (seen.emitter, pose(&seen.transform));
        if self.adopted.contains_key(&id) {
            return;
        }
        let own_key = key.filter(|_| owner == machine.player());
        let provisional = own_key.and_then(|key| self.predict(machine, key).ok());
        // One that no entity has placed is still at the origin, and must not glide from there.
        if let Some(unplaced) = provisional.filter(|it| matches!(self.told.get(it), Some(None))) {
            machine.teleport_emitter(unplaced, pose);
        }
        let outcome = if provisional == Some(id) {
            // A rollback gives it another entity, and must not cut its sounds.
            machine.set_emitter_world(id, world);
            machine.move_emitter(id, pose)
        } else {
            let emitter = Emitter::at(pose).owned_by(owner).in_world(world);
            machine.spawn(id, key.map_or(emitter, |key| emitter.adopting(key)))
        };
        if outcome.is_accepted() {
            self.told.insert(id, Some(seen));
            if let Some(provisional) = provisional.filter(|&it| it != id) {
                self.told.remove(&provisional);
                self.adopted.insert(provisional, id);
            }
        } else if self.told.remove(&id).is_some() {
            machine.despawn(id);
        }
    }
}
