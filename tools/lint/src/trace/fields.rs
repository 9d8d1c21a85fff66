//! What a name or a member refers to.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHasher;

use super::expressions::is_object;
use super::machines::{Machines, Truth};
use super::play::Role;
use super::survey::Target;
use super::value::{Arguments, Callable, Datum, PRESSED, Peer, Value};
use super::walk::{Mode, Walk};
use crate::Name;
use crate::code::Variable;
use crate::program::attribute;
use crate::scene::Data;
use crate::words::{self, Vocabulary};

/// How many of the assignments to a field are worked out again for each object.
const MAX_RECIPES: usize = 4;
const SINGLETON: Vocabulary = Vocabulary("Instance instance Singleton singleton");

impl<'a> Walk<'a, '_> {
    pub(super) fn look_up(&mut self, name: Name) -> Value<'a> {
        let locals = self.frames.last().map_or(&[][..], |frame| &frame.locals);
        if let Some((_, value)) = locals.iter().rev().find(|(local, _)| *local == name) {
            return value.clone();
        }
        let this = Value { depth: u16::MAX, ..self.this() };
        let class = self.program.find(name, self.file());
        // A class's name is also its constructor's.
        if let Some(value) =
            self.known_member(&this, name).filter(|value| class.is_none() || !value.is_callable())
        {
            return value;
        }
        if let Some(ty) = class {
            let class = Value { label: Some(name), ..self.instance(ty) };
            return Value { saved: None, ..class };
        }
        let globals = self.program.find(Name::default(), self.file()).map(|ty| self.instance(ty));
        if let Some(value) = globals.and_then(|globals| self.known_member(&globals, name)) {
            return value;
        }
        let is_suspect = self.sounds_suspect(name, false);
        let class = is_object(&name).then_some(name);
        Value { label: Some(name), class, is_suspect, ..Value::default() }
    }

    pub fn member(&mut self, receiver: &Value<'a>, name: Name) -> Value<'a> {
        let mut value = self.known_member(receiver, name).unwrap_or_else(|| {
            let is_static = receiver.ty.is_none() && receiver.class == receiver.label;
            let datum = match receiver.label.filter(|_| is_static) {
                Some(of) => Datum::Symbol(of, name),
                None => Datum::Unknown,
            };
            // With the class unknown, a field that only one class has is that one.
            let value = match (receiver.ty, self.program.holders(name)) {
                (None, &[ty])
                    if receiver.class.is_none()
                        || is_static && self.program[ty].name.is_empty() =>
                {
                    self.known_member(&self.instance(ty), name).unwrap_or_default()
                }
                _ => Value { datum, ..self.saved_property(receiver, &name) },
            };
            let is_suspect = value.gate.is_none() && self.sounds_suspect(name, value.is_check);
            // A capitalised name in a class's name is a nested type, such as an enumeration.
            let is_in_class =
                receiver.ty.is_some_and(|ty| receiver.is_called(&self.program[ty].name));
            let class = value.class.or(Some(name).filter(|name| is_in_class && is_object(name)));
            Value { label: Some(name), is_suspect, class, ..value }
        });
        // A singleton's base gives it as a type parameter.
        if let (None, Some(ty), true) = (value.ty, receiver.ty, SINGLETON.has(&name)) {
            value = Value { label: Some(name), ..self.instance(ty) };
        }
        if receiver.is_local() && matches!(value.datum, Datum::Unknown | Datum::Symbol(..)) {
            // Whatever the local player has differs from one machine to the next.
            value = match value.gate {
                Some(_) if !value.is_check => Value::default(),
                _ if value.is_check => Value {
                    datum: receiver.datum.clone(),
                    truth: Truth::UNKNOWN,
                    gate: None,
                    ..value
                },
                _ => Value { is_suspect: true, ..value },
            };
        }
        // A function that plays the sound of whatever it is given is a wrapper too.
        let function = self.frames.last().map(|frame| frame.step.function).unwrap_or_default();
        if self.mode == Mode::Trace
            && receiver.label.is_some()
            && self.is_named(function, words::AUDIO)
        {
            value.depth = receiver.depth;
        }
        value
    }

    fn known_member(&mut self, receiver: &Value<'a>, name: Name) -> Option<Value<'a>> {
        if let Some(value) = self.engine.member(self, receiver, name) {
            return Some(Value { label: value.label.or(Some(name)), ..value });
        }
        let ty = receiver.ty?;
        if let Some((holder, field)) = self.program.field(ty, name) {
            let mut nodes = FxHasher::default();
            receiver.nodes().for_each(|node| node.hash(&mut nodes));
            let key = (ty, name, nodes.finish());
            if let Some(value) = self.fields.get(&key) {
                return Some(value.clone());
            }
            // A field that is defined by itself finds this.
            let declared = Value { holder: Some(holder), ..self.typed(Value::default(), field) };
            self.fields.insert(key, declared.clone());
            let value = self.read_field(receiver, declared, field);
            self.fields.insert(key, value.clone());
            return Some(value);
        }
        self.program.overloads(&self.program[ty].lineage, name).first()?;
        let method = Callable::Method { receiver: receiver.clone(), name };
        Some(Value { label: Some(name), ..Datum::Callable(Arc::new(method)).into() })
    }

    fn read_field(
        &mut self,
        receiver: &Value<'a>,
        declared: Value<'a>,
        field: &'a Variable,
    ) -> Value<'a> {
        let Some(holder) = declared.holder else { return declared };
        let getter = Name::from_existing(&["get:", &field.name].concat());
        if let Some(&getter) =
            getter.and_then(|name| self.program.overloads(&[holder], name).first())
        {
            let value =
                self.peek(|walk| walk.enter(getter, receiver.clone(), &Arguments::default(), None));
            let value = self.typed(value, field);
            return Value { depth: u16::MAX, holder: Some(holder), ..value };
        }
        let saved =
            Some(self.saved_property(receiver, &field.name)).filter(|value| value.saved.is_some());
        let initial =
            field.value.as_ref().map(|value| self.peek_in(holder, receiver, field.place, value));
        let assigned = self.survey.assigned.get(&(Target::Field(holder), field.name));
        let set = assigned.map(|assigned| {
            let Some(recipes) = assigned.recipes.as_ref().filter(|_| receiver.saved.is_some())
            else {
                return assigned.value.clone();
            };
            let own = recipes
                .iter()
                .take(MAX_RECIPES)
                .map(|&(recipe, place)| self.peek_in(holder, receiver, place, recipe));
            own.fold(Value { saved: None, ..assigned.value.clone() }, |all, own| Value {
                saved: all.either(&own).saved,
                ..all
            })
        });
        let sources = [saved.as_ref(), initial.as_ref(), set.as_ref()];
        let found = sources.into_iter().flatten().cloned().reduce(|all, value| all.either(&value));
        let found = found.unwrap_or_default();

        let is_object = declared.is_check || found.class.is_some();
        let is_constant = attribute(&field.attributes, "const").is_some();
        // A field that holds a key's state is often replicated.
        let is_gate =
            found.gate.is_some_and(|gate| gate != PRESSED) && found.truth != Truth::UNKNOWN;
        // A flag that only some machines ever raise keeps the others out, unless it is replicated.
        let is_one_sided = assigned.is_some_and(|assigned| {
            !assigned.machines.is_empty()
                && !assigned.machines.meets(Machines::OTHERS)
                && assigned.machines.meets(Machines::REMOTE_OWNER)
        });
        let is_local_player = declared
            .ty
            .is_some_and(|ty| matches!(self.engine.role(ty), Role::Player | Role::Controller))
            && words::Vocabulary("local").is_in(&field.name);
        let datum = match found.datum {
            _ if is_local_player => Datum::Peer(Peer::Local),
            Datum::Text(_) | Datum::Words(_) | Datum::Peer(_) => found.datum,
            Datum::Number(_) if is_constant => found.datum,
            // One that had a name of its own may have been changed under it.
            Datum::Fresh(_) if found.label.is_none() && saved.is_none() => found.datum,
            _ => Datum::Unknown,
        };
        // A switch that every object has set the same way, and that no code changes.
        let switches = saved.as_ref().map_or(&[][..], Value::saved);
        let is_fixed = assigned.is_none()
            && field.class.is_some_and(|class| class == "bool")
            && switches.len() == self.whereabouts(receiver).len();
        let is_all = |state: bool| {
            switches.iter().all(|switch| {
                switch.data.and_then(Data::number) == Some(f64::from(u8::from(state)))
            })
        };
        let setting = [true, false]
            .into_iter()
            .find(|&state| is_fixed && !switches.is_empty() && is_all(state));
        let is_more_exact = found.ty.is_some_and(|own| {
            declared.ty.is_none_or(|ty| self.program[own].lineage.contains(&ty))
        });
        Value {
            truth: if is_gate {
                found.truth
            } else {
                setting.map_or(Truth::UNKNOWN, Truth::constant)
            },
            is_flag: !is_object && assigned.is_some(),
            gate: is_gate.then_some(field.name),
            is_suspect: !is_gate
                && (is_one_sided && saved.is_none()
                    || found.gate.is_some()
                    || self.sounds_suspect(field.name, is_object)),
            is_check: is_object,
            class: found.class.filter(|_| found.saved.is_some()).or(declared.class).or(found.class),
            ty: if is_more_exact && assigned.is_none() {
                found.ty
            } else {
                declared.ty.or(found.ty)
            },
            saved: found.saved,
            datum,
            depth: u16::MAX,
            ..declared
        }
    }
}
