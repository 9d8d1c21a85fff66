//! The replicated signals of one play, as the server reads them.

use std::sync::Arc;

use cuecast_shared::bank::Cue;
use cuecast_shared::ledger::Tally;
use cuecast_shared::signal::{Board, Input, Mode, Readings, Sense};
use cuecast_shared::stage::{EmitterKey, Stage};

/// Readings, and when they were taken.
pub type Taken = Arc<(f64, Readings)>;

/// Only a play whose cue reads a replicated signal has these.
#[derive(Clone, Debug)]
pub struct Gauges {
    /// What was set on the play itself.
    pub own: Board,
    pub taken: Taken,
    /// Whether a reading will change though nobody sets anything.
    pub is_restless: bool,
}

/// Where and when readings are taken.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub stage: &'a Stage,
    pub emitter: Option<EmitterKey>,
    pub now_s: f64,
}

impl Gauges {
    /// The readings that a play starts with.
    pub fn new(cue: &Cue, own: Board, tally: Tally, site: Site<'_>) -> Option<Box<Self>> {
        replicated(cue).next()?;
        let mut gauges =
            Self { own, taken: Arc::new((site.now_s, Readings::default())), is_restless: false };
        gauges.take(cue, site, (None, tally));
        Some(Box::new(gauges))
    }

    /// Takes them again, `position_s` into the play. True if clients must be told.
    pub fn update(&mut self, cue: &Cue, site: Site<'_>, position_s: f64) -> bool {
        self.take(cue, site, (Some(position_s), Tally::default()))
    }

    fn take(
        &mut self,
        cue: &Cue,
        site: Site<'_>,
        (position_s, tally): (Option<f64>, Tally),
    ) -> bool {
        let Site { stage, emitter, now_s } = site;
        let (mut readings, mut is_news) = (self.taken.1.clone(), false);
        self.is_restless = false;
        for input in replicated(cue) {
            // Clients have the world's signals, so a curve on one costs a play nothing.
            let world = || stage.read_world(input, now_s).filter(|_| input.mode != Mode::Live);
            let value =
                tally.read(input.sense).or_else(|| stage.read(input, &self.own, emitter, now_s));
            let value = value.or_else(world);
            let drifts = input.spec.decay > 0.0 || input.sense == Some(Sense::Speed);
            self.is_restless |= drifts
                && input.mode != Mode::Held
                && value.is_some_and(|it| it != input.spec.default);
            // What a despawned emitter last said stands.
            if value.is_some()
                || position_s.is_none()
                || emitter.is_none_or(|it| stage.emitter(it).is_some())
            {
                is_news |= readings.take(input, value, position_s);
            }
        }
        if is_news {
            self.taken = Arc::new((now_s, readings));
        }
        is_news
    }
}

/// Whether a change to a signal of the world may have to be timed for a cue's plays.
pub fn times_world_signals(cue: &Cue) -> bool {
    replicated(cue).any(|input| matches!(input.mode, Mode::Timed { .. }) && input.sense.is_none())
}

fn replicated(cue: &Cue) -> impl Iterator<Item = &Input> {
    cue.inputs.iter().filter(|input| !input.spec.local)
}
