//! Follows a call into the project's own functions, here or across the network.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::engine::Invocation;
use super::expressions::is_object;
use super::latch;
use super::machines::{Counts, Machines, Route, Truth};
use super::play::{Cause, Doubt};
use super::value::{Arguments, Datum, Peer, Value};
use super::walk::{Mode, Start, State, Walk};
use crate::Name;
use crate::code::Stmt;
use crate::files::Place;
use crate::program::{MethodId, Program, TypeId};
use crate::words::{self};

/// Past this many calls or expressions, a walk leaves each call to a walk of its own, which every
/// caller on the same machines shares. That loses its arguments, so it can prove no fault before
/// its next message, but it bounds the work where everything calls everything.
const DEEP: usize = 32;
const LONG: u32 = 10_000;
/// After more tests of the game's state than this, machines are not assumed to have gone the same way.
const SURE_TURNS: usize = 2;
/// How often a function is followed from one entry on the same machines, with other arguments.
const MAX_VISITS: u32 = 8;
/// A call on an unknown object goes to every function of its name, if there are this few.
const MAX_NAMESAKES: usize = 8;
/// Worse than any number of arguments of the wrong kind.
pub(super) const WRONG_ARITY: usize = 1000;

/// Every function that a call on an object may run.
pub(super) fn targets(program: &Program<'_>, receiver: &Value<'_>, name: Name) -> Vec<MethodId> {
    let Some(ty) = receiver.ty else {
        let namesakes = program.methods_named(name);
        return if namesakes.len() <= MAX_NAMESAKES { namesakes.to_vec() } else { Vec::new() };
    };
    let mut found = program.overloads(&program[ty].lineage, name).to_vec();
    let namesakes = program.methods_named(name);
    if namesakes.len() > found.len() {
        // A field that scenes fill holds only objects of those classes.
        let held: Vec<_> = receiver
            .nodes()
            .filter(|_| receiver.holder.is_some())
            .filter_map(|node| program.type_of(node))
            .collect();
        let is_possible = |class: &&TypeId| {
            held.is_empty() || held.iter().any(|&own| program[own].lineage.contains(class))
        };
        for &descendant in program[ty].descendants.iter().filter(is_possible) {
            found.extend(program.overloads(&[descendant], name));
        }
    }
    found
}

impl<'a> Walk<'a, '_> {
    /// Calls an object's function by name, and sends it if there is a route.
    pub fn invoke(
        &mut self,
        receiver: &Value<'a>,
        name: Name,
        arguments: &Arguments<'a>,
        place: Place,
        route: Option<&dyn Fn(MethodId) -> Option<Route>>,
    ) {
        let methods = targets(self.program, receiver, name);
        let (receiver, arguments) = (receiver.clone(), arguments.clone());
        let call = Invocation { receiver, name, type_argument: None, arguments, place };
        let methods: Vec<_> = methods
            .into_iter()
            .filter(|&id| route.is_none_or(|route| route(id).is_some()))
            .collect();
        self.invoke_any(&methods, &call, false, |walk, method| match route {
            Some(route) => route(method),
            None => walk.engine.route(method, &call.arguments),
        });
    }

    pub(super) fn invoke_any(
        &mut self,
        methods: &[MethodId],
        call: &Invocation<'a>,
        needs_result: bool,
        route: impl Fn(&Self, MethodId) -> Option<Route>,
    ) -> Value<'a> {
        let misfit = |&id: &MethodId| self.misfit(id, &call.arguments);
        let best = methods.iter().map(misfit).min();
        let methods: Vec<_> =
            methods.iter().copied().filter(|id| Some(misfit(id)) == best).collect();
        let Some(&first) = methods.first() else { return Value::default() };
        self.move_to(call.place);
        match self.mode {
            Mode::Survey => {
                let machines = self.state.doubt.is_none().then(|| self.machines());
                self.notes.calls.extend(methods.iter().map(|&method| (method, machines)));
            }
            Mode::Trace => {
                let audible = methods.iter().copied().filter(|id| self.survey.audible.contains(id));
                self.one_of(audible.collect::<Vec<_>>(), |walk, method| {
                    let route = route(walk, method);
                    walk.descend(method, call, route);
                });
            }
            Mode::Peek => {}
        }
        if needs_result {
            self.result_of(first, methods.len() == 1, call)
        } else {
            Value::default()
        }
    }

    /// How badly some arguments fit an overload.
    pub(super) fn misfit(&self, method: MethodId, arguments: &Arguments<'a>) -> usize {
        let parameters = &self.program[method].declaration.parameters;
        let required = parameters.iter().filter(|parameter| parameter.value.is_none()).count();
        let has_arity = (required..=parameters.len()).contains(&arguments.0.len());
        let bare = self.program.spelling.class;
        let clashes = parameters.iter().zip(arguments.values()).filter(|(parameter, given)| {
            let wants_object = parameter.class.is_some_and(|class| is_object(&class));
            wants_object && matches!(given.datum, Datum::Text(_) | Datum::Number(_))
                || parameter
                    .class
                    .zip(given.class)
                    .is_some_and(|(wanted, own)| bare(&wanted) != bare(&own) && given.ty.is_none())
                || parameter.class.is_some() && !wants_object && given.class.is_some()
        });
        let is_running = self.frames.iter().any(|frame| frame.method == Some(method));
        WRONG_ARITY * usize::from(!has_arity) + 2 * clashes.count() + usize::from(is_running)
    }

    pub(super) fn receiver_for(&self, method: MethodId, receiver: &Value<'a>) -> Value<'a> {
        let owner = self.program[method].owner;
        let this = match receiver.ty {
            Some(ty) if self.program[ty].lineage.contains(&owner) => receiver.clone(),
            _ => self.instance(owner),
        };
        let datum = if receiver.is_local() { receiver.datum.clone() } else { Datum::Unknown };
        Value {
            class: this.class,
            ty: this.ty,
            saved: this.saved,
            datum,
            is_check: true,
            ..Value::default()
        }
    }

    fn descend(&mut self, method: MethodId, call: &Invocation<'a>, route: Option<Route>) {
        let before = self.state;
        let (mut arguments, mut receiver) = (call.arguments.clone(), call.receiver.clone());
        let presence = self.engine.presence(method);
        if receiver.is_local() && self.machines().meets(Machines::BYSTANDERS) {
            let reason = "each machine calls this on its own player";
            self.state.doubt = Some(Doubt { place: call.place, reason });
        } else if receiver.gate.is_some() {
            self.state.counts = before.counts.only(receiver.truth.holds);
        }
        if let Some(route) = route {
            let senders = self.machines() & route.senders;
            // Senders who each tell of themselves do not repeat one another, and an override may be
            // for other objects than this.
            let owner = self.program[method].owner;
            let is_override =
                receiver.ty.is_some_and(|ty| !self.program[ty].lineage.contains(&owner));
            let is_certain = self.state.doubt.is_none()
                && !is_override
                && !arguments.values().any(Value::is_local)
                && self.open_turns() <= SURE_TURNS
                && !latch::destroys(self.program[method].body());
            let values = arguments.0.iter_mut().map(|(_, value)| value);
            values.chain([&mut receiver]).for_each(|value| value.arrive_from(senders));
            let counts = route.carry(self.state.counts, is_certain);
            self.state = State { counts, doubt: None, ..self.state };
        }
        if !receiver.is_local() {
            self.state.counts = self.state.counts.only(presence);
        }
        let is_wrapper = self.is_named(self.program[method].name, words::AUDIO)
            || self.is_named(self.program[self.program[method].owner].name, words::AUDIO);
        if !is_wrapper && (self.frames.len() > DEEP || self.effort > LONG) {
            let doubt = Some(Doubt {
                place: call.place,
                reason: "the calls that lead here are too many to follow one by one",
            });
            let state =
                State { counts: Counts::once(self.machines()), doubt, guesses: self.state.guesses };
            self.later.push(Start { method, cause: Cause::Unknown, state });
        } else if self.is_worth_visiting(self.program[method].body(), is_wrapper, &arguments) {
            let this = self.receiver_for(method, &receiver);
            self.enter(method, this, &arguments, route.map(|_| Cause::Message));
        }
        self.state = before;
    }

    /// Whether a call could find anything that earlier ones from this entry did not.
    pub(super) fn is_worth_visiting(
        &mut self,
        body: &[Stmt],
        is_wrapper: bool,
        arguments: &Arguments<'a>,
    ) -> bool {
        let sends = self.frames.iter().filter(|frame| frame.step.cause == Some(Cause::Message));
        let situation =
            (body.as_ptr(), self.state.counts, self.state.doubt.is_some(), sends.take(2).count());
        let given: Vec<_> =
            arguments.values().map(|given| (given.label, given.word(), given.truth)).collect();
        // Each caller of a wrapper is a site of its own.
        let callers = self.frames.iter().rev().take(if is_wrapper { 3 } else { 1 });
        let callers: Vec<_> = callers.map(|frame| frame.step.place).collect();
        let mut count = |key| {
            let visits = self.visits.entry(key).or_default();
            *visits += 1;
            *visits
        };
        count(FxBuildHasher.hash_one((situation, given, callers))) == 1
            && (is_wrapper || count(FxBuildHasher.hash_one(situation)) <= MAX_VISITS)
    }
}

impl Value<'_> {
    /// Becomes what the receivers of a message see: the sender's answer, and not their own.
    fn arrive_from(&mut self, senders: Machines) {
        let spread = |machines: Machines| {
            if machines.meets(senders) { Machines::ALL } else { Machines::NONE }
        };
        if self.gate.take().is_some() {
            self.truth = Truth { holds: spread(self.truth.holds), fails: spread(self.truth.fails) };
        }
        if self.is_local() {
            self.datum = Datum::Peer(Peer::Owner);
        }
    }
}
