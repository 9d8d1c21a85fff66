//! Shares a count of rays among a client's voices.

use cuecast_shared::is_in_world;
use glam::DVec3;
use rustc_hash::FxHashMap;

use super::caster::{Caster, easing};
use super::detour::{self, Detour};
use super::occlusion::Shadow;
use super::{Obstacles, Occlusion, walls};

/// The time constant between answers. Shorter, and a passing pillar flutters; longer, and a
/// player steps into view before their sound does.
const EASING_S: f64 = 0.06;
/// An end that has moved less than this has not moved.
const STILL_M: f64 = 0.02;
/// An end that has moved more than this has jumped, and its answer is worth nothing.
const JUMP_M: f64 = 4.0;
/// No voice is traced more often than this, which easing would hide.
const MIN_INTERVAL_S: f64 = 0.03;
/// How often a voice that stands still is traced, if the obstacles cannot say when they change.
const RECHECK_S: f64 = 0.2;
/// How often a blocked voice looks for openings other than the one that it has.
const SWEEP_S: f64 = 0.25;
/// The deeper a barrier is than this, the less often a moving voice looks for an opening in it.
const DEEP_M: f64 = 1.0;
/// How many more sweeps a blocked voice gets after everything has come to rest.
const SETTLING_SWEEPS: u8 = 3;
/// The least important voice waits at most this many times as long as the most important.
const MAX_WAIT_RATIO: f32 = 8.0;

/// A straight stretch that a voice's sound must cross.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg {
    /// Names the voice from one update to the next.
    pub id: u64,
    /// The source, or the last portal.
    pub source: DVec3,
    /// The listener.
    pub listener: DVec3,
    /// How much it matters beside the others, on any scale that starts at 0.
    pub importance: f32,
}

/// Keeps the [`Occlusion`] of one client's voices up to date.
#[derive(Debug, Default)]
pub struct Occluder {
    voices: FxHashMap<u64, Voice>,
    now_s: f64,
    updates: u64,
    queue: Vec<Turn>,
}

#[derive(Debug)]
struct Voice {
    /// The listener and the source.
    ends: [DVec3; 2],
    /// The updates in which it was first and last given.
    first_update: u64,
    last_update: u64,
    answer: Option<Answer>,
    eased: Shadow,
}

#[derive(Clone, Copy, Debug)]
struct Answer {
    shadow: Shadow,
    detour: Option<Detour>,
    /// When it was traced, between what, and among which obstacles.
    at_s: f64,
    ends: [DVec3; 2],
    revision: Option<u64>,
    /// The last time at which it was known to hold.
    held_s: f64,
    is_blocked: bool,
    sweeps: u32,
    swept_s: f64,
    sweeps_owed: u8,
}

#[derive(Clone, Copy, Debug)]
struct Turn {
    id: u64,
    /// Whether it has no answer that is worth anything.
    is_urgent: bool,
    claim: f32,
}

impl Occluder {
    /// Rays for each update that keep 256 moving voices fresh at 60 updates a second.
    pub const DEFAULT_BUDGET: usize = 1500;

    /// Casts at most `budget` rays, and returns how many. Voices that are not in `legs`, or whose
    /// ends are not in the world, are forgotten.
    ///
    /// New voices go first. The rest take turns by how long they have waited, weighted by their
    /// importance, and always have a quarter of the budget.
    pub fn update(
        &mut self,
        now_s: f64,
        obstacles: &dyn Obstacles,
        budget: usize,
        legs: &[Leg],
    ) -> usize {
        let share = easing(now_s - self.now_s, EASING_S);
        self.now_s = now_s;
        self.updates += 1;
        let revision = obstacles.revision();
        self.enqueue(legs, revision);

        let queue = std::mem::take(&mut self.queue);
        let (urgent, rest) = queue.split_at(queue.partition_point(|turn| turn.is_urgent));
        let allowance = if rest.is_empty() { budget } else { budget - budget / 4 };
        let mut caster = Caster::new(obstacles, allowance);
        self.answer_urgent(&mut caster, urgent, revision, 0);
        let mut caster = Caster::new(obstacles, budget - allowance + caster.left());
        self.refresh(&mut caster, rest, revision);
        self.queue = queue;

        let update = self.updates;
        self.voices.retain(|_, voice| {
            match &voice.answer {
                // Nothing has been heard of it yet, so its attack gets the whole effect.
                Some(answer) if voice.first_update == update => voice.eased = answer.shadow,
                Some(answer) if voice.eased != answer.shadow => {
                    voice.eased.ease(&answer.shadow, share);
                }
                _ => {}
            }
            voice.last_update == update
        });
        budget - caster.left()
    }

    /// Answers the legs of a voice that starts between updates, and leaves the others as they are.
    /// Casts at most `budget` rays, and returns how many. No way round is looked for once only
    /// `reserve` are left, which are for finding the walls of voices that start later.
    pub fn admit(
        &mut self,
        obstacles: &dyn Obstacles,
        [budget, reserve]: [usize; 2],
        legs: &[Leg],
    ) -> usize {
        let revision = obstacles.revision();
        self.enqueue(legs, revision);
        let (queue, mut caster) = (std::mem::take(&mut self.queue), Caster::new(obstacles, budget));
        self.answer_urgent(&mut caster, &queue, revision, reserve);
        for turn in &queue {
            let voice = self.voices.get_mut(&turn.id).expect("queued voices exist");
            voice.eased = voice.answer.map_or(Shadow::NONE, |answer| answer.shadow);
        }
        self.queue = queue;
        budget - caster.left()
    }

    /// How a voice of the last update is heard, unless no ray could be spared for it yet.
    pub fn get(&self, id: u64) -> Option<Occlusion> {
        let voice = self.voices.get(&id)?;
        voice.answer.is_some().then(|| voice.eased.heard(voice.ends))
    }

    /// For how long a voice's answer may have been out of date, as of the last update.
    pub fn staleness_s(&self, id: u64) -> Option<f64> {
        Some(self.now_s - self.voices.get(&id)?.answer.as_ref()?.held_s)
    }

    /// Notes where the voices are, and lines up those that need rays.
    fn enqueue(&mut self, legs: &[Leg], revision: Option<u64>) {
        let (now_s, update) = (self.now_s, self.updates);
        let top = legs.iter().map(|leg| leg.importance).fold(f32::MIN_POSITIVE, f32::max);
        self.queue.clear();
        for &Leg { id, source, listener, importance } in legs {
            if !is_in_world(source) || !is_in_world(listener) {
                continue;
            }
            let ends = [listener, source];
            let voice = self.voices.entry(id).or_insert_with(|| Voice {
                ends,
                first_update: update,
                last_update: update,
                answer: None,
                eased: Shadow::NONE,
            });
            let has_jumped = moved_m(voice.ends, ends) > JUMP_M;
            (voice.ends, voice.last_update) = (ends, update);
            let Some(answer) = voice.answer.as_mut().filter(|_| !has_jumped) else {
                self.queue.push(Turn { id, is_urgent: true, claim: importance.max(0.0) });
                continue;
            };
            let is_unfinished = answer.is_blocked && answer.sweeps == 0;
            let interval_s = if is_unfinished || answer.is_outdated(ends, revision) {
                MIN_INTERVAL_S
            } else if revision.is_none() {
                RECHECK_S
            } else {
                answer.held_s = now_s;
                if answer.sweeps_owed == 0 { continue } else { SWEEP_S }
            };
            // The absolute value keeps voices alive if the caller's clock is set back.
            let waited_s = (now_s - answer.at_s).abs() + if is_unfinished { SWEEP_S } else { 0.0 };
            if waited_s >= interval_s {
                let weight = (importance / top).sqrt().max(MAX_WAIT_RATIO.recip());
                self.queue.push(Turn { id, is_urgent: false, claim: waited_s as f32 * weight });
            }
        }
        self.queue.sort_unstable_by(|a, b| {
            b.is_urgent.cmp(&a.is_urgent).then(b.claim.total_cmp(&a.claim)).then(a.id.cmp(&b.id))
        });
    }

    /// Finds every new voice's walls, which is cheap, before any one's way round them.
    fn answer_urgent(
        &mut self,
        caster: &mut Caster,
        turns: &[Turn],
        revision: Option<u64>,
        reserve: usize,
    ) {
        let mut blocked = Vec::new();
        for turn in turns {
            let voice = self.voices.get_mut(&turn.id).expect("queued voices exist");
            let barrier = walls::between(caster, voice.ends[0], voice.ends[1]);
            if caster.ran_out() && barrier.is_none() {
                return;
            }
            let mut answer = Answer::clear(self.now_s, voice.ends, revision);
            if let Some(barrier) = barrier {
                (answer.is_blocked, answer.sweeps_owed) = (true, SETTLING_SWEEPS);
                answer.shadow = Shadow::new(voice.ends, &barrier, None);
                blocked.push((turn.id, barrier));
            }
            voice.answer = Some(answer);
        }
        for (id, barrier) in blocked {
            if caster.left() <= reserve {
                return;
            }
            let voice = self.voices.get_mut(&id).expect("queued voices exist");
            let answer = voice.answer.as_mut().expect("it was just answered");
            answer.detour = detour::find(caster, &barrier, None, Some(0));
            answer.shadow = Shadow::new(voice.ends, &barrier, answer.detour.as_ref());
            if caster.ran_out() {
                return;
            }
            answer.sweeps = 1;
        }
    }

    fn refresh(&mut self, caster: &mut Caster, turns: &[Turn], revision: Option<u64>) {
        for (index, turn) in turns.iter().enumerate() {
            let voice = self.voices.get_mut(&turn.id).expect("queued voices exist");
            let last = voice.answer.as_ref().expect("only urgent voices lack an answer");
            let answer = last.renewed(caster, self.now_s, voice.ends, revision);
            // One that was cut short is first in line next time, and then takes what it can get.
            if !caster.ran_out() || index == 0 && answer.is_blocked {
                voice.answer = Some(answer);
            }
            if caster.ran_out() {
                return;
            }
        }
    }
}

impl Answer {
    fn clear(now_s: f64, ends: [DVec3; 2], revision: Option<u64>) -> Self {
        Self {
            shadow: Shadow::NONE,
            detour: None,
            at_s: now_s,
            ends,
            revision,
            held_s: now_s,
            is_blocked: false,
            sweeps: 0,
            swept_s: now_s,
            sweeps_owed: 0,
        }
    }

    fn is_outdated(&self, ends: [DVec3; 2], revision: Option<u64>) -> bool {
        self.revision != revision || moved_m(self.ends, ends) > STILL_M
    }

    fn renewed(
        &self,
        caster: &mut Caster,
        now_s: f64,
        ends: [DVec3; 2],
        revision: Option<u64>,
    ) -> Self {
        let clear = Self::clear(now_s, ends, revision);
        let Some(barrier) = walls::between(caster, ends[0], ends[1]) else { return clear };
        let depth_m = barrier.faces[0].point.distance(barrier.faces[1].point);
        let is_outdated = self.is_outdated(ends, revision);
        let sweep_s =
            if is_outdated { SWEEP_S * (depth_m / DEEP_M).clamp(1.0, 10.0) } else { SWEEP_S };
        let sweeps_now = self.sweeps == 0 || (now_s - self.swept_s).abs() >= sweep_s;
        let sweep = sweeps_now.then_some(self.sweeps);
        let detour = detour::find(caster, &barrier, self.detour.as_ref(), sweep);
        Self {
            shadow: Shadow::new(ends, &barrier, detour.as_ref()),
            detour,
            is_blocked: true,
            sweeps: self.sweeps.saturating_add(sweeps_now.into()),
            swept_s: if sweeps_now { now_s } else { self.swept_s },
            sweeps_owed: match is_outdated {
                true => SETTLING_SWEEPS,
                false => self.sweeps_owed.saturating_sub(1),
            },
            ..clear
        }
    }
}

fn moved_m(before: [DVec3; 2], after: [DVec3; 2]) -> f64 {
    before[0].distance_squared(after[0]).max(before[1].distance_squared(after[1])).sqrt()
}
