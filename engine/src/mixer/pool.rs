//! Which voices exist, which of them play, and which give way.
//!
//! A voice keeps one slot for life, which names its geometry and its ear filters. The voices
//! themselves are kept in mixing order: those that have begun, by bus, and then those that wait.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cuecast_shared::command::{Fate, VoiceId};

use super::cruise::Cruisers;
use super::id_map::IdMap;
use crate::Config;
use crate::counters::Counts;
use crate::link::{Returns, Spent};
use crate::space::Space;
use crate::time::Now;
use crate::voice::{Due, Stage, Stop, Voice};

/// Virtual voices are looked over this often: about 23 times a second.
const REVIEW_FRAMES: i64 = 2048;
/// The most that come back at one review, which bounds its cost.
const MAX_RETURNS: usize = 16;
/// A virtual voice takes another's place only if it matters this much more, or the two would
/// take turns.
const RETURN_MARGIN: f32 = 1.5;

pub(super) struct Pool {
    #[expect(clippy::vec_box, reason = "each box is the handle's, and goes back to it")]
    voices: Vec<Box<Voice>>,
    slots: IdMap,
    /// Where in `voices` each slot's voice is.
    index_of: Vec<u32>,
    /// The slot of each voice that has begun, as of the last [`Pool::tidy`].
    order: Vec<u32>,
    cruisers: Cruisers,
    /// The lowest go first, which packs voices into few vectors.
    free_slots: BinaryHeap<Reverse<u32>>,
    max_voices: usize,
    may_have_virtual: bool,
    /// Room to rank the placed voices.
    ranking: Vec<(f32, usize)>,
}

impl Pool {
    pub fn new(config: &Config) -> Self {
        Self {
            voices: Vec::with_capacity(config.slots()),
            order: Vec::with_capacity(config.slots()),
            cruisers: Cruisers::new(config.slots()),
            slots: IdMap::new(config.slots()),
            index_of: vec![0; config.slots()],
            free_slots: (0..config.slots() as u32).map(Reverse).collect(),
            max_voices: config.max_voices,
            may_have_virtual: false,
            ranking: Vec::with_capacity(config.slots()),
        }
    }

    #[inline]
    pub fn slot_of(&self, id: VoiceId) -> Option<usize> {
        self.slots.get(id)
    }

    /// A voice that is about to be changed.
    pub fn in_slot(&mut self, slot: usize) -> &mut Voice {
        self.cruisers.recall(slot);
        &mut self.voices[self.index_of[slot] as usize]
    }

    /// How many voices have begun.
    pub fn playing(&self) -> usize {
        self.order.len()
    }

    /// The voices that have begun, by bus, and their slots.
    pub fn in_mixing_order(&mut self) -> (&mut [Box<Voice>], &[u32], &mut Cruisers) {
        (&mut self.voices[..self.order.len()], &self.order, &mut self.cruisers)
    }

    /// Makes every voice look at its controls again.
    pub fn stir(&mut self) {
        for voice in &mut self.voices {
            self.cruisers.recall(voice.slot());
            voice.stir();
        }
    }

    pub fn stop_lasting(&mut self, stop: Stop) {
        self.stir();
        self.voices.iter_mut().filter(|voice| voice.lasts()).for_each(|voice| voice.stop(stop));
    }

    /// Takes in a waiting voice. With no slot free, returns the least important that waits or is
    /// virtual.
    pub fn admit(
        &mut self,
        mut voice: Box<Voice>,
        space: &mut Space,
        now: &Now,
    ) -> Option<Box<Voice>> {
        voice.estimate_reach(space.distance_to(voice.entrance.position));
        let mut evicted = None;
        if let Some(Reverse(slot)) = self.free_slots.pop() {
            voice.slot = slot;
        } else {
            let waiting = self.voices.iter().enumerate().filter(|(_, voice)| voice.is_expendable());
            let Some(index) = weakest(waiting, voice.importance(space, now), space, now) else {
                return Some(voice);
            };
            let loser = self.voices.remove(index);
            if index < self.order.len() {
                self.order.remove(index);
            }
            for (index, moved) in self.voices.iter().enumerate().skip(index) {
                self.index_of[moved.slot()] = index as u32;
            }
            space.set_playing(loser.slot(), false);
            self.slots.remove(loser.id);
            voice.slot = loser.slot;
            evicted = Some(loser);
        }
        if let Some(falloff) = &voice.falloff {
            space.insert(voice.slot(), &voice.entrance, falloff);
        }
        self.slots.insert(voice.id, voice.slot);
        self.index_of[voice.slot()] = self.voices.len() as u32;
        self.voices.push(voice);
        evicted
    }

    /// Begins or drops the voices whose time has come, and returns whether there were any.
    pub fn begin_due(&mut self, space: &mut Space, counts: &Counts, now: &Now) -> bool {
        let mut changed = false;
        let mut busy = None;
        for index in self.order.len()..self.voices.len() {
            match self.voices[index].due(now) {
                Due::Later => continue,
                Due::Cancelled => self.voices[index].stage = Stage::Ended,
                Due::TooLate => {
                    counts.report(self.voices[index].id, Fate::Late);
                    self.voices[index].stage = Stage::Ended;
                }
                Due::Now => {
                    let count = || self.voices.iter().filter(|voice| voice.is_busy()).count();
                    let busy = busy.get_or_insert_with(count);
                    let full = *busy >= self.max_voices;
                    *busy += usize::from(!full);
                    self.begin(index, full, space, counts, now);
                }
            }
            changed = true;
        }
        changed
    }

    fn begin(&mut self, index: usize, full: bool, space: &mut Space, counts: &Counts, now: &Now) {
        let voice = &mut self.voices[index];
        voice.estimate_reach(space.path_length_m(voice.slot()));
        if full {
            let importance = voice.importance(space, now);
            let busy = self.voices.iter().enumerate().filter(|(_, voice)| voice.is_busy());
            let loser = weakest(busy, importance, space, now).unwrap_or(index);
            self.in_slot(self.voices[loser].slot()).steal(now);
            report_loser(&self.voices[loser], counts);
            self.may_have_virtual |= self.voices[loser].lasts();
            if self.voices[index].stage == Stage::Ended {
                return;
            }
        }
        let voice = &mut self.voices[index];
        voice.begin(now);
        space.set_playing(voice.slot(), voice.is_placed());
        counts.started.bump();
    }

    /// Brings back the virtual voices for which there is room, or that now matter more than others.
    pub fn review(&mut self, space: &Space, counts: &Counts, now: &Now) {
        if !self.may_have_virtual || now.frame % REVIEW_FRAMES != 0 {
            return;
        }
        let mut busy = self.voices.iter().filter(|voice| voice.is_busy()).count();
        for _ in 0..MAX_RETURNS {
            let hopefuls = self.voices.iter().enumerate().filter(|(_, voice)| voice.is_virtual());
            let ranked = hopefuls.map(|(index, voice)| (voice.importance(space, now), index));
            let Some((importance, best)) = ranked.max_by(|a, b| a.0.total_cmp(&b.0)) else {
                self.may_have_virtual = false;
                return;
            };
            if busy < self.max_voices {
                busy += 1;
            } else {
                let rivals = self.voices.iter().enumerate().filter(|(_, voice)| voice.is_busy());
                let loser = weakest(rivals, importance / RETURN_MARGIN, space, now);
                let Some(loser) = loser.filter(|_| importance > 0.0) else { return };
                self.in_slot(self.voices[loser].slot()).steal(now);
                report_loser(&self.voices[loser], counts);
            }
            counts.report(self.voices[best].id, Fate::Restored);
            self.voices[best].restore();
        }
    }

    /// Leaves ear filters to the most important placed voices, and puts the rest in the crowd. It
    /// does so at each review, and whenever voices have just begun.
    pub fn pick_crowd(&mut self, own_filters: usize, any_began: bool, space: &Space, now: &Now) {
        if !any_began && now.frame % REVIEW_FRAMES != 0 {
            return;
        }
        let claim = |voice: &Voice| {
            let is_settled = !voice.in_crowd && voice.stage == Stage::Playing;
            voice.importance(space, now) * if is_settled { RETURN_MARGIN } else { 1.0 }
        };
        let voices = self.voices[..self.order.len()].iter().enumerate();
        let placed = voices.filter(|(_, voice)| voice.is_placed() && !voice.is_virtual());
        self.ranking.clear();
        self.ranking.extend(placed.map(|(index, voice)| (claim(voice), index)));
        if own_filters < self.ranking.len() {
            self.ranking.select_nth_unstable_by(own_filters, |a, b| b.0.total_cmp(&a.0));
        }
        for (rank, &(_, index)) in self.ranking.iter().enumerate() {
            self.voices[index].in_crowd = rank >= own_filters;
        }
    }

    /// Lets go of the voices that have ended, and puts the rest in mixing order.
    pub fn tidy(&mut self, space: &mut Space, returns: &mut Returns) {
        for voice in self.voices.extract_if(.., |voice| voice.stage == Stage::Ended) {
            self.slots.remove(voice.id);
            self.free_slots.push(Reverse(voice.slot));
            space.set_playing(voice.slot(), false);
            returns.give(Spent::Voice(voice));
        }
        self.voices.sort_unstable_by_key(|voice| (!voice.has_begun(), voice.bus, voice.id));
        self.order.clear();
        self.order.extend(self.voices.iter().take_while(|it| it.has_begun()).map(|it| it.slot));
        for (index, voice) in self.voices.iter().enumerate() {
            self.index_of[voice.slot()] = index as u32;
        }
    }
}

fn report_loser(voice: &Voice, counts: &Counts) {
    counts.report(voice.id, if voice.lasts() { Fate::Virtual } else { Fate::Stolen });
}

/// The least important voice, and among equals the lowest id, unless a newcomer matters less still.
fn weakest<'a>(
    voices: impl Iterator<Item = (usize, &'a Box<Voice>)>,
    newcomer: f32,
    space: &Space,
    now: &Now,
) -> Option<usize> {
    voices
        .map(|(index, voice)| (voice.importance(space, now), voice.id, index))
        .filter(|&(importance, ..)| importance <= newcomer)
        .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
        .map(|(.., index)| index)
}
