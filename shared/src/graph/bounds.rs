//! Checks a graph, and works out the most that each node can do.

use super::note::MAX_MOVING;
use super::{Curve, Form, Gate, Graph, Node, NodeId, Quantity, Shaper, Synth};
use crate::bank::{GroupSpec, Take};
use crate::signal::{Input, Mode};

/// The most nodes in a graph, once its patches have been put in.
const MAX_NODES: usize = 4096;
/// The most nodes from a root to a sound.
pub const MAX_DEPTH: usize = 32;
/// The most voices that one play can have at once.
const MAX_VOICES: f64 = 64.0;
/// The most nodes that are looked at to find how long one lasts.
const MAX_WORK: f64 = 50_000.0;
/// A repeat comes round no faster than this.
const MIN_TURN_S: f64 = 0.01;
/// The choices of a repeat whose turns differ in length come round after at least this many, so
/// that any point of it can be found without playing all that came before.
const MIN_PERIOD: u64 = 128;

const TIME: &str = "must be from 0 to 86,400 s, lowest first";

/// The bank key at fault, and what it should have been.
pub type Fault = (&'static str, &'static str);

/// The extremes of a node, in its parent's time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    /// From its start to that of what follows it, at least and at most.
    pub span_s: [f64; 2],
    /// From its start to the end of its last note.
    pub longest_s: f64,
    /// A number of turns after which every cycle beneath it is back at its start.
    pub period: u64,
    pub is_directional: bool,
    /// Whether it has an outro, or anything beneath it does.
    pub has_outro: bool,
    pitch: [f64; 2],
    voices: f64,
    work: f64,
    depth: usize,
    moving: usize,
}

fn require(holds: bool, key: &'static str, problem: &'static str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err((key, problem)) }
}

impl Graph {
    /// Checks it against its cue's takes and inputs, and makes it ready to play.
    pub fn compile(&mut self, takes: &[Take], inputs: &[Input]) -> Result<(), Fault> {
        let nodes = std::mem::take(self).nodes;
        require(!nodes.is_empty(), "graph", "is empty")?;
        nodes.into_iter().try_for_each(|node| self.push(node, takes, inputs).map(drop))
    }

    /// Checks a node, whose parts are there already, and adds it as the root.
    pub fn push(
        &mut self,
        mut node: Node,
        takes: &[Take],
        inputs: &[Input],
    ) -> Result<NodeId, Fault> {
        let index = self.nodes.len();
        require(index < MAX_NODES, "graph", "is too large: the limit is 4,096 nodes")?;
        check(&node, index, takes, inputs)?;
        self.bounds.push(bound(&node, &self.bounds, takes)?);
        if let Form::Synth(synth, clip @ None) = &mut node.form {
            *clip = Some(synth.clip());
        }
        self.nodes.push(node);
        Ok(index as NodeId)
    }
}

impl Quantity {
    /// Its bank key, its limits, and those in words.
    fn limits(self) -> (&'static str, [f32; 2], &'static str) {
        const CUTOFF: &str = "must be from 10 to 96,000";
        match self {
            Self::Volume | Self::Send(_) => {
                ("volume_db", [-120.0, 40.0], "must be from -120 to 40")
            }
            Self::Power => ("blend", [0.0, 1.0], "must be from 0 to 1"),
            Self::Pitch => ("pitch", [0.0625, 16.0], "must be from 0.0625 to 16"),
            Self::Pan => ("pan", [-1.0, 1.0], "must be from -1 to 1"),
            Self::Lowpass => ("lowpass_hz", [10.0, 96_000.0], CUTOFF),
            Self::Highpass => ("highpass_hz", [10.0, 96_000.0], CUTOFF),
        }
    }
}

/// What a node must satisfy by itself.
fn check(node: &Node, index: usize, takes: &[Take], inputs: &[Input]) -> Result<(), Fault> {
    let is_time = |[low, high]: [f64; 2]| 0.0 <= low && low <= high && high <= 86_400.0;
    let check_curve = |curve: &Curve, key| {
        let is_rising = curve.points.is_sorted_by(|a, b| a[0] < b[0]);
        let is_sound = (1..=256).contains(&curve.points.len())
            && curve.points.as_flattened().iter().all(|it| it.is_finite())
            && usize::from(curve.input) < inputs.len();
        require(is_rising && is_sound, key, "needs 1 to 256 points, in rising order")
    };
    let is_below = |&part: &NodeId| usize::from(part) < index;
    require(node.parts().iter().chain(&node.outro).all(is_below), "graph", "is damaged")?;
    match &node.form {
        Form::Take { index, .. } => {
            require(usize::from(*index) < takes.len(), "sound", "is missing")?
        }
        Form::Synth(Synth::Oscillator(_, hz), _) => {
            require((10.0..=20_000.0).contains(hz), "hz", "must be from 10 to 20,000")?
        }
        Form::Random { choices, .. } => {
            let are_weights = choices.iter().all(|(_, weight)| (1e-6..=1e6).contains(weight));
            require(are_weights, "weights", "must each be above 0 and at most 1,000,000")?
        }
        Form::Switch { input, cases, change } => {
            let mode = inputs.get(usize::from(*input)).map(|input| &input.mode);
            let is_timed = matches!(mode, Some(Mode::Timed { .. }));
            require(mode.is_some() && is_timed == change.is_some(), "switch", "is damaged")?;
            let is_rising = cases.is_sorted_by(|a, b| a.0 < b.0);
            require(is_rising, "cases", "must each be at least one of the signal's steps apart")?;
            require(change.is_none_or(|it| is_time([it.fade_s; 2])), "fade", TIME)?
        }
        Form::Repeat { times, every_s, .. } => {
            require(
                times.is_none_or(|it| (1..=10_000).contains(&it)),
                "times",
                "must be from 1 to 10,000",
            )?;
            let is_paced = every_s.is_none_or(|it| (MIN_TURN_S..=86_400.0).contains(&it));
            require(is_paced, "every", "must be from 0.01 to 86,400 s")?
        }
        _ => {}
    }
    let is_leaf = matches!(node.form, Form::Silence | Form::Take { .. } | Form::Synth(..));
    require(is_leaf || !node.parts().is_empty(), "graph", "has a list with nothing in it")?;

    for shaper in &node.shapers {
        let (Shaper::Fixed(quantity, _) | Shaper::Curve(quantity, _) | Shaper::Glide(quantity, ..)) =
            *shaper;
        let (key, [least, most], problem) = quantity.limits();
        let is_send =
            !matches!(quantity, Quantity::Send(send) if usize::from(send) >= GroupSpec::MAX_SENDS);
        require(is_send, "sends_by", "must name at most 4 groups, with those of `sends`")?;
        if let Shaper::Curve(_, curve) = shaper {
            check_curve(curve, key)?;
        }
        require(!matches!(shaper, Shaper::Glide(.., over_s) if !is_time(*over_s)), "glide", TIME)?;
        let [low, high] = extremes(shaper);
        require(low <= high, key, "must be [lowest, highest]")?;
        require(least <= low && high <= most, key, problem)?;
    }
    for gate in &node.gates {
        const CHANCE: &str = "must be from 0 to 1";
        match gate {
            Gate::Chance(chance) => require((0.0..=1.0).contains(chance), "chance", CHANCE)?,
            Gate::ChanceBy(curve) => check_curve(curve, "chance_by")?,
            Gate::Counter { every, .. } => require(*every > 0, "counter", "needs `every` from 1")?,
        }
    }
    require(is_time(node.delay_s), "delay", TIME)?;
    require(node.length_s.is_none_or(is_time), "length", TIME)?;
    require(is_time([node.overlap_s; 2]), "overlap", TIME)?;
    let envelope = node.envelope.unwrap_or_default();
    let times_s = [envelope.attack_s, envelope.decay_s, envelope.release_s];
    let is_shaped =
        times_s.iter().all(|&it| is_time([it; 2])) && (-120.0..=0.0).contains(&envelope.sustain_db);
    require(
        is_shaped,
        "envelope",
        "needs times from 0 to 86,400 s, and a sustain from -120 to 0 dB",
    )?;
    let is_near =
        node.around_m.is_none_or(|[low, high]| 0.0 <= low && low <= high && high <= 10_000.0);
    require(is_near, "around", "must be from 0 to 10,000 m, lowest first")?;
    require(node.ahead_m.abs() <= 10_000.0, "ahead", "must be within 10,000 m")
}

/// The least and the most that a shaper gives.
fn extremes(shaper: &Shaper) -> [f32; 2] {
    match shaper {
        Shaper::Fixed(_, interval) | Shaper::Glide(_, interval, _) => *interval,
        Shaper::Curve(_, curve) => {
            let values = curve.points.iter().map(|&[_, value]| value);
            [values.clone().fold(f32::MAX, f32::min), values.fold(f32::MIN, f32::max)]
        }
    }
}

fn bound(node: &Node, below: &[Bounds], takes: &[Take]) -> Result<Bounds, Fault> {
    let parts: Vec<Bounds> = node.parts().iter().map(|&part| below[usize::from(part)]).collect();
    let outro = node.outro.map(|outro| below[usize::from(outro)]);
    let mut own = bound_form(&node.form, &parts, takes)?;
    if let Some(outro) = outro {
        require(outro.longest_s <= 60.0, "outro", "must end within a minute")?;
        own.voices = own.voices.max(outro.voices);
    }
    let all = || parts.iter().chain(&outro);
    own.depth = 1 + all().map(|part| part.depth).max().unwrap_or(0);
    own.moving = usize::from(node.moves()) + all().map(|part| part.moving).max().unwrap_or(0);
    own.is_directional = node.ahead_m != 0.0 || all().any(|part| part.is_directional);
    own.has_outro = outro.is_some() || all().any(|part| part.has_outro);

    for shaper in &node.shapers {
        let [low, high] = extremes(shaper).map(f64::from);
        match shaper {
            Shaper::Fixed(Quantity::Pitch, _) => {
                own.pitch = [own.pitch[0] * low, own.pitch[1] * high];
                own.span_s = [own.span_s[0] / high, own.span_s[1] / low];
                own.longest_s /= low;
            }
            Shaper::Curve(Quantity::Pitch, _) | Shaper::Glide(Quantity::Pitch, ..) => {
                own.longest_s /= low.min(1.0);
            }
            _ => {}
        }
    }
    if let Some(length_s) = node.length_s {
        (own.span_s, own.longest_s) = (length_s, length_s[1]);
    }
    own.span_s = [0, 1].map(|end| node.delay_s[end] + (own.span_s[end] - node.overlap_s).max(0.0));
    own.longest_s += node.delay_s[1];

    let is_pitched = own.pitch[0] >= 0.0625 && own.pitch[1] <= 16.0;
    require(is_pitched, "pitch", "must stay from 0.0625 to 16, with the pitches beneath it")?;
    require(own.depth <= MAX_DEPTH, "graph", "is too deep: the limit is 32 nodes")?;
    require(own.voices <= MAX_VOICES, "graph", "could play over 64 sounds at once")?;
    require(
        own.work <= MAX_WORK,
        "graph",
        "has too many repeats within repeats: give one `every`",
    )?;
    let problem = "has over 8 nodes with curves, glides or decays, one within another";
    require(own.moving <= MAX_MOVING, "graph", problem)?;
    Ok(own)
}

fn bound_form(form: &Form, parts: &[Bounds], takes: &[Take]) -> Result<Bounds, Fault> {
    let most = |of: fn(&Bounds) -> f64| parts.iter().map(of).fold(0.0, f64::max);
    let least = |of: fn(&Bounds) -> f64| parts.iter().map(of).fold(f64::INFINITY, f64::min);
    let sum = |of: fn(&Bounds) -> f64| parts.iter().map(of).sum::<f64>();
    // As it is for a choice of one part.
    let mut own = Bounds {
        span_s: [least(|it| it.span_s[0]), most(|it| it.span_s[1])],
        longest_s: most(|it| it.longest_s),
        period: parts.iter().fold(1, |period, part| lcm(period, part.period)),
        is_directional: false,
        has_outro: false,
        pitch: [least(|it| it.pitch[0]).min(1.0), most(|it| it.pitch[1]).max(1.0)],
        voices: most(|it| it.voices).max(1.0),
        work: 1.0 + most(|it| it.work),
        depth: 0,
        moving: 0,
    };
    let mut last_for = |seconds: f64| (own.span_s, own.longest_s) = ([seconds; 2], seconds);
    match *form {
        Form::Silence => last_for(0.0),
        Form::Take { index, looped: false } => last_for(takes[usize::from(index)].duration_s),
        Form::Take { .. } | Form::Synth(..) => last_for(f64::INFINITY),
        Form::Switch { change: Some(_), .. } => {
            last_for(f64::INFINITY);
            own.voices *= 2.0;
        }
        Form::Random { .. } | Form::Language(_) | Form::Switch { .. } => {}
        Form::Cycle(_) => own.period = lcm(own.period, parts.len() as u64),
        Form::Layers(_) => {
            own.span_s[0] = most(|it| it.span_s[0]);
            (own.voices, own.work) = (sum(|it| it.voices), 1.0 + sum(|it| it.work));
        }
        Form::Sequence(_) => {
            let ends = parts.iter().rev().skip(1).all(|part| part.span_s[1].is_finite());
            require(ends, "sequence", "has a part that never ends, before its last")?;
            let mut start_s = [0.0; 2];
            // When each part so far is surely over, were they all as short as can be.
            let mut sounding: Vec<(f64, f64)> = Vec::new();
            for part in parts {
                own.longest_s = own.longest_s.max(start_s[1] + part.longest_s);
                sounding.retain(|&(until_s, _)| until_s > start_s[0] + 1e-9);
                sounding.push((start_s[0] + part.span_s[0] + part.tail_s(), part.voices));
                own.voices = own.voices.max(sounding.iter().map(|&(_, voices)| voices).sum());
                start_s = [0, 1].map(|end| start_s[end] + part.span_s[end]);
            }
            (own.span_s, own.work) = (start_s, 1.0 + sum(|it| it.work));
        }
        Form::Repeat { times, every_s, .. } => {
            let (part, count) = (parts[0], times.map_or(f64::INFINITY, f64::from));
            require(part.longest_s.is_finite(), "repeat", "needs something that ends")?;
            let guess_s =
                takes.iter().any(|take| take.is_unmeasured).then_some(part.longest_s + 1.0);
            let turn_s = every_s.or(guess_s).map_or(part.span_s, |every_s| [every_s; 2]);
            require(
                turn_s[0] >= MIN_TURN_S,
                "repeat",
                "could come round in under 0.01 s: add `every`",
            )?;
            let overlap_s =
                if every_s.is_some() { part.longest_s - turn_s[0] } else { part.tail_s() };
            own.voices *= (1.0 + (overlap_s / turn_s[0] - 1e-9).ceil().max(0.0)).min(count);
            own.longest_s = (count - 1.0) * turn_s[1] + part.longest_s;
            own.span_s = turn_s.map(|turn_s| count * turn_s);
            if turn_s[0] != turn_s[1] {
                own.work *= times.map_or(part.turns(), u64::from) as f64;
            }
            own.period = 1;
        }
    }
    Ok(own)
}

impl Bounds {
    /// After how many turns the choices of a repeat of it come round. Shuffles go by eights.
    pub fn turns(&self) -> u64 {
        MIN_PERIOD.next_multiple_of(lcm(self.period, 8))
    }

    /// About how long it can sound on after what follows it has started.
    fn tail_s(&self) -> f64 {
        if self.longest_s.is_finite() { (self.longest_s - self.span_s[1]).max(0.0) } else { 0.0 }
    }
}

/// Capped, since a period that long is refused as too much work.
fn lcm(a: u64, b: u64) -> u64 {
    let (mut divisor, mut rest) = (a, b);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (a / divisor * b).min(1 << 20)
}
