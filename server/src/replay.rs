//! Kill cams. The recent past is kept as it happened, and a replay acts it out again as sounds
//! that one player alone is sent, through the same links as any other.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use cuecast_shared::motion::Motion;
use cuecast_shared::playhead::Progress;
use cuecast_shared::stage::Stage;
use cuecast_shared::trace::Trace;
use cuecast_shared::{PlayId, PlayerId, Pose};
use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::gauges::Taken;
use crate::sounds::{News, Sound, Sounds};
use crate::survey::exit_m;

/// How far back a replay can go.
pub const REPLAY_S: f64 = 10.0;

/// How something changed with time. The first entry also stands for all time before it.
#[derive(Clone)]
struct Timeline<T>(VecDeque<(f64, T)>);

impl<T> Timeline<T> {
    fn new(at_s: f64, first: T) -> Self {
        Self([(at_s, first)].into())
    }

    fn at(&self, time_s: f64) -> &(f64, T) {
        &self.0[self.0.partition_point(|&(at_s, _)| at_s <= time_s).saturating_sub(1)]
    }

    fn push(&mut self, at_s: f64, value: T) {
        self.0.push_back((at_s, value));
        while self.0.get(1).is_some_and(|&(next_s, _)| next_s <= at_s - REPLAY_S) {
            self.0.pop_front();
        }
    }

    fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|(_, value)| value)
    }
}

#[derive(Clone)]
struct Moment {
    position: Option<DVec3>,
    jumps: u8,
    motion: Motion,
    progress: Progress,
    taken: Option<Taken>,
}

#[derive(Clone)]
struct Memory {
    /// As it last was.
    sound: Sound,
    moments: Timeline<Moment>,
    over_at_s: f64,
}

/// The last [`REPLAY_S`] of every sound and every player's ears.
#[derive(Default)]
pub struct History {
    memories: BTreeMap<PlayId, Memory>,
    ears: FxHashMap<PlayerId, Timeline<Option<Pose>>>,
}

impl History {
    /// Notes what has changed at this tick.
    pub fn record(&mut self, now_s: f64, sounds: &Sounds, stage: &Stage) {
        let awake = sounds.awake.iter().map(|&slot| &sounds.slots[slot]);
        for sound in
            awake.filter(|sound| sound.news != News::default() && sound.replay_for.is_none())
        {
            let moment = Moment {
                position: sound.origin.position,
                jumps: sound.jumps,
                motion: sound.motion,
                progress: sound.progress,
                taken: sound.gauges.as_ref().map(|gauges| Arc::clone(&gauges.taken)),
            };
            let over_at_s = if sound.news.over { now_s } else { f64::INFINITY };
            let mut moments = match self.memories.remove(&sound.play) {
                Some(memory) => memory.moments,
                None => Timeline(VecDeque::new()),
            };
            moments.push(now_s, moment);
            self.memories.insert(sound.play, Memory { sound: sound.clone(), moments, over_at_s });
        }
        for (id, player) in stage.players() {
            let pose = player.ears.first().copied();
            let ears = self.ears.entry(id).or_insert_with(|| Timeline::new(now_s, pose));
            if ears.at(now_s).1 != pose {
                ears.push(now_s, pose);
            }
        }
    }

    pub fn prune(&mut self, now_s: f64) {
        self.memories.retain(|_, memory| memory.over_at_s > now_s - REPLAY_S);
    }

    pub fn forget(&mut self, player: PlayerId) {
        self.ears.remove(&player);
    }

    /// Prepares what `subject` heard in the last `length_s`, to start now.
    pub fn replay(&self, now_s: f64, subject: PlayerId, length_s: f64) -> Option<Replay> {
        let ears = self.ears.get(&subject)?.clone();
        let places = || ears.values().flatten().map(|pose| DVec3::from(pose.position()));
        let bounds = places().reduce(DVec3::min).zip(places().reduce(DVec3::max));
        let from_s = now_s - length_s;
        let matters = |memory: &&Memory| {
            let Memory { sound, moments, over_at_s } = memory;
            let is_near = |position: DVec3| {
                bounds.is_some_and(|(low, high)| {
                    position.distance(position.clamp(low, high)) <= exit_m(&sound.cue)
                })
            };
            let in_time = *over_at_s > from_s
                && (sound.lasting || sound.progress.playhead.start_s() >= from_s);
            // Music and menus are on the player's own time, and are already playing live.
            let of_the_game = sound.cue.follows_game_time();
            let in_reach = sound.origin.owner == Some(subject)
                || moments.values().any(|moment| moment.position.is_none_or(is_near));
            in_time && of_the_game && in_reach
        };
        let parts = self.memories.values().filter(matters).map(|memory| (memory.clone(), None));
        Some(Replay {
            subject,
            shift_s: length_s,
            ends_at_s: now_s + length_s,
            parts: parts.collect(),
            ears,
        })
    }
}

/// One replay in progress.
pub struct Replay {
    pub subject: PlayerId,
    pub ends_at_s: f64,
    shift_s: f64,
    /// Each sound, and the play that acts it once it has begun.
    parts: Vec<(Memory, Option<PlayId>)>,
    ears: Timeline<Option<Pose>>,
}

impl Replay {
    /// Where the subject's ears were at this point of the replay.
    pub fn ears(&self, now_s: f64) -> Option<Pose> {
        self.ears.at(now_s - self.shift_s).1
    }

    /// Starts, moves and stops its sounds, up to `until_s`.
    pub fn act(&mut self, until_s: f64, viewer: PlayerId, sounds: &mut Sounds, trace: &mut Trace) {
        let (then_s, shift_s) = (until_s - self.shift_s, self.shift_s);
        self.parts.retain_mut(|(memory, actor)| {
            let (at_s, mut moment) = memory.moments.at(then_s).clone();
            if at_s > then_s {
                return true;
            }
            moment.progress.playhead.at_s += shift_s;
            moment.progress.fade = moment.progress.fade.map(|fade| fade.shifted(shift_s));
            let play = *actor.get_or_insert_with(|| {
                let mut sound = memory.sound.clone();
                (sound.play, sound.replay_for, sound.stopped_at_s) =
                    (trace.next_play(), Some(viewer), None);
                sound.origin.emitter = None;
                let play = sound.play;
                // With the table full, the replay goes on without this sound.
                sounds.insert(sound).ok();
                play
            });
            let Some(sound) = sounds.get_mut(play) else { return false };
            sound.alter(|progress| *progress = moment.progress);
            if let Some((gauges, taken)) = sound.gauges.as_mut().zip(moment.taken) {
                sound.news.signalled |= !Arc::ptr_eq(&gauges.taken, &taken);
                gauges.taken = taken;
            }
            let place = (moment.position, moment.jumps, moment.motion);
            sound.news.moved |= (sound.origin.position, sound.jumps, sound.motion) != place;
            ((sound.origin.position, sound.jumps, sound.motion), sound.placed_at_s) =
                (place, at_s + shift_s);
            if let Some(stopped_at_s) = memory.sound.stopped_at_s.filter(|&at_s| at_s <= then_s) {
                sound.stop(stopped_at_s + shift_s);
            }
            true
        });
    }

    /// Stops whatever is still sounding.
    pub fn end(self, now_s: f64, sounds: &mut Sounds) {
        for play in self.parts.iter().filter_map(|&(_, actor)| actor) {
            if let Some(sound) = sounds.get_mut(play) {
                sound.stop(now_s);
            }
        }
    }
}
