//! One take, as a graph plays it. Times are positions in the play.

use glam::Vec3;

use super::choice::{Dice, Question};
use super::{Graph, NodeId, Quantity, Shaper};
use crate::Decibels;
use crate::bank::GroupSpec;

/// The most nodes above one note that change it as it plays.
pub(super) const MAX_MOVING: usize = 8;
/// A glide of a cutoff sets out from where it does nothing.
const OPEN_HZ: [f32; 2] = [10.0, 24_000.0];

/// What is done to a take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tone {
    /// The factor on its samples.
    pub gain: f32,
    /// The factor on its speed.
    pub pitch: f32,
    /// Where it lies, if it is flat.
    pub pan: f32,
    /// Infinite for none.
    pub lowpass_hz: f32,
    /// 0 for none.
    pub highpass_hz: f32,
    /// On top of each of its cue's sends.
    pub sends_db: [f32; GroupSpec::MAX_SENDS],
}

impl Tone {
    /// Leaves it as it is.
    pub const PLAIN: Self = Self {
        gain: 1.0,
        pitch: 1.0,
        pan: 0.0,
        lowpass_hz: f32::INFINITY,
        highpass_hz: 0.0,
        sends_db: [0.0; GroupSpec::MAX_SENDS],
    };

    pub(super) fn apply(&mut self, quantity: Quantity, value: f32) {
        match quantity {
            // The bottom of the scale is silence, which the mixer can skip.
            Quantity::Volume if value <= -120.0 => self.gain = 0.0,
            Quantity::Volume => self.gain *= Decibels(value).gain(),
            Quantity::Power => self.gain *= value.max(0.0).sqrt(),
            Quantity::Pitch => self.pitch *= value,
            Quantity::Pan => self.pan = (self.pan + value).clamp(-1.0, 1.0),
            Quantity::Lowpass => self.lowpass_hz = self.lowpass_hz.min(value),
            Quantity::Highpass => self.highpass_hz = self.highpass_hz.max(value),
            Quantity::Send(send) => self.sends_db[usize::from(send)] += value,
        }
    }
}

/// A fade to silence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    /// When it begins.
    pub at_s: f64,
    /// How long it takes.
    pub fade_s: f64,
    /// Whether it will come whatever the signals do.
    pub is_firm: bool,
}

impl Cut {
    /// When all is silent.
    pub fn end_s(self) -> f64 {
        self.at_s + self.fade_s
    }
}

/// A node that changes a note as it plays.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Moving {
    pub node: NodeId,
    pub start_s: f64,
    pub dice: Dice,
}

/// A take, with all that the nodes above it have settled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Note {
    /// Tells it from the play's other notes, in any stretch that has it.
    pub id: u64,
    /// Its take or its synth.
    pub leaf: NodeId,
    /// When its first sample is due. Noise is taken to have been running since long before.
    pub start_s: f64,
    /// When it is first heard, which may be part-way through.
    pub from_s: f64,
    /// When it runs out, unless it loops.
    pub end_s: f64,
    /// When it starts to rise from silence, and how long that takes.
    pub rise_s: [f64; 2],
    /// What ends it early.
    pub cut: Option<Cut>,
    /// How long it takes to fade when its play is stopped, if an envelope says.
    pub release_s: f64,
    /// Whether it plays on when its play is stopped.
    pub rings_out: bool,
    /// What does not change as it plays.
    pub tone: Tone,
    /// Where it is from its play's place, on the world's axes, if it is scattered.
    pub offset: Option<Vec3>,
    /// How far in front of that it is.
    pub ahead_m: f32,
    /// The nearest node above it that has a text, and which turn of that node this is.
    pub text: Option<(NodeId, u64)>,
    pub(super) moving: [Moving; MAX_MOVING],
    pub(super) moving_count: usize,
}

impl Note {
    /// Whether [`Self::tone_at`] can change.
    pub fn moves(&self) -> bool {
        self.moving_count > 0
    }

    /// When it is last heard.
    pub fn until_s(&self) -> f64 {
        self.cut.map_or(self.end_s, |cut| cut.end_s().min(self.end_s))
    }

    /// How far it has risen at a point, from 0 to 1.
    pub fn risen(&self, position_s: f64) -> f32 {
        let [from_s, over_s] = self.rise_s;
        if over_s > 0.0 { ((position_s - from_s) / over_s).clamp(0.0, 1.0) as f32 } else { 1.0 }
    }

    /// Its tone at a point, given the value of each of its cue's inputs.
    pub fn tone_at(&self, graph: &Graph, position_s: f64, values: &[f32]) -> Tone {
        let mut tone = self.tone;
        for &Moving { node, start_s, dice } in &self.moving[..self.moving_count] {
            let node = &graph.nodes[usize::from(node)];
            let along = |from_s: f64, over_s: f64| {
                ((position_s - start_s - from_s) / over_s.max(1e-6)).clamp(0.0, 1.0) as f32
            };
            for (index, shaper) in node.shapers.iter().enumerate() {
                match *shaper {
                    Shaper::Fixed(..) => {}
                    Shaper::Curve(quantity, ref curve) => {
                        tone.apply(quantity, curve.at(values[usize::from(curve.input)]));
                    }
                    Shaper::Glide(quantity, to, over_s) => {
                        let to = dice.between(Question::Shaper(index), to) as f32;
                        let along = along(0.0, dice.between(Question::Glide, over_s));
                        tone.apply(quantity, glide(quantity, to, along));
                    }
                }
            }
            if let Some(envelope) = node.envelope {
                let along = along(envelope.attack_s, envelope.decay_s);
                tone.apply(Quantity::Volume, envelope.sustain_db * along);
            }
        }
        tone
    }
}

/// Frequencies move evenly in octaves.
fn glide(quantity: Quantity, to: f32, along: f32) -> f32 {
    let from = match quantity {
        Quantity::Pitch | Quantity::Power => 1.0,
        Quantity::Highpass => OPEN_HZ[0],
        Quantity::Lowpass => OPEN_HZ[1],
        Quantity::Volume | Quantity::Pan | Quantity::Send(_) => return to * along,
    };
    from * (to / from).powf(along)
}
