//! The table of sounds that are playing, whether or not anybody hears them.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use cuecast_acoustics::rooms::Whereabouts;
use cuecast_shared::bank::{Bank, Cue};
use cuecast_shared::call::Origin;
use cuecast_shared::hearing::nearest_part_m;
use cuecast_shared::ledger::{Seed, Tally};
use cuecast_shared::motion::Motion;
use cuecast_shared::playhead::Progress;
use cuecast_shared::stage::{Changes, EmitterKey, Spawned, Stage};
use cuecast_shared::trace::Reason;
use cuecast_shared::{CueId, PlayId, PlayerId, Pose, ScopeId, Shape};
use glam::{DVec3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::gauges::{Gauges, Site, times_world_signals};
use crate::slots::Slots;

/// The most sounds at once. Past this, a play is refused.
pub const MAX_SOUNDS: usize = 1_000_000;

/// A move this near the end of a sound would arrive too late to matter.
const TOO_LATE_TO_MOVE_S: f64 = 0.2;

/// What has happened to a sound since the last tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct News {
    /// It started.
    pub fresh: bool,
    /// Its progress changed.
    pub changed: bool,
    /// Its readings changed.
    pub signalled: bool,
    /// It moved.
    pub moved: bool,
    /// It teleported, turned or changed velocity.
    pub swerved: bool,
    /// Its owner, its owner's team, its world, its rooms or its cue changed, and so perhaps its audience.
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
    /// What others are told in place of the seed, if its cue is concealed.
    pub veiled_seed: Option<Seed>,
    /// Whether clients need its owner for a limit.
    pub names_owner: bool,
    pub origin: Origin,
    /// What it covers round its position.
    pub shape: Option<Shape>,
    /// The rooms that it is in.
    pub whereabouts: Whereabouts,
    /// Where others are told that it is, if it is concealed and in a level.
    pub rough_position: Option<DVec3>,
    /// When `origin.position` was true.
    pub placed_at_s: f64,
    /// Its emitter's count of teleports.
    pub jumps: u8,
    /// Its emitter's, as far as its cue cares.
    pub motion: Motion,
    pub progress: Progress,
    pub gauges: Option<Box<Gauges>>,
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
    /// Whether it is among the survey's recent lasting sounds.
    pub is_unsettled: bool,
    pub filing: Filing,
}

/// Where the table has a sound listed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Filing {
    is_awake: bool,
    place_on_shelf: usize,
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

    /// The distance from its nearest part to the nearest of some listeners.
    #[inline]
    pub fn distance_m(&self, ears: &[Pose]) -> Option<f64> {
        nearest_part_m(ears, self.origin.position?, self.shape.as_ref())
    }

    /// No part of it is farther than this from its position.
    pub fn radius_m(&self) -> f64 {
        self.shape.as_ref().map_or(0.0, Shape::radius_m)
    }

    /// Whether it will go on until something stops it.
    pub fn is_endless(&self) -> bool {
        self.cue.looped || self.progress.controls.paused
    }

    /// How much of it is left to play, at its own pitch.
    fn remaining_s(&self, now_s: f64) -> f64 {
        self.longest_s - self.progress.playhead.position_s(now_s)
    }

    /// Follows its emitter, and notices its end.
    pub fn advance(&mut self, now_s: f64, stage: &Stage, changes: &Changes) {
        let remaining_s = self.remaining_s(now_s);
        if let Some(key) = self.origin.emitter.map(|emitter| emitter.key) {
            let living = stage.emitter(key);
            // It is first heard where it was played, and as its owner then was.
            let stays = self.news.fresh || remaining_s < TOO_LATE_TO_MOVE_S && !self.lasting;
            if living.is_none() && self.tied {
                self.stop(now_s);
            } else if !stays && let Some(emitter) = living.or_else(|| changes.despawned.get(&key)) {
                self.follow(now_s, emitter);
            }
        }
        if let Some(gauges) = self.gauges.as_mut().filter(|_| self.replay_for.is_none()) {
            let site = Site { stage, emitter: self.origin.emitter.map(|it| it.key), now_s };
            let position_s = self.progress.playhead.position_s(now_s);
            self.news.signalled |= gauges.update(&self.cue, site, position_s);
        }
        self.news.over = self.stopped_at_s.is_some() || remaining_s <= 0.0;
    }

    fn follow(&mut self, now_s: f64, emitter: &Spawned) {
        let origin = &mut self.origin;
        let position = origin.position.map(|_| emitter.position());
        let motion = motion_of(emitter, &self.cue, now_s);
        if (position, emitter.jumps, motion) != (origin.position, self.jumps, self.motion) {
            self.news.swerved = (emitter.jumps, motion) != (self.jumps, self.motion);
            (origin.position, self.jumps, self.motion) = (position, emitter.jumps, motion);
            self.placed_at_s = now_s;
            self.news.moved = true;
        }
        if (emitter.owner, emitter.world) != (origin.owner, origin.world) {
            (origin.owner, origin.world) = (emitter.owner, emitter.world);
            self.news.reassigned = true;
        }
    }

    fn is_playing(&self, cue: CueId) -> bool {
        self.cue_id == cue && self.stopped_at_s.is_none() && self.replay_for.is_none()
    }

    fn shelf(&self) -> Shelf {
        Shelf::of(self.cue_id, self.cue.looped, self.origin.emitter.map(|emitter| emitter.key))
    }
}

/// An emitter's motion, as far as a cue cares.
pub fn motion_of(emitter: &Spawned, cue: &Cue, now_s: f64) -> Motion {
    if Motion::matters_to(cue) { emitter.motion(now_s).for_cue(cue) } else { Motion::default() }
}

/// The loops on one emitter, which may be asleep, its other sounds, or those of one cue that are
/// on none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shelf {
    Loops(EmitterKey),
    OneShots(EmitterKey),
    Loose(CueId),
}

impl Shelf {
    fn of(cue: CueId, looped: bool, emitter: Option<EmitterKey>) -> Self {
        emitter.map_or(Self::Loose(cue), if looped { Self::Loops } else { Self::OneShots })
    }
}

/// Every sound. A slot is reused only after the tick at which every link let go of it.
///
/// A loop that nothing has touched is asleep, and costs a tick nothing.
#[derive(Default)]
pub struct Sounds {
    pub slots: Slots<Sound>,
    pub awake: Vec<u32>,
    by_play: FxHashMap<PlayId, u32>,
    shelves: FxHashMap<Shelf, Vec<u32>>,
    /// The loops that a signal of the world must wake.
    watchers: FxHashSet<u32>,
}

impl Sounds {
    pub fn insert(&mut self, mut sound: Sound) -> Result<(), Reason> {
        if self.slots.len() >= MAX_SOUNDS {
            return Err(Reason::Limit);
        }
        let shelf = self.shelves.entry(sound.shelf()).or_default();
        sound.filing = Filing { is_awake: true, place_on_shelf: shelf.len() };
        (sound.news, sound.is_unsettled) = (News { fresh: true, ..News::default() }, false);
        let (play, watches) = (sound.play, sound.cue.looped && times_world_signals(&sound.cue));
        let slot = self.slots.insert(sound);
        self.watchers.extend(watches.then_some(slot));
        shelf.push(slot);
        self.awake.push(slot);
        self.by_play.insert(play, slot);
        Ok(())
    }

    pub fn get(&self, play: PlayId) -> Option<&Sound> {
        self.by_play.get(&play).map(|&slot| &self.slots[slot])
    }

    pub fn get_mut(&mut self, play: PlayId) -> Option<&mut Sound> {
        self.by_play.get(&play).map(|&slot| wake(&mut self.slots, &mut self.awake, slot))
    }

    /// Each unstopped sound of the live game that plays a cue on an emitter, or on none.
    pub fn playing(&self, cue: CueId, emitter: Option<EmitterKey>) -> impl Iterator<Item = &Sound> {
        let slots = shelved(&self.shelves, cue, emitter);
        slots.map(|&slot| &self.slots[slot]).filter(move |sound| sound.is_playing(cue))
    }

    /// Visits each unstopped sound of the live game that plays a cue on an emitter, or on none.
    pub fn visit(
        &mut self,
        cue: CueId,
        emitter: Option<EmitterKey>,
        mut visit: impl FnMut(&mut Sound),
    ) {
        for &slot in shelved(&self.shelves, cue, emitter) {
            if self.slots[slot].is_playing(cue) {
                visit(wake(&mut self.slots, &mut self.awake, slot));
            }
        }
    }

    /// Visits every sound of the live game.
    pub fn visit_all(&mut self, mut visit: impl FnMut(&mut Sound)) {
        for &slot in self.by_play.values() {
            let sound = wake(&mut self.slots, &mut self.awake, slot);
            if sound.replay_for.is_none() {
                visit(sound);
            }
        }
    }

    /// Wakes the sounds whose emitter, owner or signals have changed.
    pub fn wake(&mut self, changes: &Changes) {
        let shelves =
            changes.emitters.iter().filter_map(|&key| self.shelves.get(&Shelf::Loops(key)));
        let watchers = changes.world_signals.then_some(&self.watchers).into_iter().flatten();
        for &slot in shelves.flatten().chain(watchers) {
            wake(&mut self.slots, &mut self.awake, slot);
        }
        if changes.players.is_empty() {
            return;
        }
        for (slot, sound) in self.slots.iter_mut() {
            if sound.origin.owner.is_some_and(|owner| changes.players.contains(&owner)) {
                sound.news.reassigned = true;
                if !std::mem::replace(&mut sound.filing.is_awake, true) {
                    self.awake.push(slot);
                }
            }
        }
    }

    /// Points every sound at its cue in a new bank, and stops those whose cue is gone or is now
    /// of another kind.
    pub fn rebind(&mut self, now_s: f64, bank: &Bank, stage: &Stage) {
        self.visit_all(|sound| {
            let is_alike =
                |cue: &&Arc<Cue>| (cue.kind, cue.looped) == (sound.cue.kind, sound.cue.looped);
            match bank.cue(sound.cue_id).filter(is_alike) {
                Some(cue) if Arc::ptr_eq(cue, &sound.cue) => {}
                Some(cue) => {
                    if cue.inputs != sound.cue.inputs {
                        let own = sound.gauges.take().map(|it| it.own).unwrap_or_default();
                        let site =
                            Site { stage, emitter: sound.origin.emitter.map(|it| it.key), now_s };
                        sound.gauges = Gauges::new(cue, own, Tally::default(), site);
                        sound.news.signalled = true;
                    }
                    (sound.cue, sound.longest_s) = (Arc::clone(cue), cue.longest_s());
                    sound.news.reassigned = true;
                }
                None => sound.stop(now_s),
            }
        });
        let watchers =
            self.by_play.values().filter(|&&it| times_world_signals(&self.slots[it].cue));
        self.watchers = watchers.copied().collect();
    }

    /// Clears the news, removes what is over, and lets idle loops sleep.
    pub fn end_tick(&mut self) {
        let mut awake = std::mem::take(&mut self.awake);
        awake.retain(|&slot| {
            let sound = &mut self.slots[slot];
            let news = std::mem::take(&mut sound.news);
            if news.over {
                self.remove(slot);
                return false;
            }
            // A fresh sound has yet to catch up with its emitter, and a velocity has yet to die away.
            sound.filing.is_awake = !sound.cue.looped
                || news.fresh
                || sound.motion.velocity != Vec3::ZERO
                || sound.gauges.as_ref().is_some_and(|gauges| gauges.is_restless);
            sound.filing.is_awake
        });
        self.awake = awake;
    }

    fn remove(&mut self, slot: u32) {
        let sound = self.slots.remove(slot);
        self.by_play.remove(&sound.play);
        self.watchers.remove(&slot);
        let Entry::Occupied(mut shelf) = self.shelves.entry(sound.shelf()) else { return };
        shelf.get_mut().swap_remove(sound.filing.place_on_shelf);
        if let Some(&moved) = shelf.get().get(sound.filing.place_on_shelf) {
            self.slots[moved].filing.place_on_shelf = sound.filing.place_on_shelf;
        } else if shelf.get().is_empty() {
            shelf.remove();
        }
    }
}

/// The slots among which are the sounds of a cue on an emitter, or on none.
fn shelved(
    shelves: &FxHashMap<Shelf, Vec<u32>>,
    cue: CueId,
    emitter: Option<EmitterKey>,
) -> impl Iterator<Item = &u32> {
    let [loops, others] = [true, false].map(|looped| Shelf::of(cue, looped, emitter));
    let both = [Some(loops), (others != loops).then_some(others)].into_iter().flatten();
    both.filter_map(|shelf| shelves.get(&shelf)).flatten()
}

fn wake<'a>(slots: &'a mut Slots<Sound>, awake: &mut Vec<u32>, slot: u32) -> &'a mut Sound {
    let sound = &mut slots[slot];
    if !std::mem::replace(&mut sound.filing.is_awake, true) {
        awake.push(slot);
    }
    sound
}
