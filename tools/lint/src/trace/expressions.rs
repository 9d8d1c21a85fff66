//! The value of an expression.

use std::sync::Arc;

use super::engine::Invocation;
use super::machines::{Machines, Truth};
use super::value::{Arguments, Callable, Datum, Peer, Value};
use super::walk::{Mode, Walk};
use crate::code::{Argument, Assign, Call, Expr, Function, Operator, Variable};
use crate::{Name, words};

impl<'a> Walk<'a, '_> {
    /// Evaluates an expression whose value is not needed.
    pub(super) fn perform(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Call(call) => drop(self.call(call, false)),
            _ => drop(self.eval(expression)),
        }
    }

    pub(super) fn eval(&mut self, expression: &'a Expr) -> Value<'a> {
        self.effort += 1;
        if self.is_spent() {
            return Value::default();
        }
        let mut value = match expression {
            Expr::This | Expr::Super => self.this(),
            Expr::Null => Datum::Null.into(),
            &Expr::Bool(value) => Value::constant(value),
            &Expr::Number(number) => Datum::Number(number).into(),
            &Expr::Text(text) => Datum::Text(text).into(),
            &Expr::Name(name) => self.look_up(name),
            Expr::Member(receiver, name) => {
                let receiver = self.eval(receiver);
                self.member(&receiver, *name)
            }
            Expr::Element(parts) => {
                let [collection, index] = parts.each_ref().map(|part| self.eval(part));
                self.element(collection, &index)
            }
            Expr::Call(call) => self.call(call, true),
            Expr::New(call) => self.construct(call),
            Expr::Assign(assign) => self.assign(assign),
            Expr::Not(operand) => {
                let operand = self.eval(operand);
                Value::derived(!operand.truth, [&operand])
            }
            Expr::Binary(operator, operands) => self.binary(*operator, operands),
            Expr::Choice(parts) => self.choose(parts),
            Expr::Cast(class, operand) => {
                let operand = self.eval(operand);
                self.cast(operand, *class)
            }
            Expr::Lambda(function) => self.lambda(function),
            Expr::Mix(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.eval(part)).collect();
                mix(&parts)
            }
        };
        value.depth = value.depth.min(self.depth());
        value
    }

    pub(super) fn arguments(&mut self, arguments: &'a [Argument]) -> Arguments<'a> {
        Arguments(arguments.iter().map(|given| (given.name, self.eval(&given.value))).collect())
    }

    pub(super) fn declare(&mut self, variable: &'a Variable) {
        let mut value = match &variable.value {
            Some(value) => self.eval(value),
            None => Datum::Fresh(Arc::default()).into(),
        };
        if value.label.is_none() {
            self.memory.retain(|(label, ..)| *label != variable.name);
        }
        value = self.typed(value, variable);
        if let Some(frame) = self.frames.last_mut() {
            frame.locals.push((variable.name, value));
        }
    }

    /// A value as a variable holds it.
    pub(super) fn typed(&mut self, mut value: Value<'a>, variable: &Variable) -> Value<'a> {
        if let (None, Some(class)) = (value.ty, variable.class.filter(|class| is_object(class))) {
            value.ty = self.program.find(class, variable.place.file);
            value.class = value.class.or(Some(class));
            value.is_check = true;
        }
        value.label = value.label.or(Some(variable.name));
        value
    }

    /// Whether something unknown is named like a thing that differs between machines.
    pub(super) fn sounds_suspect(&mut self, name: Name, is_object: bool) -> bool {
        let vocabulary = if is_object { words::LOCAL_OBJECT } else { words::IDENTITY };
        self.is_named(name, vocabulary)
    }

    pub(super) fn element(&mut self, collection: Value<'a>, index: &Value<'a>) -> Value<'a> {
        let label = match (&index.datum, collection.label) {
            (Datum::Number(number), Some(label)) => Some(format!("{label}[{number}]").into()),
            _ => index.word().or(collection.label),
        };
        // A random pick is made by whoever chose the collection.
        let chooser =
            if index.label.is_some() || index.word().is_some() { index } else { &collection };
        let depth = collection.depth.min(chooser.depth);
        let datum = if index.is_local() { index.datum.clone() } else { Datum::Unknown };
        Value { label, depth, datum, truth: Truth::UNKNOWN, holder: None, ..collection }
    }

    /// A value if it has a class, and otherwise null.
    pub fn cast(&mut self, mut value: Value<'a>, class: Name) -> Value<'a> {
        if !is_object(&class) {
            return value;
        }
        let ty = self.program.find(class, self.file());
        let is_already =
            value.ty.zip(ty).is_some_and(|(own, ty)| self.program[own].lineage.contains(&ty));
        if ty.is_some() && !is_already || value.ty.is_none() && value.saved.is_none() {
            (value.class, value.ty) = (Some(class), ty);
        }
        if let Some(ty) = ty {
            let fits = |&node: &_| {
                self.program
                    .type_of(node)
                    .is_some_and(|own| self.program[own].lineage.contains(&ty))
            };
            let nodes: Vec<_> = value.nodes().filter(fits).collect();
            value.saved = self.nodes(nodes).saved;
        }
        value.truth.fails = Machines::ALL;
        Value { is_check: true, ..value }
    }

    fn construct(&mut self, call: &'a Call) -> Value<'a> {
        let arguments = self.arguments(&call.arguments);
        if let Some(callable) = arguments.values().find(|value| value.is_callable()) {
            return callable.clone();
        }
        let Some(name) = call.callee.word() else { return Value::default() };
        let receiver = Value::default();
        let call = Invocation { receiver, name, type_argument: None, arguments, place: call.place };
        self.engine.call(self, &call).unwrap_or_else(|| Value {
            class: Some(name),
            ty: self.program.find(name, call.place.file),
            is_check: true,
            ..Datum::Fresh(Arc::new(call.arguments)).into()
        })
    }

    fn assign(&mut self, assign: &'a Assign) -> Value<'a> {
        let value = self.eval(&assign.value);
        if value.is_callable() && self.local(&assign.target).is_none() {
            let event = self.eval(&assign.target);
            self.subscribe(&event, &value, assign.place);
            return value;
        }
        let value = if assign.adds { mix(&[value]) } else { value };
        let machines = self.machines();
        if let Some((local, is_nested)) = self.local(&assign.target) {
            let is_blank = matches!(local.datum, Datum::Fresh(_) | Datum::Null);
            let part = Value { truth: value.truth.only(machines), ..value.clone() };
            let mut new = if is_nested { local.either(&part) } else { value.clone() };
            if is_nested && machines != Machines::ALL {
                new.gate = new.gate.or(local.label);
            }
            new.label =
                if is_blank { value.label.or(local.label) } else { new.label.or(local.label) };
            (new.class, new.ty) = (new.class.or(local.class), new.ty.or(local.ty));
            *local = new;
            return value;
        }
        let mut target = &assign.target;
        while let Expr::Element(parts) = target {
            target = &parts[0];
        }
        let (receiver, name) = match target {
            Expr::Name(name) => (self.this(), *name),
            Expr::Member(receiver, name) => (self.eval(receiver), *name),
            _ => return value,
        };
        let arguments = Arguments(vec![(None, value.clone())]);
        let locals = self.frames.last().map_or(&[][..], |frame| &frame.locals);
        let mut is_portable = receiver.label.is_none() && value.saved.is_some();
        assign.value.visit(&mut |part| {
            is_portable &= !matches!(part, Expr::Name(name) if locals.iter().any(|(local, _)| local == name));
        });
        self.store(
            &Invocation { receiver, name, type_argument: None, arguments, place: assign.place },
            is_portable.then_some(&assign.value),
        );
        value
    }

    /// The local that an expression names, and whether a branch may have been skipped since.
    fn local(&mut self, target: &Expr) -> Option<(&mut Value<'a>, bool)> {
        let (Expr::Name(wanted), frame) = (target, self.frames.last_mut()?) else { return None };
        let (_, value) = frame.locals.iter_mut().rev().find(|(name, _)| name == wanted)?;
        Some((value, frame.nesting > 0))
    }

    fn binary(&mut self, operator: Operator, [left, right]: &'a [Expr; 2]) -> Value<'a> {
        let left = self.eval(left);
        let right = match operator {
            Operator::And | Operator::Or => self.eval_if(&left, operator == Operator::And, right),
            _ => self.eval(right),
        };
        let derived = |truth| Value::derived(truth, [&left, &right]);
        match operator {
            Operator::And => derived(left.truth.and(right.truth)),
            Operator::Or => derived(!(!left.truth).and(!right.truth)),
            Operator::Equal => equal(&left, &right),
            Operator::NotEqual => {
                let equal = equal(&left, &right);
                Value { truth: !equal.truth, ..equal }
            }
            Operator::Less => less(&left, &right),
        }
    }

    /// Evaluates an expression that runs only if a test has gone one way.
    fn eval_if(&mut self, test: &Value<'a>, arm: bool, expression: &'a Expr) -> Value<'a> {
        let (before, branch) = (self.state, self.next_serial());
        let Some(place) = self.frames.last().map(|frame| frame.step.place) else {
            return Value::default();
        };
        self.take_arm(test, arm, branch, place);
        let value = self.eval(expression);
        self.turns.pop();
        self.state = before;
        value
    }

    fn choose(&mut self, [test, yes, no]: &'a [Expr; 3]) -> Value<'a> {
        let test = self.eval(test);
        let (mut yes, mut no) = (self.eval_if(&test, true, yes), self.eval_if(&test, false, no));
        yes.truth = yes.truth.only(test.truth.holds);
        no.truth = no.truth.only(test.truth.fails);
        let mut value =
            match [test.truth.holds, test.truth.fails].map(|arm| arm.meets(self.machines())) {
                [true, false] => yes,
                [false, true] => no,
                _ => {
                    let value = yes.either(&no);
                    // Each machine has its own, so neither is what they all play.
                    let is_split = test.gate.is_some() && !test.is_check;
                    Value {
                        label: value.label.filter(|_| !is_split),
                        is_suspect: value.is_suspect || is_split,
                        ..value
                    }
                }
            };
        value.is_suspect |= test.is_suspect && !test.is_check;
        value
    }

    fn lambda(&mut self, function: &'a Function) -> Value<'a> {
        let Some((frame, home)) = self.frames.last().and_then(|frame| Some((frame, frame.method?)))
        else {
            return Value::default();
        };
        let (this, locals) = (frame.this.clone(), frame.locals.clone());
        let lambda = Callable::Lambda { function, home, this, locals };
        if self.mode == Mode::Survey {
            self.enter_lambda(&lambda, &Arguments::default(), None);
        }
        Datum::Callable(Arc::new(lambda)).into()
    }
}

/// Whether a type's values can be missing, as opposed to being numbers, flags or strings.
pub(super) fn is_object(class: &str) -> bool {
    class.starts_with(char::is_uppercase) && !matches!(class, "String" | "FString" | "FName")
}

fn mix<'a>(parts: &[Value<'a>]) -> Value<'a> {
    let saved = parts.iter().filter(|part| part.saved.is_some());
    let any = saved.fold(Value::default(), |all, part| all.either(part));
    Value {
        is_suspect: parts.iter().any(|part| {
            part.is_suspect || part.gate.is_some() && !part.is_check || part.is_local()
        }),
        depth: parts.iter().map(|part| part.depth).min().unwrap_or(u16::MAX),
        saved: any.saved,
        class: any.class,
        ..Value::default()
    }
}

fn equal<'a>(left: &Value<'a>, right: &Value<'a>) -> Value<'a> {
    if let Some(is_equal) = left.datum.equals(&right.datum) {
        return Value::constant(is_equal);
    }
    for (value, other) in [(left, right), (right, left)] {
        let name = value.label.unwrap_or_default();
        match (&value.datum, &other.datum) {
            (_, Datum::Null) => {
                return Value { is_check: true, ..Value::derived(!value.truth, [value]) };
            }
            (Datum::Peer(Peer::Local), Datum::Peer(Peer::Local)) => return Value::constant(true),
            // Every engine numbers its server first.
            (Datum::Peer(Peer::Local), Datum::Number(..=1.0)) => {
                return Value::gate(name, Machines::SERVER);
            }
            (Datum::Peer(Peer::Local), _) => return Value::gate(name, Machines::OWNER),
            (Datum::Varying(cases), _) => {
                if let Some(&(_, machines)) = cases.iter().find(|(case, _)| other.is_called(case)) {
                    return Value::gate(name, machines);
                }
            }
            (_, Datum::Unknown) if other.gate.is_none() && other.truth.is_settled() => {
                let is_true = other.truth.fails.is_empty();
                return Value::derived(if is_true { value.truth } else { !value.truth }, [value]);
            }
            _ => {}
        }
    }
    undecided(left, right)
}

fn less<'a>(left: &Value<'a>, right: &Value<'a>) -> Value<'a> {
    for (value, other, is_left) in [(left, right, true), (right, left, false)] {
        if let Datum::Varying(cases) = value.datum
            && let Some(index) = cases.iter().position(|(case, _)| other.is_called(case))
        {
            let cases = if is_left { &cases[..index] } else { &cases[index + 1..] };
            let machines = cases.iter().fold(Machines::NONE, |all, case| all | case.1);
            return Value::gate(value.label.unwrap_or_default(), machines);
        }
    }
    undecided(left, right)
}

fn undecided<'a>(left: &Value<'a>, right: &Value<'a>) -> Value<'a> {
    let differs = |value: &Value<'a>| {
        value.is_suspect
            || value.gate.is_some()
            || matches!(value.datum, Datum::Peer(_) | Datum::Varying(_))
    };
    let is_latch = left.is_latch || right.is_latch;
    Value { is_suspect: differs(left) || differs(right), is_latch, ..Value::default() }
}
