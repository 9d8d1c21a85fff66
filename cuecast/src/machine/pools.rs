//! Plays a level's pooled sounds at whichever of their many places are nearest.

use cuecast_shared::bank::Kind;
use cuecast_shared::call::{Action, Call, Target};
use cuecast_shared::hearing::Hearer;
use cuecast_shared::{CueId, hash, level};
use glam::DVec3;

use super::Cuecast;
use crate::{Emitter, EmitterId, Signal, WorldId};

/// The places are looked at again when the listener has moved this far.
const STEP_M: f64 = 0.5;
/// One that is playing gives way only to one this much nearer, or two would take turns.
const HANDOVER: f64 = 0.85;
const FADE_S: f32 = 0.5;

pub(super) struct Pool {
    pub world: WorldId,
    /// What its emitters' ids follow from.
    seed: EmitterId,
    cue: CueId,
    /// In order of x.
    points: Vec<DVec3>,
    nearest: usize,
    count: Option<Signal>,
    playing: Vec<usize>,
    looked_from: Option<DVec3>,
}

impl Pool {
    pub fn new(pool: &level::Pool, world: WorldId, seed: EmitterId, cue: CueId) -> Self {
        let mut points: Vec<DVec3> = pool.points.iter().map(|&point| point.into()).collect();
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        let (nearest, count) = (pool.nearest, pool.count.as_deref().map(Signal::named));
        Self { world, seed, cue, points, nearest, count, playing: Vec::new(), looked_from: None }
    }

    /// The places within range, nearest first.
    fn within(&self, ear: DVec3, range_m: f64) -> Vec<usize> {
        let [from, to] =
            [-range_m, range_m].map(|by| self.points.partition_point(|it| it.x < ear.x + by));
        let each = (from..to).map(|index| (self.points[index].distance(ear), index));
        let mut found: Vec<_> = each.filter(|&(distance_m, _)| distance_m < range_m).collect();
        for (distance_m, _) in found.iter_mut().filter(|(_, index)| self.playing.contains(index)) {
            *distance_m *= HANDOVER;
        }
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        found.into_iter().map(|(_, index)| index).collect()
    }
}

impl Cuecast {
    pub(super) fn tend_pools(&mut self) {
        let Some(seat) = self.seat.as_ref().filter(|_| !self.pools.is_empty()) else { return };
        let world = Hearer::new(&self.context.stage, seat.client.player()).world();
        let listener = seat.playback.listener().map(|pose| DVec3::from(pose.position()));
        let mut pools = std::mem::take(&mut self.pools);
        for pool in &mut pools {
            let ear = listener.filter(|_| pool.world == world);
            let is_still =
                ear.zip(pool.looked_from).is_some_and(|(now, then)| now.distance(then) < STEP_M);
            if !is_still && ear != pool.looked_from {
                self.tend_pool(pool, ear);
            }
        }
        self.pools = pools;
    }

    /// With no listener, it ends them all.
    pub(super) fn tend_pool(&mut self, pool: &mut Pool, ear: Option<DVec3>) {
        let range_m =
            self.context.bank.cue(pool.cue).map(|cue| f64::from(cue.attenuation.max_distance_m));
        let mut wanted =
            ear.zip(range_m).map_or(Vec::new(), |(ear, range_m)| pool.within(ear, range_m));
        pool.count.map(|signal| self.set_global_signal(signal, wanted.len() as u32));
        wanted.truncate(pool.nearest);
        let call = |index: usize| {
            let id = EmitterId(hash::combine(pool.seed.0, index as u64));
            (id, Call { fade_s: FADE_S, ..Call::new(pool.cue, Kind::Spatial, Target::Emitter(id)) })
        };
        for (id, call) in pool.playing.iter().filter(|it| !wanted.contains(it)).map(|&it| call(it))
        {
            self.dispatch(Action::Stop, call, None).ok();
            self.despawn(id);
        }
        for &index in wanted.iter().filter(|it| !pool.playing.contains(it)) {
            let (id, call) = call(index);
            self.spawn(id, Emitter::at(pool.points[index].to_array()).in_world(pool.world));
            self.dispatch(Action::Play, call, None).ok();
        }
        (pool.playing, pool.looked_from) = (wanted, ear);
    }
}
