//! Walks a graph for the notes of one stretch of one play. It allocates nothing.

use std::cell::Cell;
use std::f64::consts::TAU;
use std::ops::Range;

use glam::Vec3;

use super::choice::{Dice, Question};
use super::note::{Cut, Moving, Note, Tone};
use super::{Form, Gate, Graph, InputId, Node, NodeId, Quantity, Shaper, Synth, Transition};
use crate::CueId;
use crate::bank::Cue;
use crate::ledger::Seed;
use crate::signal::{Input, Readings, Sense};

/// A walk gives up after this many nodes. No graph that compiles needs as many for a few seconds.
const FUEL: u32 = 1 << 20;
/// Noise starts anywhere within this long, so that two notes of it are not one.
const NOISE_PHASE_S: f64 = 60.0;

/// One play of a graph.
pub struct Score<'a> {
    cue: &'a Cue,
    graph: &'a Graph,
    as_owner: bool,
    seed: Seed,
    readings: &'a Readings,
    language: &'a str,
    fuel: Cell<u32>,
}

/// What a node's choices follow from.
#[derive(Clone, Copy)]
struct Turn {
    dice: Dice,
    /// The same for every play or turn of a run, which a shuffle needs.
    run: Dice,
    /// Its place in that run, and after how many the run comes round.
    place: (u64, u64),
    /// Which play or turn it is, from 1.
    count: u64,
    /// How much faster than the play its time runs.
    speed: f64,
}

/// What is wanted of a walk.
struct Walk<'w> {
    stretch: Range<f64>,
    /// Set to find the outros of a stop at the stretch's start, in place of its notes.
    is_stop: bool,
    each: &'w mut dyn FnMut(&Note),
}

impl<'a> Score<'a> {
    /// `None` if the cue has no graph for this listener.
    pub fn new(
        cue: &'a Cue,
        (seed, as_owner): (Seed, bool),
        readings: &'a Readings,
        language: &'a str,
    ) -> Option<Self> {
        let graph = cue.graph_for(as_owner)?;
        Some(Self { cue, graph, as_owner, seed, readings, language, fuel: Cell::new(0) })
    }

    /// Gives each note that is heard within a stretch.
    pub fn notes(&self, stretch: Range<f64>, each: &mut dyn FnMut(&Note)) {
        self.walk(Walk { stretch, is_stop: false, each });
    }

    /// Gives each note of the outros that a stop at a point sets off.
    pub fn outro(&self, stop_s: f64, each: &mut dyn FnMut(&Note)) {
        self.walk(Walk { stretch: stop_s..stop_s.next_up(), is_stop: true, each });
    }

    /// When its last note ends, as if no curve bent it.
    pub fn length_s(&self) -> f64 {
        if self.cue.looped {
            return f64::INFINITY;
        }
        let mut length_s: f64 = 0.0;
        self.notes(0.0..f64::INFINITY, &mut |note| length_s = length_s.max(note.until_s()));
        length_s
    }

    fn walk(&self, mut walk: Walk<'_>) {
        self.fuel.set(FUEL);
        let sensed = |sense| {
            let input = self.cue.inputs.iter().find(|input| input.sense == Some(sense));
            input.map_or(0, |input| u64::from(self.readings.latest(input)))
        };
        let run = Dice(CueId::of(&self.cue.name).0);
        let dice = run.fork(self.seed.value().into());
        let pitch = dice.between(Question::Choice, self.cue.pitch);
        let turn = Turn {
            dice: dice.fork(0),
            run,
            place: (sensed(Sense::Ordinal), Sense::ORDINALS.into()),
            count: sensed(Sense::Count).max(1),
            speed: pitch,
        };
        let note = Note {
            id: 0,
            leaf: 0,
            start_s: 0.0,
            from_s: 0.0,
            end_s: f64::INFINITY,
            rise_s: [0.0; 2],
            cut: None,
            release_s: 0.0,
            rings_out: false,
            tone: Tone { pitch: pitch as f32, ..Tone::PLAIN },
            offset: None,
            ahead_m: 0.0,
            text: None,
            moving: Default::default(),
            moving_count: 0,
        };
        self.visit((self.graph.nodes.len() - 1) as NodeId, turn, &note, &mut walk);
    }

    /// `above` is the note so far. Its `start_s` is when this node starts, and its `end_s` the time
    /// from which nothing more may.
    fn visit(&self, id: NodeId, turn: Turn, above: &Note, walk: &mut Walk<'_>) {
        let bounds = &self.graph.bounds[usize::from(id)];
        let is_over =
            above.start_s + bounds.longest_s / turn.speed <= walk.stretch.start.max(above.from_s);
        let is_to_come = above.start_s >= walk.stretch.end.min(above.end_s);
        // A cue that loops is playing until it is stopped, even if its graph has run out.
        let is_last =
            walk.is_stop && self.cue.looped && usize::from(id) == self.graph.nodes.len() - 1;
        if is_over && !is_last || is_to_come || walk.is_stop && !bounds.has_outro || !self.spend() {
            return;
        }
        let node = &self.graph.nodes[usize::from(id)];
        let (inner, mut note) = (enter(node, turn), *above);
        note.start_s += turn.dice.between(Question::Delay, node.delay_s) / turn.speed;
        if !node
            .gates
            .iter()
            .enumerate()
            .all(|(index, it)| self.passes(it, index, turn, note.start_s))
        {
            return;
        }
        self.shape(id, [turn, inner], &mut note);
        if let Some(outro) = node.outro.filter(|_| walk.is_stop) {
            let stop_s = walk.stretch.start;
            let ends_at_s = above.start_s + self.span_s(id, turn) + node.overlap_s / turn.speed;
            let is_playing =
                note.start_s.max(note.from_s) <= stop_s && stop_s < ends_at_s.min(note.end_s);
            if is_playing || is_last {
                let last = Note {
                    start_s: stop_s,
                    end_s: f64::INFINITY,
                    cut: None,
                    rise_s: [0.0; 2],
                    ..note
                };
                let mut walk =
                    Walk { stretch: stop_s..f64::INFINITY, is_stop: false, each: walk.each };
                self.visit(outro, inner.part(u64::MAX), &last.part(u64::MAX), &mut walk);
            }
        }
        self.play(id, inner, note, walk);
    }

    /// Adds what a node does to all beneath it. The turns are those outside and inside it.
    fn shape(&self, id: NodeId, [outer, inner]: [Turn; 2], note: &mut Note) {
        let (node, dice) = (&self.graph.nodes[usize::from(id)], outer.dice);
        for (index, shaper) in node.shapers.iter().enumerate() {
            if let Shaper::Fixed(quantity, interval) = *shaper {
                note.tone.apply(quantity, dice.between(Question::Shaper(index), interval) as f32);
            }
        }
        if node.moves() {
            note.moving[note.moving_count] = Moving { node: id, start_s: note.start_s, dice };
            note.moving_count += 1;
        }
        let envelope = node.envelope.unwrap_or_default();
        if envelope.attack_s > 0.0 {
            note.rise(note.start_s, envelope.attack_s);
        }
        note.release_s = note.release_s.max(envelope.release_s);
        let length_s = match node.length_s {
            Some(length_s) => dice.between(Question::Length, length_s) / outer.speed,
            None if envelope.release_s > 0.0 => self.form_span_s(id, inner),
            None => f64::INFINITY,
        };
        if length_s.is_finite() {
            let (end_s, fade_s) = (note.start_s + length_s, envelope.release_s.min(length_s));
            note.end_by(end_s, Cut { at_s: end_s - fade_s, fade_s, is_firm: true });
        }
        if let Some(around_m) = node.around_m {
            let (sine, cosine) = (TAU * dice.roll(Question::Bearing)).sin_cos();
            let away = Vec3::new(sine as f32, 0.0, cosine as f32);
            let away = away * dice.between(Question::Distance, around_m) as f32;
            note.offset = Some(note.offset.unwrap_or_default() + away);
        }
        note.ahead_m += node.ahead_m;
        note.rings_out |= node.rings_out;
        if !node.text.0.is_empty() {
            note.text = Some((id, note.id));
        }
    }

    fn play(&self, id: NodeId, turn: Turn, mut note: Note, walk: &mut Walk<'_>) {
        match self.graph.nodes[usize::from(id)].form {
            Form::Silence => {}
            Form::Take { .. } | Form::Synth(..) => self.sound(id, turn, note, walk),
            Form::Layers(ref parts) => {
                for (index, &part) in (0..).zip(parts) {
                    self.visit(part, turn.part(index), &note.part(index), walk);
                }
            }
            Form::Sequence(ref parts) => {
                for (index, &part) in (0..).zip(parts) {
                    self.visit(part, turn.part(index), &note.part(index), walk);
                    note.start_s += self.span_s(part, turn.part(index));
                }
            }
            Form::Switch { input, ref cases, change: Some(change) } => {
                self.follow((input, cases), change, turn, &note, walk);
            }
            Form::Repeat { node, times, every_s } => {
                self.repeat((node, times, every_s), turn, note, walk)
            }
            _ => {
                let part = self.choose(id, turn);
                self.visit(part, turn.part(0), &note.part(part.into()), walk);
            }
        }
    }

    fn sound(&self, id: NodeId, turn: Turn, mut note: Note, walk: &mut Walk<'_>) {
        let last_start_s = note.end_s;
        (note.leaf, note.from_s) = (id, note.from_s.max(note.start_s));
        note.end_s = note.start_s + self.form_span_s(id, turn);
        note.rings_out &= note.end_s.is_finite();
        note.cut.take_if(|cut| cut.at_s >= note.end_s || note.rings_out && !cut.is_firm);
        // One that starts within a fade joins it where it stands.
        if let Some(cut) = note.cut.as_mut().filter(|cut| cut.at_s < note.from_s) {
            let left_s = cut.end_s() - note.from_s;
            note.tone.gain *= (left_s / cut.fade_s).max(0.0) as f32;
            (cut.at_s, cut.fade_s) = (note.from_s, left_s);
        }
        if matches!(self.graph.nodes[usize::from(id)].form, Form::Synth(it, _) if !matches!(it, Synth::Oscillator(..)))
        {
            note.start_s -= NOISE_PHASE_S * turn.dice.roll(Question::Phase);
        }
        let is_heard = note.from_s < walk.stretch.end.min(last_start_s)
            && note.until_s() > walk.stretch.start.max(note.from_s);
        if is_heard && !walk.is_stop {
            (walk.each)(&note);
        }
    }

    /// Plays each case of a switch for as long as its input chose it.
    fn follow(
        &self,
        (input, cases): (InputId, &[(u16, NodeId)]),
        change: Transition,
        turn: Turn,
        above: &Note,
        walk: &mut Walk<'_>,
    ) {
        let input = self.input(input);
        let mut readings = self.readings.of(input).map(|it| (it.level, it.from_s)).peekable();
        let unread = readings.peek().is_none().then(|| (self.readings.latest(input), 0.0));
        let mut readings = unread.into_iter().chain(readings).peekable();
        while let Some((level, from_s)) = readings.next() {
            let part = case(cases, level);
            // Machines round a time differently, and must agree on this.
            let stamp = crate::wire::ticks(from_s) as u64;
            let (mut note, mut turn) =
                (above.part(part.into()).part(stamp), turn.part(part.into()));
            if from_s > above.start_s {
                note.from_s = note.from_s.max(from_s);
                note.rise(from_s, change.fade_s);
                if change.restarts {
                    (note.start_s, turn) = (from_s, turn.part(stamp));
                }
            }
            if let Some(&(_, until_s)) = readings.peek() {
                note.end_by(until_s, Cut { at_s: until_s, fade_s: change.fade_s, is_firm: false });
            }
            self.visit(part, turn, &note, walk);
        }
    }

    fn repeat(
        &self,
        (part, times, every_s): (NodeId, Option<u32>, Option<f64>),
        turn: Turn,
        mut note: Note,
        walk: &mut Walk<'_>,
    ) {
        let bounds = &self.graph.bounds[usize::from(part)];
        let steady_s = self.steady_s(part, every_s, turn);
        let period = self.period(part, times, every_s);
        let span_s =
            |index| steady_s.unwrap_or_else(|| self.span_s(part, turn.again(index, period)));
        // Skip the turns, or else the whole periods, that are surely over.
        let over_s =
            walk.stretch.start.max(note.from_s) - bounds.longest_s / turn.speed - note.start_s;
        let (stride, stride_s) = match (steady_s, times) {
            (Some(steady_s), _) => (1, steady_s),
            (None, None) => (period, (0..period).map(span_s).sum()),
            (None, Some(_)) => (period, f64::INFINITY),
        };
        let (start_s, mut index) = (note.start_s, (over_s / stride_s).max(0.0) as u64 * stride);
        while times.is_none_or(|times| index < times.into()) && self.spend() {
            // Worked out afresh, so that a turn starts at the same time in every walk.
            if index % stride == 0 && index > 0 {
                note.start_s = start_s + (index / stride) as f64 * stride_s;
            }
            if note.start_s >= walk.stretch.end.min(note.end_s) {
                break;
            }
            self.visit(part, turn.again(index, period), &note.part(index), walk);
            (note.start_s, index) = (note.start_s + span_s(index), index + 1);
        }
    }

    /// The length of every turn of a repeat, if they are all alike.
    fn steady_s(&self, part: NodeId, every_s: Option<f64>, turn: Turn) -> Option<f64> {
        let [least_s, most_s] = self.graph.bounds[usize::from(part)].span_s;
        every_s.or((least_s == most_s).then_some(least_s)).map(|it| it / turn.speed)
    }

    /// After how many turns the choices of a repeat come round.
    fn period(&self, part: NodeId, times: Option<u32>, every_s: Option<f64>) -> u64 {
        let bounds = &self.graph.bounds[usize::from(part)];
        let is_steady = every_s.is_some() || bounds.span_s[0] == bounds.span_s[1];
        if is_steady || times.is_some() { 1 << 62 } else { bounds.turns() }
    }

    /// From a node's start to that of what follows it.
    fn span_s(&self, id: NodeId, turn: Turn) -> f64 {
        let [least_s, most_s] = self.graph.bounds[usize::from(id)].span_s;
        if least_s == most_s || !self.spend() {
            return most_s / turn.speed;
        }
        let node = &self.graph.nodes[usize::from(id)];
        let length_s = match node.length_s {
            Some(length_s) => turn.dice.between(Question::Length, length_s) / turn.speed,
            None => self.form_span_s(id, enter(node, turn)),
        };
        let delay_s = turn.dice.between(Question::Delay, node.delay_s) / turn.speed;
        delay_s + (length_s - node.overlap_s / turn.speed).max(0.0)
    }

    fn form_span_s(&self, id: NodeId, turn: Turn) -> f64 {
        let each = |(index, &part): (u64, &NodeId)| self.span_s(part, turn.part(index));
        match self.graph.nodes[usize::from(id)].form {
            Form::Silence => 0.0,
            Form::Take { index, looped: false } => {
                self.cue.takes_for(self.as_owner)[usize::from(index)].duration_s / turn.speed
            }
            Form::Take { .. }
            | Form::Synth(..)
            | Form::Switch { change: Some(_), .. }
            | Form::Repeat { times: None, .. } => f64::INFINITY,
            Form::Layers(ref parts) => (0..).zip(parts).map(each).fold(0.0, f64::max),
            Form::Sequence(ref parts) => (0..).zip(parts).map(each).sum(),
            Form::Repeat { node, times: times @ Some(count), every_s } => {
                let period = self.period(node, times, every_s);
                let each = |index| self.span_s(node, turn.again(index, period));
                let steady_s = self.steady_s(node, every_s, turn).map(|it| it * f64::from(count));
                steady_s.unwrap_or_else(|| (0..count.into()).map(each).sum())
            }
            _ => self.span_s(self.choose(id, turn), turn.part(0)),
        }
    }

    /// The part that a node which plays just one has picked.
    fn choose(&self, id: NodeId, turn: Turn) -> NodeId {
        match self.graph.nodes[usize::from(id)].form {
            Form::Random { ref choices, repeats: true } => {
                choices[turn.dice.pick(choices, [None; 2])].0
            }
            Form::Random { ref choices, .. } => {
                choices[turn.run.shuffle(choices, turn.place.0, turn.place.1)].0
            }
            Form::Cycle(ref parts) => parts[((turn.count - 1) % parts.len() as u64) as usize],
            Form::Switch { input, ref cases, .. } => {
                case(cases, self.readings.latest(self.input(input)))
            }
            Form::Language(ref all) => *all.pick(self.language).expect("it has been checked"),
            _ => unreachable!("every other form plays all of its parts"),
        }
    }

    fn passes(&self, gate: &Gate, index: usize, turn: Turn, at_s: f64) -> bool {
        let chance = match *gate {
            Gate::Chance(chance) => chance,
            Gate::ChanceBy(ref curve) => {
                let input = self.input(curve.input);
                let level = self.readings.at(input, at_s);
                level.map_or(0.0, |level| curve.at(input.spec.value(level)))
            }
            Gate::Counter { after, every, until } => {
                let since = turn.count.saturating_sub(after.into());
                let is_in_time = until == u32::MAX || turn.count <= until.into();
                return since > 0 && since.is_multiple_of(every.into()) && is_in_time;
            }
        };
        turn.dice.roll(Question::Gate(index)) < f64::from(chance)
    }

    fn input(&self, id: InputId) -> &Input {
        &self.cue.inputs[usize::from(id)]
    }

    fn spend(&self) -> bool {
        self.fuel.replace(self.fuel.get().saturating_sub(1)) > 0
    }
}

/// The turn inside a node, whose pitch speeds up all beneath it.
fn enter(node: &Node, mut turn: Turn) -> Turn {
    for (index, shaper) in node.shapers.iter().enumerate() {
        if let Shaper::Fixed(Quantity::Pitch, interval) = *shaper {
            turn.speed *= turn.dice.between(Question::Shaper(index), interval);
        }
    }
    turn
}

fn case(cases: &[(u16, NodeId)], level: u16) -> NodeId {
    cases[cases.partition_point(|&(edge, _)| edge <= level).saturating_sub(1)].1
}

impl Turn {
    fn part(self, index: u64) -> Self {
        Self { dice: self.dice.fork(index), run: self.run.fork(index), ..self }
    }

    /// One turn of a repeat.
    fn again(self, index: u64, period: u64) -> Self {
        let place = (index % period, period);
        Self { dice: self.dice.fork(place.0), run: self.dice, place, count: index + 1, ..self }
    }
}

impl Note {
    fn part(&self, index: u64) -> Self {
        Self { id: Dice(self.id).fork(index).0, ..*self }
    }

    /// Of two rises, the one that ends later is heard.
    fn rise(&mut self, from_s: f64, over_s: f64) {
        if from_s + over_s >= self.rise_s[0] + self.rise_s[1] {
            self.rise_s = [from_s, over_s];
        }
    }

    /// Lets nothing start from a time, and fades what is sounding.
    fn end_by(&mut self, last_start_s: f64, cut: Cut) {
        self.end_s = self.end_s.min(last_start_s);
        // A note that rings out ignores a switch, so it must keep any other cut.
        let is_kept = |old: &Cut| {
            old.end_s() <= cut.end_s() && (old.is_firm || !cut.is_firm || !self.rings_out)
        };
        self.cut = self.cut.filter(is_kept).or(Some(cut));
    }
}
