//! Enters a function: its frame, its parameters and its result.

use super::machines::{Counts, Machines, Truth};
use super::play::{Cause, Role, Step};
use super::value::{Arguments, Callable, Datum, Locals, Value};
use super::walk::{Frame, Mode, State, Walk};
use crate::Name;
use crate::code::{Expr, Function, Stmt};
use crate::files::Place;
use crate::program::{MethodId, TypeId};

/// The deepest chain of calls in one walk. Only wrappers of wrappers get near it.
const MAX_FRAMES: usize = 64;

impl<'a> Walk<'a, '_> {
    /// Runs a function's body, and gives its result.
    pub(super) fn enter(
        &mut self,
        id: MethodId,
        this: Value<'a>,
        arguments: &Arguments<'a>,
        cause: Option<Cause>,
    ) -> Value<'a> {
        let method = &self.program[id];
        let place = method.definition.place;
        // A function may run again once a message has carried it elsewhere, as when a client asks
        // the server to call it.
        let mut earlier = (0..self.frames.len())
            .filter(|&index| std::ptr::eq(self.frames[index].body, method.body()));
        if let Some(first) = earlier.next() {
            let mut causes =
                self.frames[first + 1..].iter().map(|frame| frame.step.cause).chain([cause]);
            if earlier.next().is_some() || !causes.any(|cause| cause == Some(Cause::Message)) {
                return Value::default();
            }
        }
        let mut frame = self.frame(method.owner, method.name, place, this);
        (frame.method, frame.body, frame.step.cause) = (Some(id), method.body(), cause);
        self.run_frame(frame, [method.definition, method.declaration], arguments)
    }

    pub(super) fn enter_lambda(
        &mut self,
        lambda: &Callable<'a>,
        arguments: &Arguments<'a>,
        cause: Option<Cause>,
    ) {
        let Callable::Lambda { function, home, this, locals } = lambda else { return };
        let method = &self.program[*home];
        let mut frame = self.frame(method.owner, method.name, function.place, this.clone());
        (frame.method, frame.locals, frame.step.cause) = (Some(*home), locals.clone(), cause);
        frame.body = function.body.as_deref().unwrap_or_default();
        frame.locals.iter_mut().for_each(|(_, value)| value.depth = u16::MAX);
        if !self.frames.iter().any(|running| std::ptr::eq(running.body, frame.body)) {
            self.run_frame(frame, [function; 2], arguments);
        }
    }

    fn frame(&self, class: TypeId, function: Name, place: Place, this: Value<'a>) -> Frame<'a> {
        let role = if self.mode == Mode::Trace { self.engine.role(class) } else { Role::Match };
        let body: &[Stmt] = &[];
        Frame {
            step: Step {
                place,
                class: Some(class),
                role,
                function,
                cause: None,
                counts: self.state.counts,
            },
            method: None,
            body,
            this,
            locals: Locals::new(),
            nesting: 0,
            turns: self.turns.len(),
            result: None,
            constant: Datum::Unknown,
            takes_arguments: false,
        }
    }

    fn run_frame(
        &mut self,
        mut frame: Frame<'a>,
        [definition, declaration]: [&'a Function; 2],
        arguments: &Arguments<'a>,
    ) -> Value<'a> {
        if self.frames.len() >= MAX_FRAMES {
            let reason = format!("`{}` is over {MAX_FRAMES} calls deep", frame.step.function);
            self.program.files.mark_unread(frame.step.place.file, reason);
            return Value::default();
        }
        let (before, turns, body) = (self.state, self.turns.len(), frame.body);
        let is_called = !self.frames.is_empty();
        let constant = arguments.values().find(|given| !given.datum.words().is_empty());
        frame.constant = constant.map(|given| given.datum.clone()).unwrap_or_default();
        frame.takes_arguments = !definition.parameters.is_empty();
        self.frames.push(frame);
        for (index, parameter) in definition.parameters.iter().enumerate() {
            let declared = declaration.parameters.get(index).unwrap_or(parameter);
            let given = arguments.get(index, &declared.name).cloned();
            let default = declared.value.as_ref().filter(|_| is_called);
            let value = given.or_else(|| default.map(|default| self.eval(default)));
            let is_unknown = value
                .as_ref()
                .is_none_or(|value| value.truth == Truth::UNKNOWN && value.label.is_none());
            let mut value = self.typed(value.unwrap_or_default(), parameter);
            value.is_suspect |= is_unknown && self.sounds_suspect(parameter.name, value.is_check);
            value.holder = value.holder.filter(|_| !value.is_callable());
            self.frames.iter_mut().next_back().into_iter().for_each(|frame| {
                frame.locals.push((parameter.name, value.clone()));
            });
        }
        self.run(body);
        self.state = before;
        self.turns.truncate(turns);
        self.frames.pop().and_then(|frame| frame.result).unwrap_or_default()
    }

    /// Works out a value as any machine would, with no effect on the path.
    pub(super) fn peek(&mut self, work: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        let everywhere = State { counts: Counts::once(Machines::ALL), ..State::default() };
        let before = (self.mode, self.state, std::mem::take(&mut self.turns));
        (self.mode, self.state) = (Mode::Peek, everywhere);
        let value = if self.frames.len() + 1 < MAX_FRAMES { work(self) } else { Value::default() };
        (self.mode, self.state, self.turns) = before;
        value
    }

    /// Works out a field's initial value.
    pub(super) fn peek_in(
        &mut self,
        class: TypeId,
        this: &Value<'a>,
        place: Place,
        expression: &'a Expr,
    ) -> Value<'a> {
        self.peek(|walk| {
            let this = Value { label: None, depth: u16::MAX, ..this.clone() };
            walk.frames.push(walk.frame(class, Name::default(), place, this));
            let value = walk.eval(expression);
            walk.frames.pop();
            value
        })
    }
}
