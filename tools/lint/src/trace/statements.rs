//! Runs statements, and narrows the machines at each test.

use super::latch;
use super::machines::{Counts, Truth};
use super::play::{Doubt, Turn, TurnKind};
use super::value::{Datum, Value};
use super::walk::{Frame, Mode, Walk};
use crate::code::{If, Stmt};
use crate::files::Place;

const WEAK_GATE: &str = "a gate here depends on more than the machine";

impl<'a> Walk<'a, '_> {
    pub(super) fn run(&mut self, body: &'a [Stmt]) {
        for statement in body {
            if self.is_spent() || self.machines().is_empty() && self.mode != Mode::Survey {
                return;
            }
            match statement {
                Stmt::Eval(expression) => self.perform(expression),
                Stmt::Let(variable) => self.declare(variable),
                Stmt::If(branch) => self.branch(branch),
                Stmt::Loop(body) => {
                    let (before, length) = (self.state, self.turns.len());
                    self.nested(|walk| walk.run(body));
                    self.state = before;
                    self.turns.truncate(length);
                }
                Stmt::Break => self.state.counts = Counts::default(),
                Stmt::Return(result) => {
                    let result = result.as_ref().map(|result| self.eval(result));
                    self.give_back(result.unwrap_or_else(|| Datum::Null.into()));
                }
            }
        }
    }

    fn give_back(&mut self, mut value: Value<'a>) {
        value.truth = value.truth.only(self.machines());
        value.is_suspect |= self.state.doubt.is_some() && self.mode == Mode::Peek;
        self.state.counts = Counts::default();
        let gate = self.turns.iter().rev().find_map(|turn| match turn.kind {
            TurnKind::Gate(name, _) if self.mode == Mode::Peek => Some(name),
            _ => None,
        });
        value.gate = value.gate.or(gate);
        if let Some(Frame { result, .. }) = self.frames.last_mut() {
            *result = Some(result.take().map_or_else(|| value.clone(), |old| old.either(&value)));
        }
    }

    pub(super) fn nested<T>(&mut self, act: impl FnOnce(&mut Self) -> T) -> T {
        self.frames.iter_mut().next_back().into_iter().for_each(|frame| frame.nesting += 1);
        let result = act(self);
        self.frames.iter_mut().next_back().into_iter().for_each(|frame| frame.nesting -= 1);
        result
    }

    fn branch(&mut self, branch: &'a If) {
        self.move_to(branch.place);
        let mut test = self.eval(&branch.condition);
        let (before, length, serial) = (self.state, self.turns.len(), self.next_serial());
        let body = self.frames.last().map_or(&[][..], |frame| frame.body);
        test.is_latch |=
            self.mode == Mode::Trace && !test.is_check && latch::is_latch(&branch.condition, body);
        let remembered = self.memory.len();
        let arms = [(true, &branch.then), (false, &branch.otherwise)].map(|(arm, body)| {
            self.state = before;
            self.take_arm(&test, arm, serial, branch.place);
            let entered = self.state.counts;
            self.nested(|walk| walk.run(body));
            (entered, self.state, self.turns.split_off(length))
        });
        match arms {
            [(_, left, _), (_, state, turns)] | [(_, state, turns), (_, left, _)]
                if left.counts.machines().is_empty() =>
            {
                self.state = state;
                self.turns.extend(turns);
            }
            [(entered_a, a, _), (entered_b, b, _)] => {
                self.state.counts = a.counts.max(b.counts);
                // A number that one arm set may not have been set.
                for (.., value) in self.memory.iter_mut().skip(remembered) {
                    if let Datum::Number(_) = value.datum {
                        value.datum = Datum::Unknown;
                    }
                }
                // An arm that turned some machines away may be the only one that is ever taken.
                let turned_away = entered_a.machines() & !a.counts.machines()
                    | entered_b.machines() & !b.counts.machines();
                let doubt = Doubt { place: branch.place, reason: WEAK_GATE };
                self.state.doubt =
                    turned_away.meets(self.machines()).then_some(doubt).or(before.doubt);
            }
        }
    }

    /// Goes one way at a test.
    pub(super) fn take_arm(&mut self, test: &Value<'a>, arm: bool, branch: u32, place: Place) {
        let Truth { holds: machines, fails } = if arm { test.truth } else { !test.truth };
        let before = self.machines();
        self.state.counts = self.state.counts.only(machines);
        if test.is_latch || test.is_flag {
            self.state.counts = Counts::once(self.machines());
        }
        let is_narrowed = self.machines() != before;
        // Some machines must come this way and others may, so it is no proof that all do.
        let is_lopsided = (before & fails) != before && self.machines().meets(fails);
        let reason = if test.is_suspect {
            Some("a test here may tell players apart")
        } else {
            (test.gate.is_some() && is_lopsided).then_some(WEAK_GATE)
        };
        self.state.doubt = reason.map(|reason| Doubt { place, reason }).or(self.state.doubt);
        let kind = match test.gate {
            Some(name) if is_narrowed => TurnKind::Gate(name, machines),
            _ if test.is_latch => TurnKind::Latch,
            _ if test.is_check || test.truth.is_settled() => TurnKind::Check,
            _ if test.is_flag => TurnKind::Flag,
            _ => TurnKind::Open,
        };
        self.turns.push(Turn { branch, arm: arm.into(), kind });
    }
}
