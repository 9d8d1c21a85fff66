//! One play of a graph on one client: where it has got to, what it reads, and the notes that it has
//! started.

use cuecast_acoustics::rays::Surroundings;
use cuecast_shared::cueing::Entrance;
use cuecast_shared::graph::{Cut, Graph, Note, Score, Tone};
use cuecast_shared::motion::Gait;
use cuecast_shared::playhead::Playhead;
use cuecast_shared::signal::{Input, Mode, Readings, Sense};
use cuecast_shared::{Context, PlayId, Pose};
use glam::DVec3;

use crate::fade::Fade;

/// A listener that moves further than this in one update has teleported.
const JUMP_M: f64 = 10.0;

/// What the built-in signals of the listener read.
#[derive(Default)]
pub(crate) struct Senses {
    pub listener: Option<Pose>,
    pub surroundings: Surroundings,
    gait: Gait,
    was_at: Option<DVec3>,
}

impl Senses {
    pub fn follow(&mut self, listener: Option<Pose>, elapsed_s: f64) {
        let position = listener.map(|pose| DVec3::from(pose.position()));
        match std::mem::replace(&mut self.was_at, position).zip(position) {
            Some((from, to)) if from.distance(to) <= JUMP_M => self.gait.step(from, to, elapsed_s),
            _ => self.gait = Gait::default(),
        }
        self.listener = listener;
    }
}

/// A note that has been given a voice.
pub(crate) struct Sounding {
    pub note: Note,
    /// Its voice's number among the plays.
    pub key: PlayId,
    /// When it was set to start, on the caller's clock.
    pub at_s: f64,
    /// Where it is, if it was scattered round the listener.
    pub anchor: Option<DVec3>,
    /// What the mixer has of its tone.
    pub told: Tone,
    /// Whether its rise is left to its gain, because the mixer could not be given it as a fade.
    pub is_rising: bool,
    /// The cut that the mixer has been given.
    pub cut: Option<Cut>,
    /// Whether the latest walk found it.
    pub is_current: bool,
}

pub(crate) struct Performance {
    /// How its notes start. Its place and levels are kept up to date.
    pub entrance: Entrance,
    pub language: String,
    /// Its position in the play, on the caller's clock.
    pub playhead: Playhead,
    /// The play's gain, which notes that start part-way through a fade take up.
    pub level: Fade,
    /// Each input's value, as curves see it.
    pub values: [f32; Input::MAX],
    pub notes: Vec<Sounding>,
    /// Notes have been started up to here.
    pub walked_to_s: f64,
    /// Whether its play is over, and it only sees its last notes out.
    pub is_detached: bool,
}

impl Performance {
    /// `None` if the cue has no graph.
    pub fn new(entrance: &Entrance, context: &Context, senses: &Senses) -> Option<Box<Self>> {
        entrance.cue.graph_for(entrance.as_owner)?;
        let Entrance { at_s, offset_s, levels, .. } = *entrance;
        let mut performance = Box::new(Self {
            entrance: entrance.clone(),
            language: context.language.clone(),
            playhead: Playhead { at_s, offset_s, speed: levels.speed, seeks: 0 },
            level: match f64::from(entrance.fade_in_s) {
                0.0 => Fade::line(
                    [entrance.first_gain, levels.gain],
                    context.now_s,
                    levels.settles_at_s,
                ),
                over_s => Fade::line([0.0, levels.gain], at_s, at_s + over_s),
            },
            values: [f32::NAN; Input::MAX],
            notes: Vec::new(),
            walked_to_s: f64::NEG_INFINITY,
            is_detached: false,
        });
        performance.read(senses, (offset_s, true), 0.0);
        Some(performance)
    }

    pub fn graph(&self) -> &Graph {
        self.entrance.cue.graph_for(self.entrance.as_owner).expect("it was made for a graph")
    }

    pub fn score(&self) -> Score<'_> {
        let Entrance { ref cue, seed, as_owner, ref readings, .. } = self.entrance;
        Score::new(cue, (seed, as_owner), readings, &self.language)
            .expect("it was made for a graph")
    }

    pub fn length_s(&self) -> f64 {
        self.score().length_s()
    }

    /// When it gets to a point, on the caller's clock.
    pub fn time_s(&self, position_s: f64) -> f64 {
        let Playhead { at_s, offset_s, speed, .. } = self.playhead;
        at_s + (position_s - offset_s) / f64::from(speed)
    }

    /// Takes the client's readings.
    pub fn tell(&mut self, told: &Readings) {
        let Entrance { cue, readings, .. } = &mut self.entrance;
        for input in cue.inputs.iter().filter(|input| !input.is_heard()) {
            if readings.follow(input, told) && input.mode != Mode::Live {
                self.walked_to_s = f64::NEG_INFINITY;
            }
        }
    }

    /// Reads the built-in signals at a point, which may be its first, and moves the values on.
    pub fn read(&mut self, senses: &Senses, (position_s, is_first): (f64, bool), elapsed_s: f64) {
        let Entrance { cue, readings, position, shape, .. } = &mut self.entrance;
        let ear = senses.listener.map(|listener| DVec3::from(listener.position()));
        let distance_m = |(at, ear): (DVec3, DVec3)| {
            shape.as_ref().map_or(at, |shape| shape.nearest(at, ear)).distance(ear) as f32
        };
        for (input, value) in cue.inputs.iter().zip(&mut self.values) {
            let sensed = match input.sense {
                Some(Sense::Distance) => Some(position.zip(ear).map_or(0.0, distance_m)),
                Some(Sense::ListenerSpeed) => Some(senses.gait.velocity(0.0).length()),
                Some(Sense::Enclosure) => Some(senses.surroundings.enclosure),
                Some(Sense::OpenSky) => Some(senses.surroundings.open_sky),
                Some(Sense::Time) => Some(position_s.max(0.0) as f32),
                _ => None,
            };
            if sensed.is_some()
                && input.mode != Mode::Live
                && readings.take(input, sensed, (!is_first).then_some(position_s))
            {
                self.walked_to_s = f64::NEG_INFINITY;
            }
            let read = || input.spec.value(readings.latest(input));
            let aim = sensed.filter(|_| input.mode == Mode::Live).unwrap_or_else(read);
            let left = (*value - aim) * (-elapsed_s as f32 / input.spec.smooth_s).exp();
            // It settles, so that a steady signal costs no commands. The first value is no number.
            let is_moving = left.abs() > (input.spec.value(1) - input.spec.value(0)) / 8.0;
            *value = if is_moving { aim + left } else { aim };
        }
    }
}
