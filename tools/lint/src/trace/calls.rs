//! What a call in the code is a call to, and what it gives back.

use super::dispatch::{WRONG_ARITY, targets};
use super::engine::Invocation;
use super::expressions::is_object;
use super::machines::Truth;
use super::play::Doubt;
use super::value::{Datum, Peer, Value};
use super::walk::Walk;
use crate::Name;
use crate::code::{Call, Expr};
use crate::program::MethodId;
use crate::words::{self, Vocabulary};

/// How many calls on one path may be matched by name alone. With more, everything reaches everything.
const MAX_GUESSES: u8 = 2;
/// The deepest chain of calls that are followed only for their result.
const MAX_PEEKS: usize = 3;
/// The most statements in a function that is followed only for its result.
const SHORT: usize = 8;
/// Methods that give back the object that they are called on, or one of its elements.
const PASSING: Vocabulary = Vocabulary(
    "Get get LoadSynchronous pick_random duplicate front back First FirstOrDefault Last Find \
     FindRef FindChecked ToList ToArray IsValid bind unbind",
);

/// Methods that put their last argument in a collection.
const ADDING: Vocabulary = Vocabulary("append push_back push_front Add Enqueue Push");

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
                // Nor does calling a parent's, unless its body goes by another name.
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
        result.is_latch |= needs_result && self.is_named(name, words::CHANCE);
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
        if let (true, Some(item)) = (ADDING.has(name), arguments.values().last()) {
            self.add_to(receiver, item);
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

    pub(super) fn result_of(
        &mut self,
        id: MethodId,
        is_only: bool,
        call: &Invocation<'a>,
    ) -> Value<'a> {
        let method = &self.program[id];
        let is_short = matches!(method.body().len(), 1..=SHORT);
        let mut result = Value::default();
        if is_only && is_short && self.peeks < MAX_PEEKS {
            let this = self.receiver_for(id, &call.receiver);
            self.peeks += 1;
            result = self.peek(|walk| walk.enter(id, this, &call.arguments, None));
            self.peeks -= 1;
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
}
