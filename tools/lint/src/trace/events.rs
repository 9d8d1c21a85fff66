//! Calls that are made indirectly: events, callbacks and replicated fields.

use super::engine::{Entry, Invocation};
use super::machines::{Counts, Machines, Route};
use super::play::{Cause, Doubt};
use super::survey::Handler;
use super::value::{Arguments, Callable, Datum, Value};
use super::walk::{Mode, Start, State, Walk};
use crate::Name;
use crate::files::Place;

impl<'a> Walk<'a, '_> {
    /// Subscribes to one of the project's events, or to one of the engine's.
    pub fn subscribe(&mut self, event: &Value<'a>, handler: &Value<'a>, place: Place) {
        let name = event.label.unwrap_or_default();
        if event.holder.is_none() && self.program.holders(name).is_empty() {
            return self.run_later(handler, self.engine.event(&name), place);
        }
        if self.mode == Mode::Survey {
            let handler = Handler {
                callable: handler.clone(),
                holder: event.holder,
                machines: self.machines(),
                is_doubtful: self.state.doubt.is_some(),
            };
            self.notes.handlers.push((name, handler));
        }
    }

    /// Runs the handlers of one of the project's events, or a function held in a variable.
    pub fn raise(&mut self, event: &Value<'a>, arguments: &Arguments<'a>, place: Place) {
        let Some(name) = event.label.filter(|_| !event.is_callable()) else {
            return self.run_callable(event, arguments, place);
        };
        if self.mode == Mode::Survey {
            self.notes.raises.push(name);
        }
        let survey = self.survey;
        for handler in survey.handlers.get(&name).into_iter().flatten() {
            let is_another = handler.holder.zip(event.holder).is_some_and(|(a, b)| a != b);
            if self.mode != Mode::Trace || is_another {
                continue;
            }
            let reason = "not every machine may have subscribed to this";
            self.doubting(handler.is_doubtful.then_some(Doubt { place, reason }), |walk| {
                walk.only_on(name, handler.machines, |walk| {
                    walk.run_callable(&handler.callable, arguments, place);
                });
            });
        }
    }

    pub fn run_callable(&mut self, value: &Value<'a>, arguments: &Arguments<'a>, place: Place) {
        let Datum::Callable(callable) = &value.datum else { return };
        self.move_to(place);
        match &**callable {
            Callable::Method { receiver, name } => {
                self.invoke(receiver, *name, arguments, place, None)
            }
            Callable::Lambda { .. } => self.run_lambda(callable, arguments, None),
        }
    }

    fn run_lambda(
        &mut self,
        lambda: &Callable<'a>,
        arguments: &Arguments<'a>,
        cause: Option<Cause>,
    ) {
        if let Callable::Lambda { function, home, .. } = lambda
            && self.mode == Mode::Trace
            && self.survey.audible.contains(home)
            && self.is_worth_visiting(
                function.body.as_deref().unwrap_or_default(),
                false,
                arguments,
            )
        {
            self.enter_lambda(lambda, arguments, cause);
        }
    }

    /// Runs any functions that a call is given, since whatever takes them presumably will.
    pub fn hand_over(&mut self, call: &Invocation<'a>, doubt: Option<Doubt>) {
        for callback in call.arguments.values().filter(|given| given.is_callable()) {
            self.doubting(doubt, |walk| {
                walk.run_callable(callback, &Arguments::default(), call.place)
            });
        }
    }

    /// Runs a handler as a new event in the game, on the machines that are here to subscribe.
    pub fn run_later(&mut self, handler: &Value<'a>, entry: Entry, place: Place) {
        let Datum::Callable(callable) = &handler.datum else { return };
        if self.mode != Mode::Trace {
            let machines = if entry.cause == Cause::Input {
                entry.machines
            } else {
                self.machines() & entry.machines
            };
            let before = std::mem::replace(&mut self.state.counts, Counts::once(machines));
            self.run_callable(handler, &Arguments::default(), place);
            self.state.counts = before;
            return;
        }
        let before = (self.state, self.event);
        self.event.1 = self.next_serial();
        self.state = match entry.cause {
            Cause::Input => State { counts: Counts::once(entry.machines), ..State::default() },
            cause => State {
                counts: Counts::once(self.machines() & entry.machines),
                doubt: self.state.doubt.or(cause.doubt(place)),
                ..self.state
            },
        };
        match &**callable {
            Callable::Lambda { .. } => {
                self.run_lambda(callable, &Arguments::default(), Some(entry.cause))
            }
            Callable::Method { receiver, name } => {
                let methods = super::dispatch::targets(self.program, receiver, *name);
                for method in methods.into_iter().filter(|id| self.survey.audible.contains(id)) {
                    let mut start = Start { method, cause: entry.cause, state: self.state };
                    if let Some(route) = self.engine.route(method, &Arguments::default()) {
                        let counts = route.carry(self.state.counts, self.state.doubt.is_none());
                        (start.cause, start.state) =
                            (Cause::Message, State { counts, ..State::default() });
                    }
                    self.later.push(start);
                }
            }
        }
        (self.state, self.event) = before;
    }

    /// Runs the function that a replicated field calls when its new value arrives.
    pub fn replicate(&mut self, assignment: &Invocation<'a>, callback: Name, route: Route) {
        // A client that has set the value itself sees no change.
        let ahead = self.predicted.iter().filter(|(field, _)| *field == assignment.name);
        let ahead = ahead.fold(self.machines(), |all, &(_, machines)| all | machines);
        self.predicted.push((assignment.name, self.machines()));
        let receivers = route.receivers & !(ahead & Machines::CLIENTS);
        let route = Route { receivers, has_one_sender: true, ..route };
        let Invocation { receiver, place, .. } = assignment;
        self.invoke(receiver, callback, &Arguments::default(), *place, Some(&|_| Some(route)));
    }

    /// Does something wherever a message that the engine itself sends arrives.
    pub fn sent(&mut self, route: Route, act: impl FnOnce(&mut Self)) {
        let before = self.state;
        self.state = State {
            counts: route.carry(before.counts, before.doubt.is_none()),
            ..State::default()
        };
        act(self);
        self.state = before;
    }

    /// A function of an object, by a name that the code gives as a string.
    pub fn method(&self, receiver: &Value<'a>, name: Name) -> Value<'a> {
        let method = Callable::Method { receiver: receiver.clone(), name };
        Datum::Callable(std::sync::Arc::new(method)).into()
    }
}
