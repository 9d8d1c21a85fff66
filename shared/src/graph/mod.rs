//! A cue's graph: which takes it plays, when, and how they are shaped.
//!
//! A graph keeps no state. A [`Score`] works out the notes of any stretch of a play from its seed
//! and its readings alone, so joining late, seeking and playing on are the same thing.

mod bounds;
mod choice;
mod note;
mod score;
mod synth;

pub use bounds::{Fault, MAX_DEPTH};
pub use note::{Cut, Note, Tone};
pub use score::Score;
use serde::{Deserialize, Serialize};
pub use synth::{Synth, Wave};

use self::bounds::Bounds;
use crate::Clip;
use crate::language::Localised;

/// A node's place in its graph.
pub type NodeId = u16;
/// An input's place among its cue's.
pub type InputId = u8;

/// Nodes, each after those beneath it. The last is the root.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Graph {
    /// The nodes.
    pub nodes: Vec<Node>,
    /// For each node, once the graph has been compiled.
    #[serde(skip)]
    bounds: Vec<Bounds>,
}

/// A part of a graph. A pair of numbers is an interval, from which each play picks one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Node {
    /// What it plays.
    pub form: Form,
    /// What it does to that.
    pub shapers: Vec<Shaper>,
    /// How long it waits.
    pub delay_s: [f64; 2],
    /// How long it plays before it is cut off.
    pub length_s: Option<[f64; 2]>,
    /// How long before its end whatever follows it starts.
    pub overlap_s: f64,
    /// How it rises and falls.
    pub envelope: Option<Envelope>,
    /// When it keeps silent. It takes its time all the same.
    pub gates: Vec<Gate>,
    /// How far away it is, in a random level direction.
    pub around_m: Option<[f32; 2]>,
    /// How far in front of its emitter it is.
    pub ahead_m: f32,
    /// Whether its notes play to their ends when the cue is stopped, or a switch moves on.
    pub rings_out: bool,
    /// What plays if the cue is stopped while this does.
    pub outro: Option<NodeId>,
    /// What it says.
    pub text: Localised<String>,
}

/// What a node plays.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Form {
    /// Nothing.
    #[default]
    Silence,
    /// One of its cue's takes.
    Take {
        /// Its place among the cue's `sounds`, or for a first-person graph its `owner_sounds`.
        index: u16,
        /// Whether it repeats.
        looped: bool,
    },
    /// An endless oscillator or noise, with its samples once the graph has been compiled.
    Synth(Synth, #[serde(skip)] Option<Clip>),
    /// One of these, each with its weight.
    Random {
        /// The choices.
        choices: Vec<(NodeId, f32)>,
        /// Whether one may come twice running.
        repeats: bool,
    },
    /// Each of these in turn, one a play.
    Cycle(Vec<NodeId>),
    /// These one after another.
    Sequence(Vec<NodeId>),
    /// These at once.
    Layers(Vec<NodeId>),
    /// The one for the listener's language.
    Language(Localised<NodeId>),
    /// The last case whose level an input has reached, or else the first.
    Switch {
        /// The input.
        input: InputId,
        /// In order of level.
        cases: Vec<(u16, NodeId)>,
        /// How it follows the input, if that is timed.
        change: Option<Transition>,
    },
    /// One node again and again, with new choices each time.
    Repeat {
        /// The node.
        node: NodeId,
        /// How often, unless it is for ever.
        times: Option<u32>,
        /// The time from each start to the next, unless each waits for the last.
        every_s: Option<f64>,
    },
}

/// How a switch goes from one case to another.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Transition {
    /// How long they overlap.
    pub fade_s: f64,
    /// Whether the new one plays from its start. If not, it has been running unheard.
    pub restarts: bool,
}

/// A number that a node can shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Quantity {
    /// Decibels, which add.
    Volume,
    /// A factor on power.
    Power,
    /// A factor on speed.
    Pitch,
    /// From -1 to 1. They add.
    Pan,
    /// A cutoff, of which the lowest holds.
    Lowpass,
    /// A cutoff, of which the highest holds.
    Highpass,
    /// Decibels on one of the cue's sends.
    Send(u8),
}

/// Straight lines between points, level beyond the ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Curve {
    /// What it reads.
    pub input: InputId,
    /// Each value of that, rising, and what it gives.
    pub points: Vec<[f32; 2]>,
}

/// Where a quantity comes from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Shaper {
    /// It is picked once.
    Fixed(Quantity, [f32; 2]),
    /// It follows a signal.
    Curve(Quantity, Curve),
    /// It sets out from doing nothing, and reaches a value over a time.
    Glide(Quantity, [f32; 2], [f64; 2]),
}

/// A node's level over its life.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Envelope {
    /// The rise from silence.
    pub attack_s: f64,
    /// The fall from there to the sustain.
    pub decay_s: f64,
    /// The level that it then keeps.
    pub sustain_db: f32,
    /// The fall to silence at its end, or when the cue is stopped.
    pub release_s: f64,
}

/// A condition on a node's sounding.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Gate {
    /// A probability.
    Chance(f32),
    /// One that follows a signal.
    ChanceBy(Curve),
    /// A test of which turn of a repeat this is or, outside any, which play. They count from 1.
    Counter {
        /// It is silent for this many.
        after: u32,
        /// Then it sounds on each that is a multiple of this later.
        every: u32,
        /// It is silent after this many.
        until: u32,
    },
}

impl Curve {
    /// What it gives at a value.
    pub fn at(&self, value: f32) -> f32 {
        let next = self.points.partition_point(|&[from, _]| from <= value);
        let last = self.points.len() - 1;
        let [[from, low], [to, high]] =
            [next.saturating_sub(1), next.min(last)].map(|it| self.points[it]);
        if to > from { low + (high - low) * (value - from) / (to - from) } else { low }
    }
}

impl Node {
    /// One that does nothing to its form.
    pub fn new(form: Form) -> Self {
        Self { form, ..Self::default() }
    }

    /// The nodes that its form plays.
    pub fn parts(&self) -> Vec<NodeId> {
        match &self.form {
            Form::Silence | Form::Take { .. } | Form::Synth(..) => Vec::new(),
            Form::Random { choices, .. } => choices.iter().map(|&(node, _)| node).collect(),
            Form::Cycle(nodes) | Form::Sequence(nodes) | Form::Layers(nodes) => nodes.clone(),
            Form::Language(all) => all.0.iter().map(|&(_, node)| node).collect(),
            Form::Switch { cases, .. } => cases.iter().map(|&(_, node)| node).collect(),
            Form::Repeat { node, .. } => vec![*node],
        }
    }

    /// Whether it changes its notes while they play.
    fn moves(&self) -> bool {
        self.shapers.iter().any(|shaper| !matches!(shaper, Shaper::Fixed(..)))
            || self.envelope.is_some_and(|envelope| envelope.sustain_db != 0.0)
    }
}

impl Graph {
    /// The longest that it can last, which may be for ever.
    pub fn longest_s(&self) -> f64 {
        self.bounds.last().map_or(0.0, |root| root.longest_s)
    }

    /// Whether it needs to know which way its emitter faces.
    pub fn is_directional(&self) -> bool {
        self.bounds.last().is_some_and(|root| root.is_directional)
    }
}
