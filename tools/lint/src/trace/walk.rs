//! One run through a game's code: its state and its plays.

use rustc_hash::FxHashMap;

use super::engine::Engine;
use super::machines::{Counts, Machines};
use super::play::{Cause, Doubt, Placement, Play, Sound, Step, Turn, TurnKind};
use super::survey::{Notes, Survey};
use super::value::{Arguments, Datum, Locals, Value};
use crate::Name;
use crate::code::Stmt;
use crate::files::{FileId, Place};
use crate::program::{MethodId, Program, TypeId};
use crate::words::{self, Vocabulary};

/// The most expressions that are worked out in one walk, which leaves calls to later ones long
/// before this.
const MAX_EFFORT: u32 = 1_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Notes what one function does, on every branch, and follows no calls.
    Survey,
    /// Follows calls, and records plays.
    Trace,
    /// Works out a value, and nothing else.
    Peek,
}

#[derive(Clone, Copy, Default)]
pub(super) struct State {
    pub counts: Counts,
    pub doubt: Option<Doubt>,
    /// How many calls on the way here were matched by name alone.
    pub guesses: u8,
}

/// A place to begin a walk.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub method: MethodId,
    pub cause: Cause,
    pub state: State,
}

pub(super) struct Frame<'a> {
    pub step: Step,
    /// The function, or the one that a lambda is written in.
    pub method: Option<MethodId>,
    pub body: &'a [Stmt],
    pub this: Value<'a>,
    pub locals: Locals<'a>,
    /// How many branches enclose the present statement.
    pub nesting: u32,
    /// How many turns had been taken when it began.
    pub turns: usize,
    pub result: Option<Value<'a>>,
    /// The first argument that is a string or an enumerator.
    pub constant: Datum<'a>,
    pub takes_arguments: bool,
}

pub struct Walk<'a, 'w> {
    pub program: &'a Program<'a>,
    pub(super) engine: &'w dyn Engine<'a>,
    pub(super) survey: &'w Survey<'a>,
    pub(super) mode: Mode,
    pub(super) state: State,
    pub(super) frames: Vec<Frame<'a>>,
    pub(super) turns: Vec<Turn>,
    /// Properties that were set on the way here: the object's label, the property and its value.
    pub(super) memory: Vec<(Name, Name, Value<'a>)>,
    /// Replicated fields that were set on the way here, and by whom.
    pub(super) predicted: Vec<(Name, Machines)>,
    /// How often each call has been met, by its hash, so that no path is walked twice.
    pub(super) visits: FxHashMap<u64, u32>,
    /// What is left to walks of their own.
    pub(super) later: Vec<Start>,
    pub(super) notes: Notes<'a>,
    pub(super) effort: u32,
    /// How many calls that are followed only for their result are under way.
    pub(super) peeks: usize,
    pub(super) event: (u32, u32),
    pub(super) fields: FxHashMap<(TypeId, Name, u64), Value<'a>>,
    /// Whether a name has a word of a vocabulary.
    spellings: FxHashMap<(Name, *const u8), bool>,
    serial: u32,
    plays: Vec<Play>,
}

impl<'a, 'w> Walk<'a, 'w> {
    pub(super) fn new(
        program: &'a Program<'a>,
        engine: &'w dyn Engine<'a>,
        survey: &'w Survey<'a>,
    ) -> Self {
        Self {
            program,
            engine,
            survey,
            mode: Mode::Peek,
            state: State::default(),
            frames: Vec::new(),
            turns: Vec::new(),
            memory: Vec::new(),
            predicted: Vec::new(),
            visits: FxHashMap::default(),
            later: Vec::new(),
            notes: Notes::default(),
            effort: 0,
            peeks: 0,
            event: (0, 0),
            fields: FxHashMap::default(),
            spellings: FxHashMap::default(),
            serial: 0,
            plays: Vec::new(),
        }
    }

    pub(super) fn survey(&mut self, method: MethodId) -> Notes<'a> {
        let route = self.engine.route(method, &Arguments::default());
        let entry = self.engine.entry(method).map(|entry| entry.machines);
        let callers = self.survey.called.get(&method).copied().flatten();
        let machines = entry.or(route.map(|route| route.receivers)).or(callers);
        let counts = Counts::once(machines.unwrap_or(Machines::ALL) & self.engine.presence(method));
        let cause = if machines.is_some() { Cause::Message } else { Cause::Unknown };
        let state =
            State { counts, doubt: cause.doubt(self.program[method].definition.place), guesses: 0 };
        self.start(Mode::Survey, Start { method, cause, state });
        std::mem::take(&mut self.notes)
    }

    /// `number` tells this walk's events from those of any other.
    pub(super) fn follow(&mut self, number: u32, start: Start) -> (Vec<Play>, Vec<Start>) {
        self.event = (number, 0);
        // What a thread happened to walk before must not change a result.
        self.fields.clear();
        self.start(Mode::Trace, start);
        (std::mem::take(&mut self.plays), std::mem::take(&mut self.later))
    }

    fn start(&mut self, mode: Mode, Start { method: id, cause, state }: Start) {
        let method = &self.program[id];
        let place = method.definition.place;
        (self.mode, self.state, self.effort) = (mode, state, 0);
        self.memory.clear();
        self.predicted.clear();
        self.visits.clear();
        let this = self.instance(method.owner);
        self.enter(id, this, &Arguments::default(), Some(cause));
        if self.is_spent() {
            let reason = format!("`{}` has too many paths to follow them all", method.name);
            self.program.files.mark_unread(place.file, reason);
        }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.effort > MAX_EFFORT
    }

    pub(super) fn is_named(&mut self, name: Name, vocabulary: Vocabulary) -> bool {
        *self
            .spellings
            .entry((name, vocabulary.0.as_ptr()))
            .or_insert_with(|| vocabulary.is_in(&name))
    }

    pub(super) fn next_serial(&mut self) -> u32 {
        self.serial = self.serial.wrapping_add(1);
        self.serial
    }

    /// The object whose code is running.
    pub fn this(&self) -> Value<'a> {
        self.frames.last().map(|frame| frame.this.clone()).unwrap_or_default()
    }

    /// The class whose code is running.
    pub fn class(&self) -> Option<TypeId> {
        self.frames.last()?.step.class
    }

    pub(super) fn file(&self) -> FileId {
        self.frames.last().map_or(FileId(0), |frame| frame.step.place.file)
    }

    pub fn machines(&self) -> Machines {
        self.state.counts.machines()
    }

    /// Does something that may run on fewer machines than have been counted.
    pub fn doubting<T>(&mut self, doubt: Option<Doubt>, act: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.state;
        self.state.doubt = doubt.or(before.doubt);
        let result = act(self);
        self.state = before;
        result
    }

    /// Does something on only some of the machines, because of a gate.
    pub fn only_on(&mut self, gate: Name, machines: Machines, act: impl FnOnce(&mut Self)) {
        let (before, branch) = (self.state, self.next_serial());
        self.state.counts = before.counts.only(machines);
        let length = self.turns.len();
        if self.state.counts != before.counts {
            self.turns.push(Turn { branch, arm: 0, kind: TurnKind::Gate(gate, machines) });
        }
        act(self);
        self.turns.truncate(length);
        self.state = before;
    }

    /// Does something for each of several cases, of which only one happens.
    pub fn one_of<T>(
        &mut self,
        cases: impl IntoIterator<Item = T>,
        mut act: impl FnMut(&mut Self, T),
    ) {
        let branch = self.next_serial();
        for (case, arm) in cases.into_iter().zip(0..u16::MAX) {
            self.turns.push(Turn { branch, arm, kind: TurnKind::Check });
            act(self, case);
            self.turns.pop();
        }
    }

    /// The [`Value::depth`] of what the running function chooses.
    pub fn depth(&self) -> u16 {
        self.frames.len().saturating_sub(1) as u16
    }

    /// Notes that the running function may lead to a sound, depending on its arguments.
    pub fn may_play(&mut self) {
        self.notes.may_play |= self.mode == Mode::Survey;
    }

    /// Records that the running code plays a sound.
    pub fn play(&mut self, sound: Sound, place: Place) {
        // Middleware stops a sound by posting an event too.
        if sound.placement == Placement::Unknown
            && sound.label.is_some_and(|label| self.is_named(label, words::CONTROL))
        {
            return;
        }
        if self.mode == Mode::Survey {
            self.notes.plays.push((place, sound.label));
        }
        if self.mode != Mode::Trace || self.machines().is_empty() {
            return;
        }
        self.move_to(place);
        let last = self.frames.len() - 1;
        let begun = self
            .frames
            .iter()
            .rposition(|frame| frame.step.cause.is_some_and(|cause| cause != Cause::Message));
        let first = begun.unwrap_or(0);
        let mut chooser = usize::from(sound.depth).clamp(first, last);
        while chooser > first && self.is_wrapper(&self.frames[chooser]) {
            chooser -= 1;
        }
        // A wrapper that looks its sound up by name leaves no better trace of it than that name.
        let given = self.frames.get(chooser + 1).map_or(&[][..], |frame| frame.constant.words());
        let mut labels: Vec<_> = given.iter().filter_map(Datum::sound_name).map(Some).collect();
        if labels.is_empty() {
            // A field that is only called `source` says less than its clip does.
            let is_vague = sound.label.is_none_or(|label| words::GENERIC.covers(&label));
            let clip = sound.assets.first().filter(|_| is_vague && sound.assets.len() == 1);
            let clip = clip.map(|&clip| self.program.stem(self.program.scenes.file(clip)).into());
            labels.push(clip.or(sound.label));
        }
        self.plays.extend(labels.into_iter().map(|label| Play {
            sound: Sound { label, ..sound.clone() },
            steps: self.frames[first..].iter().map(|frame| frame.step).collect(),
            chooser: chooser - first,
            counts: self.state.counts,
            doubt: self.state.doubt,
            turns: self.turns.clone(),
            event: self.event,
        }));
    }

    /// Whether a function only plays sounds for others.
    fn is_wrapper(&self, frame: &Frame<'a>) -> bool {
        let Step { class, function, .. } = frame.step;
        class.is_some_and(|class| words::AUDIO.is_in(&self.program[class].name))
            || frame.takes_arguments && !function.is_empty() && words::WRAPPER.covers(&function)
    }

    /// How many tests of the game's state lie between here and the last message or entry. One that
    /// each machine answers for itself counts as many.
    pub(super) fn open_turns(&self) -> usize {
        let begun = self.frames.iter().rfind(|frame| frame.step.cause.is_some());
        let turns = self.turns.iter().skip(begun.map_or(0, |frame| frame.turns));
        let is_message = begun.is_some_and(|frame| frame.step.cause == Some(Cause::Message));
        let weight = |turn: &Turn| match turn.kind {
            // Those who handle one message have seen the same ones before it.
            TurnKind::Flag if is_message => 1,
            TurnKind::Open => 1,
            TurnKind::Flag | TurnKind::Latch => usize::from(u8::MAX),
            _ => 0,
        };
        turns.map(weight).sum()
    }

    pub(super) fn move_to(&mut self, place: Place) {
        if let Some(frame) = self.frames.last_mut() {
            frame.step.place = place;
        }
    }
}
