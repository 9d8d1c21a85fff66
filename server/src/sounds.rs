//! The table of sounds that are playing, whether or not anybody hears them.

use std::sync::Arc;

use cuecast_shared::bank::{Bank, Cue};
use cuecast_shared::call::Origin;
use cuecast_shared::ledger::Seed;
use cuecast_shared::motion::Motion;
use cuecast_shared::playhead::Progress;
use cuecast_shared::stage::{EmitterKey, Spawned, Stage};
use cuecast_shared::trace::Reason;
use cuecast_shared::{CueId, PlayId, PlayerId, ScopeId};
use rustc_hash::FxHashMap;
use slab::Slab;

/// The most sounds at once. Past this, a play is refused.
pub const MAX_SOUNDS: usize = 1_000_000;

/// What has happened to a sound since the last tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct News {
    /// It started.
    pub fresh: bool,
    /// Its progress changed.
    pub changed: bool,
    /// It moved.
    pub moved: bool,
    /// Its owner, world or cue changed, and with that perhaps its audience.
    pub reassigned: bool,
    /// It ran out or was stopped, and leaves the table after this tick.
    pub over: bool,
}

/// One play of a cue.
#[derive(Clone, Debug)]
pub struct Sound {
    pub play: PlayId,
    pub cue_id: CueId,
    pub cue: Arc<Cue>,
    /// The cue's longest duration, which is too slow to work out at every tick.
    pub longest_s: f64,
    pub seed: Seed,
    pub origin: Origin,
    /// When `origin.position` was true.
    pub placed_at_s: f64,
    /// Its emitter's count of teleports.
    pub jumps: u8,
    /// Its emitter's, as far as its cue cares.
    pub motion: Motion,
    pub progress: Progress,
    pub lasting: bool,
    pub scope: Option<ScopeId>,
    /// Whether it ends with its emitter.
    pub tied: bool,
    /// The client whose request alone keeps it playing.
    pub requested_by: Option<PlayerId>,
    /// Set if it is part of a replay, which this player alone hears.
    pub replay_for: Option<PlayerId>,
    pub stopped_at_s: Option<f64>,
    pub news: News,
}

impl Sound {
    pub fn stop(&mut self, at_s: f64) {
        self.stopped_at_s.get_or_insert(at_s);
    }

    /// Alters its progress, and notes that those who hear it must be told.
    pub fn alter(&mut self, alter: impl FnOnce(&mut Progress)) {
        let before = self.progress;
        alter(&mut self.progress);
        self.news.changed |= self.progress != before;
        self.lasting |= self.progress.is_lasting(self.longest_s);
    }

    /// Whether it will go on until something stops it.
    pub fn is_endless(&self) -> bool {
        self.cue.looped || self.progress.controls.paused
    }

    /// How much of it is left to play, at its own pitch.
    pub fn remaining_s(&self, now_s: f64) -> f64 {
        self.longest_s - self.progress.playhead.position_s(now_s)
    }

    /// Follows its emitter, and notices its end.
    pub fn advance(&mut self, now_s: f64, stage: &Stage) {
        match self.origin.emitter.map(|emitter| stage.emitter(emitter.key)) {
            None => {}
            Some(None) if self.tied => self.stop(now_s),
            Some(None) => {}
            // It is first heard where it was played, and as its owner then was.
            Some(Some(_)) if self.news.fresh => {}
            Some(Some(emitter)) => {
                let origin = &mut self.origin;
                let position = origin.position.map(|_| emitter.position());
                let motion = motion_of(emitter, &self.cue, now_s);
                if (position, emitter.jumps, motion) != (origin.position, self.jumps, self.motion) {
                    (origin.position, self.jumps, self.motion) = (position, emitter.jumps, motion);
                    self.placed_at_s = now_s;
                    self.news.moved = true;
                }
                if (emitter.owner, emitter.world) != (origin.owner, origin.world) {
                    (origin.owner, origin.world) = (emitter.owner, emitter.world);
                    self.news.reassigned = true;
                }
            }
        }
        self.news.over = self.stopped_at_s.is_some() || self.remaining_s(now_s) <= 0.0;
    }

    fn shelf(&self) -> Shelf {
        (self.cue_id, self.origin.emitter.map(|emitter| emitter.key))
    }
}

/// An emitter's motion, as far as a cue cares.
pub fn motion_of(emitter: &Spawned, cue: &Cue, now_s: f64) -> Motion {
    if Motion::matters_to(cue) { emitter.motion(now_s).for_cue(cue) } else { Motion::default() }
}

/// Sounds that one stop or change may concern.
type Shelf = (CueId, Option<EmitterKey>);

/// Every sound. A slot is reused only after the tick at which every link let go of it.
#[derive(Default)]
pub struct Sounds {
    pub slots: Slab<Sound>,
    by_play: FxHashMap<PlayId, usize>,
    /// May still list plays that have ended.
    shelves: FxHashMap<Shelf, Vec<PlayId>>,
}

impl Sounds {
    pub fn insert(&mut self, mut sound: Sound) -> Result<(), Reason> {
        if self.slots.len() >= MAX_SOUNDS {
            return Err(Reason::Limit);
        }
        sound.news = News { fresh: true, ..News::default() };
        if sound.replay_for.is_none() {
            self.shelves.entry(sound.shelf()).or_default().push(sound.play);
        }
        self.by_play.insert(sound.play, self.slots.insert(sound));
        Ok(())
    }

    pub fn get(&self, play: PlayId) -> Option<&Sound> {
        self.by_play.get(&play).map(|&slot| &self.slots[slot])
    }

    pub fn get_mut(&mut self, play: PlayId) -> Option<&mut Sound> {
        self.by_play.get(&play).map(|&slot| &mut self.slots[slot])
    }

    /// The sounds of the live game, as opposed to replays.
    pub fn live(&mut self) -> impl Iterator<Item = &mut Sound> {
        self.slots.iter_mut().map(|(_, sound)| sound).filter(|sound| sound.replay_for.is_none())
    }

    /// Visits each unstopped sound of a cue on an emitter, or on none.
    pub fn visit(&mut self, shelf: Shelf, mut visit: impl FnMut(&mut Sound)) {
        for play in self.shelves.get(&shelf).into_iter().flatten() {
            let sound = self.by_play.get(play).map(|&slot| &mut self.slots[slot]);
            sound.filter(|sound| sound.stopped_at_s.is_none()).map(&mut visit);
        }
    }

    /// Points every sound at its cue in a new bank, and stops those whose cue is gone or is now
    /// of another kind.
    pub fn rebind(&mut self, now_s: f64, bank: &Bank) {
        for (_, sound) in &mut self.slots {
            let is_alike =
                |cue: &&Arc<Cue>| (cue.kind, cue.looped) == (sound.cue.kind, sound.cue.looped);
            match bank.cue(sound.cue_id).filter(is_alike) {
                Some(cue) => {
                    (sound.cue, sound.longest_s) = (Arc::clone(cue), cue.longest_s());
                    sound.news.reassigned = true;
                }
                None => sound.stop(now_s),
            }
        }
    }

    /// Ends the tick for a sound that had news.
    pub fn settle(&mut self, slot: usize) {
        if std::mem::take(&mut self.slots[slot].news).over {
            self.by_play.remove(&self.slots.remove(slot).play);
        }
    }

    /// Clears ended plays off the shelves.
    pub fn prune(&mut self) {
        self.shelves.retain(|_, plays| {
            plays.retain(|play| self.by_play.contains_key(play));
            !plays.is_empty()
        });
    }
}
