//! One sounding cue, and what the mixer has been told of it.

use std::collections::VecDeque;
use std::sync::Arc;

use cuecast_shared::bank::{Cue, Radiation};
use cuecast_shared::command::{BusId, Command, Parameter, VoiceId};
use cuecast_shared::cueing::{Levels, Owner};
use cuecast_shared::playhead::Playhead;
use cuecast_shared::trace::Decision;
use cuecast_shared::{Pose, Shape};
use glam::DVec3;
use smallvec::SmallVec;

use crate::RAMP_S;
use crate::air::Body;
use crate::desk::Desk;
use crate::fade::Fade;
use crate::level::{Echo, Passage};

/// A cutoff from here up is no filter at all.
const NO_CUTOFF_HZ: f32 = 24_000.0;

/// Something done to a sound: by its cue, its play, the air or a control.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Colour {
    pub gain: f32,
    pub speed: f32,
    pub cutoff_hz: f32,
}

impl Colour {
    pub const CLEAR: Self = Self { gain: 1.0, speed: 1.0, cutoff_hz: f32::INFINITY };
    /// Differs from any other in every part.
    pub const UNKNOWN: Self = Self { gain: f32::NAN, speed: f32::NAN, cutoff_hz: -1.0 };

    fn and(self, other: Self) -> Self {
        Self {
            gain: self.gain * other.gain,
            speed: self.speed * other.speed,
            cutoff_hz: self.cutoff_hz.min(other.cutoff_hz),
        }
    }

    pub fn lowpass_hz(self) -> Option<f32> {
        Some(self.cutoff_hz).filter(|&hz| hz < NO_CUTOFF_HZ)
    }
}

/// What a voice is to its play.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// All of it.
    Whole,
    /// It stands for a play that has a graph, under limits and in the trace. The mixer never has it.
    Conductor,
    /// One note of that graph.
    Note,
}

/// What was picked for a play.
pub(crate) struct Pick {
    pub first_person: bool,
    pub take: usize,
    /// The take's length, which for a loop is infinite.
    pub duration_s: f64,
}

pub(crate) struct Voice {
    pub id: VoiceId,
    pub cue: Arc<Cue>,
    pub role: Role,
    pub pick: Pick,
    pub owner: Option<Owner>,
    pub at_s: f64,
    /// Where it is in its take.
    pub playhead: Playhead,
    /// What the cue itself sets.
    pub own: Colour,
    /// What the play sets on top.
    pub levels: Levels,
    /// The play's gain on its way to that of `levels`. It is kept out of every [`Colour`], so that
    /// the mixer can be given a whole fade at once.
    pub level: Fade,
    /// When the mixer is to be told more of that fade.
    pub level_due_s: f64,
    /// The cue's priority times the play's threat.
    pub priority: f32,
    pub body: Option<Body>,
    /// Whether it is a loop that a limit keeps silent. It runs on, to come back in its place.
    pub is_held: bool,
    /// Whether walls keep all of it out. It runs on too, in case a door opens.
    pub is_sealed: bool,
    pub told: Colour,
    /// What it covers round its position.
    pub shape: Option<Shape>,
    /// Whether it has bled in from another world.
    pub is_foreign: bool,
    /// Its ways to the listener, if it is placed and a level or a shape has ever been met.
    pub passage: Option<Box<Passage>>,
    /// What it feeds the level's reverbs.
    pub sends: SmallVec<[(BusId, f32); 3]>,
    /// The voices of its echoes, and how late each is.
    pub echoes: Vec<(VoiceId, f64)>,
}

impl Voice {
    /// Whether it sounds different as it or the listener moves, beyond what the mixer works out.
    pub fn depends_on_place(&self) -> bool {
        self.body.is_some() && self.cue.radiation != Radiation::default()
    }

    pub fn distance_m(&self, listener: Option<&Pose>) -> Option<f32> {
        Some(self.body_for(listener?)?.distance_m(listener?))
    }

    /// Its body, or for a shape the part of it that is heard.
    fn body_for(&self, listener: &Pose) -> Option<Body> {
        let body = self.body?;
        let Some(passage) = self.passage.as_ref().filter(|_| self.shape.is_some()) else {
            return Some(body);
        };
        let offset =
            passage.direction().unwrap_or_default().normalize_or_zero() * passage.length_m();
        Some(Body { position: DVec3::from(listener.position()) + offset.as_dvec3(), ..body })
    }

    /// Whether it takes up room under a limit at a time.
    pub fn sounds_at(&self, time_s: f64) -> bool {
        // One that is fading out does not, or a limit of one would rule out a crossfade. Nor does
        // one that ends just as the next begins, whichever way times round.
        !self.is_held
            && !self.is_sealed
            && self.levels.gain > 0.0
            && self.playhead.position_s(time_s) < self.pick.duration_s - 1e-4
    }

    /// Its gain at the listener, were nothing holding it.
    pub fn loudness(&self, listener: Option<&Pose>) -> f32 {
        let falloff = match self.passage.as_ref().and_then(|passage| passage.path) {
            Some(path) => self.cue.attenuation.gain(path.length_m) * path.band_gains[1],
            None => self.distance_m(listener).map_or(1.0, |it| self.cue.attenuation.gain(it)),
        };
        self.heard(listener).gain * self.levels.gain * falloff
    }

    fn heard(&self, listener: Option<&Pose>) -> Colour {
        let Levels { speed, cutoff_hz, .. } = self.levels;
        let played = self.own.and(Colour { speed, cutoff_hz, ..Colour::CLEAR });
        match (listener.and_then(|listener| self.body_for(listener)), listener) {
            (Some(body), Some(listener)) if self.depends_on_place() => {
                played.and(body.colour(&self.cue.radiation, listener))
            }
            _ => played,
        }
    }

    /// What the mixer should be doing to it.
    pub fn colour(&self, desk: &Desk, listener: Option<&Pose>) -> Colour {
        let colour = self.heard(listener).and(desk.colour(self.cue.group));
        Colour { gain: if self.is_held || self.is_sealed { 0.0 } else { colour.gain }, ..colour }
    }

    pub fn set_levels(&mut self, levels: Levels, now_s: f64) {
        let old = std::mem::replace(&mut self.levels, levels);
        if (old.gain, old.settles_at_s) != (levels.gain, levels.settles_at_s) {
            self.level =
                Fade::line([self.level.at(now_s), levels.gain], now_s, levels.settles_at_s);
            self.level_due_s = f64::NEG_INFINITY;
        }
    }

    /// Tells the mixer of whatever has changed.
    pub fn retell(&mut self, colour: Colour, now_s: f64, out: &mut VecDeque<Command>) {
        let told = std::mem::replace(&mut self.told, colour);
        self.playhead.set_speed(now_s, colour.speed);
        if told.gain != colour.gain || self.level_due_s <= now_s {
            // Any other change of gain is brief, and the rest of a fade follows it.
            let left_s = self.level.end_s - now_s;
            let is_brief = told.gain != colour.gain || left_s <= 0.0;
            let over_s = if is_brief { RAMP_S } else { left_s as f32 };
            let until_s = if is_brief { now_s + f64::from(RAMP_S) } else { self.level.end_s };
            self.level_due_s = if until_s < self.level.end_s { until_s } else { f64::INFINITY };
            let to = colour.gain * self.level.at(until_s);
            self.ramp(Parameter::Gain, to, over_s, out);
        }
        let cutoff_hz = |colour: Colour| colour.lowpass_hz().unwrap_or(f32::MAX);
        let changes = [
            (Parameter::Pitch, told.speed, colour.speed),
            (Parameter::LowpassHz, cutoff_hz(told), cutoff_hz(colour)),
        ];
        for (parameter, _, to) in changes.into_iter().filter(|(_, from, to)| from != to) {
            self.ramp(parameter, to, RAMP_S, out);
        }
    }

    /// Fades it out, and its echoes as late as each is.
    pub fn stop(&self, at_s: f64, fade_s: f32, out: &mut VecDeque<Command>) {
        let own = (self.role != Role::Conductor).then_some((self.id, 0.0));
        let each = self.echoes.iter().copied().chain(own);
        out.extend(each.map(|(voice, delay_s)| Command::Stop {
            voice,
            at_s: at_s + delay_s,
            fade_s,
        }));
    }

    pub fn ramp(&self, parameter: Parameter, to: f32, over_s: f32, out: &mut VecDeque<Command>) {
        if self.role == Role::Conductor {
            return;
        }
        out.push_back(Command::Ramp { voice: self.id, parameter, to, over_s });
        let to = if parameter == Parameter::LowpassHz { to.min(Echo::CUTOFF_HZ) } else { to };
        out.extend(self.echoes.iter().map(|&(voice, _)| Command::Ramp {
            voice,
            parameter,
            to,
            over_s,
        }));
    }

    /// How far in it is, in seconds as they are heard.
    pub fn offset_s(&self, now_s: f64) -> f64 {
        (self.playhead.position_s(now_s) / f64::from(self.own.speed)).max(0.0)
    }

    /// The record of its coming to be heard.
    pub fn played(
        &self,
        at_s: f64,
        offset_s: f64,
        desk: &Desk,
        listener: Option<&Pose>,
    ) -> Decision {
        let Pick { first_person, take, duration_s } = self.pick;
        let (distance_m, pitch) = (self.distance_m(listener), self.own.speed);
        let left_s = (duration_s / f64::from(pitch) - offset_s) as f32;
        Decision::Played {
            at_s,
            offset_s,
            distance_m,
            first_person,
            take,
            pitch,
            gain: self.loudness(listener) * desk.gain(self.cue.group),
            length_s: left_s.is_finite().then_some(left_s),
            position: self.body.map(|body| body.position.into()),
            more: Default::default(),
        }
    }
}
