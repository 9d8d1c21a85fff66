//! The lasting sounds that calls have stopped, for clients that were out of earshot at the time
//! and may be playing a copy of their own.

use std::collections::VecDeque;

use cuecast_shared::CueId;
use cuecast_shared::call::Origin;
use cuecast_shared::ledger::SAME_POINT_M;
use cuecast_shared::stage::{EmitterKey, Stage};
use glam::DVec3;
use rustc_hash::FxHashMap;

/// The most stops remembered for one cue at points. An emitter's last as long as it does.
const MAX_AT_POINTS: usize = 1024;

/// One sound, as it was when it was stopped.
pub struct Stop {
    pub at_s: f64,
    pub origin: Origin,
}

/// The latest stop of each cue at each place.
#[derive(Default)]
pub struct Stopped {
    on_emitters: FxHashMap<(CueId, EmitterKey), Stop>,
    at_points: FxHashMap<CueId, VecDeque<Stop>>,
}

impl Stopped {
    pub fn insert(&mut self, cue: CueId, stop: Stop) {
        if let Some(emitter) = stop.origin.emitter {
            self.on_emitters.insert((cue, emitter.key), stop);
            return;
        }
        let stops = self.at_points.entry(cue).or_default();
        stops.truncate(MAX_AT_POINTS - 1);
        stops.push_front(stop);
    }

    pub fn find(&self, cue: CueId, origin: &Origin) -> Option<&Stop> {
        if let Some(emitter) = origin.emitter {
            return self.on_emitters.get(&(cue, emitter.key));
        }
        let point = origin.position?;
        let is_there = |position: DVec3| position.distance(point) <= SAME_POINT_M;
        self.at_points.get(&cue)?.iter().find(|stop| stop.origin.position.is_some_and(is_there))
    }

    pub fn prune(&mut self, stage: &Stage) {
        self.on_emitters.retain(|&(_, key), _| stage.emitter(key).is_some());
    }
}
