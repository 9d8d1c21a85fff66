//! Follows a call into the project's own functions, here or across the network.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::engine::Invocation;
use super::expressions::is_object;
use super::machines::{Counts, Machines, Route, Truth};
use super::play::{Cause, Doubt};
use super::value::{Arguments, Datum, Peer, Value};
use super::walk::{Mode, Start, State, Walk};
use crate::Name;
use crate::code::{Call, Expr, Stmt};
use crate::files::Place;
use crate::program::{MethodId, Program};
use crate::words::{self, Vocabulary};

/// Past this many calls or expressions, a walk leaves each call to a walk of its own, which every
/// caller on the same machines shares. That loses its arguments, so it can prove no fault before
/// its next message, but it bounds the work where everything calls everything.
const DEEP: usize = 32;
const LONG: u32 = 10_000;
/// After more tests of the game's state than this, machines are not assumed to have gone the same way.
const SURE_TURNS: usize = 2;
/// How often a function is followed from one entry on the same machines, with other arguments.
const MAX_VISITS: u32 = 8;
/// How many calls on one path may be matched by name alone. With more, everything reaches everything.
const MAX_GUESSES: u8 = 2;
/// The deepest chain of calls that are followed only for their result.
const MAX_PEEKS: usize = 3;
/// The most statements in a function that is followed only for its result.
const SHORT: usize = 8;
/// A call on an unknown object goes to every function of its name, if there are this few.
const MAX_NAMESAKES: usize = 8;
/// Worse than any number of arguments of the wrong kind.
const WRONG_ARITY: usize = 1000;

/// Methods that give back the object that they are called on, or one of its elements.
const PASSING: Vocabulary = Vocabulary(
    "Get get LoadSynchronous pick_random duplicate front back First FirstOrDefault Last Find \
     FindRef FindChecked ToList ToArray IsValid bind unbind",
);

/// Every function that a call on an object may run.
pub(super) fn targets(program: &Program<'_>, receiver: &Value<'_>, name: Name) -> Vec<MethodId> {
    let Some(ty) = receiver.ty else {
        let namesakes = program.methods_named(name);
        return if namesakes.len() <= MAX_NAMESAKES { namesakes.to_vec() } else { Vec::new() };
    };
    let mut found = program.overloads(&program[ty].lineage, name).to_vec();
    let namesakes = program.methods_named(name);
    if namesakes.len() > found.len() {
        for &descendant in &program[ty].descendants {
            found.extend(program.overloads(&[descendant], name));
        }
    }
    found
}

impl<'a> Walk<'a, '_> {
    pub(super) fn call(&mut self, call: &'a Call, needs_result: bool) -> Value<'a> {
        let (receiver, name, is_bare) = match &call.callee {
            Expr::Name(name) => (self.this(), *name, true),
            Expr::Member(receiver, name) => (self.eval(receiver), *name, false),
            Expr::Super => (
                self.this(),
                self.frames.last().map(|frame| frame.step.function).unwrap_or_default(),
                false,
            ),
            other => (self.eval(other), Name::default(), false),
        };
        let is_super = match &call.callee {
            Expr::Member(receiver, _) => matches!(**receiver, Expr::Super),
            callee => matches!(callee, Expr::Super),
        };
        let arguments = self.arguments(&call.arguments);
        let Call { type_argument, place, .. } = *call;
        let spelled = (self.program.spelling.function)(&name);
        // Calling a remote function's body by its own name sends nothing.
        let is_direct = spelled.len() != name.len();
        let name = if spelled.len() == name.len() { name } else { spelled.into() };
        let call = Invocation { receiver, name, type_argument, arguments, place };
        self.move_to(place);

        let mut methods = match (is_super, self.class()) {
            (true, Some(class)) => {
                self.program.overloads(&self.program[class].lineage[1..], name).to_vec()
            }
            _ if call.receiver.ty.is_some() => targets(self.program, &call.receiver, name),
            _ => Vec::new(),
        };
        if let (true, true, Some(globals)) =
            (methods.is_empty(), is_bare, self.program.find(Name::default(), place.file))
        {
            methods = self.program.overloads(&[globals], name).to_vec();
        }
        let mut result = if !methods.is_empty() {
            if !methods.iter().any(|method| self.survey.audible.contains(method)) {
                self.lend(&call.arguments);
            }
            self.hand_over(&call, Some(Doubt { place, reason: "this is a callback" }));
            self.invoke_any(&methods, &call, needs_result, |walk, method| {
                // So does calling a parent's, unless its body has another name than this.
                let is_inherited =
                    is_super && (place.line == 0 || walk.program[method].definition.name == name);
                walk.engine.route(method, &call.arguments).filter(|_| !is_direct && !is_inherited)
            })
        } else if let Some(result) = self.engine.call(self, &call) {
            result
        } else if is_super {
            Value::default()
        } else {
            self.call_unknown(&call, is_bare, needs_result)
        };
        if call.receiver.is_local() && result.gate.is_some() {
            result = Value { truth: Truth::UNKNOWN, gate: None, ..result };
        }
        result
    }

    /// A call that neither the project's types nor the engine explain.
    fn call_unknown(
        &mut self,
        call: &Invocation<'a>,
        is_bare: bool,
        needs_result: bool,
    ) -> Value<'a> {
        let Invocation { receiver, name, arguments, place, .. } = call;
        if is_bare
            && let Some(callee) = Some(self.look_up(*name))
                .filter(|callee| callee.holder.is_some() || callee.is_callable())
        {
            self.raise(&callee, arguments, *place);
            return Value::default();
        }
        if PASSING.has(name) && !is_bare {
            return match arguments.first().filter(|_| !receiver.is_callable()) {
                Some(key) => self.element(receiver.clone(), key),
                None => receiver.clone(),
            };
        }
        self.hand_over(call, None);
        let is_typed = receiver.class.is_some_and(|class| receiver.label == Some(class));
        if !is_bare && !is_typed && receiver.saved.is_none() {
            let unknown = Value { ty: None, ..receiver.clone() };
            let mut methods = targets(self.program, &unknown, *name);
            methods.retain(|&method| self.misfit(method, arguments) < WRONG_ARITY);
            // A name that only the project would choose is no guess.
            let is_distinct = words::split(name).len() > 1 || receiver.class.is_none();
            if !methods.is_empty() && is_distinct && self.state.guesses < MAX_GUESSES {
                let reason = "the class of this object is not known";
                let is_guess = methods.len() > 1 || receiver.class.is_some();
                let doubt = is_guess.then_some(Doubt { place: *place, reason });
                return self.doubting(doubt, |walk| {
                    walk.state.guesses += u8::from(is_guess);
                    walk.invoke_any(&methods, call, needs_result, |walk, method| {
                        walk.engine.route(method, arguments)
                    })
                });
            }
        }
        self.lend(arguments);
        let mut result = Value::derived(Truth::UNKNOWN, arguments.values());
        let is_local = receiver.is_local() || arguments.values().any(Value::is_local);
        result.is_check =
            call.type_argument.is_some() || name.starts_with("Get") || name.starts_with("get_");
        result.is_suspect = self.sounds_suspect(*name, result.is_check) || is_local;
        result.gate = None;
        result.label = arguments.values().find_map(Value::word);
        if let Some(class) = call.type_argument.filter(|class| is_object(class)) {
            (result.class, result.ty) = (Some(class), self.program.find(class, place.file));
        }
        if receiver.is_local() {
            result.datum = receiver.datum.clone();
        }
        result
    }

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

    fn invoke_any(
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
            Mode::Survey => self.notes.calls.extend(&methods),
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
    fn misfit(&self, method: MethodId, arguments: &Arguments<'a>) -> usize {
        let parameters = &self.program[method].declaration.parameters;
        let required = parameters.iter().filter(|parameter| parameter.value.is_none()).count();
        let has_arity = (required..=parameters.len()).contains(&arguments.0.len());
        let clashes = parameters.iter().zip(arguments.values()).filter(|(parameter, given)| {
            let wants_object = parameter.class.is_some_and(|class| is_object(&class));
            wants_object && matches!(given.datum, Datum::Text(_) | Datum::Number(_))
                || parameter.class.is_some() && !wants_object && given.class.is_some()
        });
        let is_running = self.frames.iter().any(|frame| frame.method == Some(method));
        WRONG_ARITY * usize::from(!has_arity) + 2 * clashes.count() + usize::from(is_running)
    }

    fn result_of(&mut self, id: MethodId, is_only: bool, call: &Invocation<'a>) -> Value<'a> {
        let method = &self.program[id];
        let is_short = matches!(method.body().len(), 1..=SHORT);
        let peeks = self
            .frames
            .iter()
            .rev()
            .take_while(|frame| frame.step.cause == Some(Cause::Unknown))
            .count();
        let mut result = Value::default();
        if is_only && is_short && peeks < MAX_PEEKS + 1 {
            let this = self.receiver_for(id, &call.receiver);
            result = self.peek(|walk| walk.enter(id, this, &call.arguments, Some(Cause::Unknown)));
            // A stub that returns a constant is there to be overridden.
            if result.gate.is_none() && result.truth.is_settled() {
                result = Value::default();
            }
        }
        let returns = method.declaration.returns.filter(|class| is_object(class));
        if let (None, Some(class)) = (result.ty, returns) {
            result.ty = self.program.find(class, method.declaration.place.file);
            (result.class, result.is_check) = (result.class.or(returns), true);
        }
        result.is_suspect |=
            result.gate.is_none() && self.sounds_suspect(method.name, result.is_check);
        result.label = call.arguments.values().find_map(Value::word).or(result.label);
        result.depth = call.arguments.values().map(|given| given.depth).min().unwrap_or(u16::MAX);
        if result.class.is_some() && call.arguments.values().any(Value::is_local) {
            result.datum = Datum::Peer(Peer::Local);
        }
        result
    }

    fn receiver_for(&self, method: MethodId, receiver: &Value<'a>) -> Value<'a> {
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
            // Senders who each tell of themselves do not repeat one another.
            let is_certain = self.state.doubt.is_none()
                && !arguments.values().any(Value::is_local)
                && self.open_turns() <= SURE_TURNS;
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
