//! What a name or a member refers to, and what setting one does.

use std::sync::Arc;

use super::engine::Invocation;
use super::expressions::is_object;
use super::machines::{Machines, Truth};
use super::play::Role;
use super::survey::{Assigned, Target};
use super::value::Peer;
use super::value::{Arguments, Callable, Datum, PRESSED, Saved, Value};
use super::walk::{Mode, Walk};
use crate::Name;
use crate::code::{Expr, Variable};
use crate::program::{MAX_INSTANCES, NodeId, TypeId, attribute};
use crate::scene::Data;
use crate::words::{self, Vocabulary};

/// How many recent assignments to properties are remembered along a path.
const MEMORY: usize = 64;
/// How many of the assignments to a field are worked out again for each object.
const MAX_RECIPES: usize = 4;
const SINGLETON: Vocabulary = Vocabulary("Instance instance Singleton singleton");

impl<'a> Walk<'a, '_> {
    /// Any object of a class.
    pub fn instance(&self, ty: TypeId) -> Value<'a> {
        let class = &self.program[ty];
        let saved = class.instances.iter().map(|&node| Saved { node, data: None });
        Value {
            class: Some(class.name),
            ty: Some(ty),
            saved: (!class.instances.is_empty()).then(|| saved.collect()),
            is_check: true,
            ..Value::default()
        }
    }

    /// Any of some nodes.
    pub fn nodes(&self, nodes: impl IntoIterator<Item = NodeId>) -> Value<'a> {
        self.any_of(nodes.into_iter().map(|node| Saved { node, data: None }).collect())
    }

    /// The nodes that a value may be, which for an object of a known class may be any that has it.
    pub fn whereabouts(&self, value: &Value<'a>) -> Vec<NodeId> {
        match (&value.saved, value.ty) {
            (None, Some(ty)) => self.program[ty].instances.clone(),
            _ => value.nodes().collect(),
        }
    }

    fn any_of(&self, mut saved: Vec<Saved<'a>>) -> Value<'a> {
        saved.sort_by_key(|saved| saved.node);
        saved.dedup_by_key(|saved| (saved.node, saved.data.map(std::ptr::from_ref)));
        saved.truncate(MAX_INSTANCES);
        let mut nodes = saved.iter().filter(|saved| saved.data.is_none()).map(|saved| saved.node);
        let first = nodes.clone().next();
        let mut types = nodes.by_ref().map(|node| self.program.type_of(node));
        // The nearest class that they all share.
        let lineage = types.next().flatten().map_or(&[][..], |ty| &self.program[ty].lineage);
        let others: Vec<_> = types.flatten().collect();
        let is_shared =
            |ty: &&TypeId| others.iter().all(|&own| self.program[own].lineage.contains(ty));
        Value {
            class: first.map(|node| self.program.scenes.node(node).class),
            ty: lineage.iter().find(is_shared).copied(),
            is_check: first.is_some(),
            saved: (!saved.is_empty()).then(|| saved.into()),
            ..Value::default()
        }
    }

    /// What scenes have saved under a name in an object.
    pub fn saved_property(&self, receiver: &Value<'a>, name: &str) -> Value<'a> {
        let nodes = self.whereabouts(receiver);
        let own = nodes.into_iter().filter_map(|node| self.program.property(node, name));
        let inner = receiver.saved().iter();
        let inner = inner.filter_map(|saved| Some((saved.node, saved.data?.get(name)?)));
        let mut found = Vec::new();
        for (node, data) in own.chain(inner) {
            let items =
                if let Data::List(items) = data { items } else { std::slice::from_ref(data) };
            for item in items.iter().filter(|&item| *item != Data::Null).take(MAX_INSTANCES) {
                found.push(match self.program.scenes.follow(node, item) {
                    Some(node) => Saved { node, data: None },
                    None => Saved { node, data: Some(item) },
                });
            }
        }
        if found.is_empty() { Value::default() } else { self.any_of(found) }
    }

    /// What a property of an object was last set to on the way here, or was made with.
    pub fn recall(&self, object: &Value<'a>, property: &str) -> Option<Value<'a>> {
        let mut memory = self.memory.iter().rev();
        let set = memory.find(|(label, name, _)| Some(*label) == object.label && name == property);
        match (set, &object.datum) {
            (Some((.., value)), _) => Some(value.clone()),
            (None, Datum::Fresh(given)) => given.named(property).cloned(),
            (None, _) => None,
        }
    }

    /// Notes that new objects have been given to a function that may fill them in.
    pub(super) fn lend(&mut self, arguments: &Arguments<'a>) {
        for given in arguments.values().filter(|given| matches!(given.datum, Datum::Fresh(_))) {
            self.remember(given, Name::default(), Value::default());
        }
    }

    /// Whether an object is new, and all that has been done to it is known.
    pub fn is_fresh(&self, object: &Value<'a>) -> bool {
        matches!(object.datum, Datum::Fresh(_)) && self.recall(object, "").is_none()
    }

    pub fn remember(&mut self, object: &Value<'a>, property: Name, value: Value<'a>) {
        if self.memory.len() == MEMORY {
            self.memory.remove(0);
        }
        self.memory.extend(object.label.map(|label| (label, property, value)));
    }

    /// Everything that code anywhere sets a property of one of the engine's objects to.
    pub fn ever_set(&self, object: &Value<'a>, property: &str) -> Option<Value<'a>> {
        let property = Name::from(property);
        let targets = self.targets_of(object).into_iter();
        let values = targets.filter_map(|target| self.survey.assigned.get(&(target, property)));
        values.map(|assigned| assigned.value.clone()).reduce(|all, value| all.either(&value))
    }

    fn targets_of(&self, object: &Value<'a>) -> Vec<Target> {
        let named = object.holder.or(self.class()).zip(object.label);
        let named = named.map(|(class, label)| Target::Named(class, label));
        object.nodes().map(Target::Node).chain(named).collect()
    }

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
            let key = (ty, name, receiver.nodes().next(), receiver.saved().len());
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
        let getter = Name::from(&format!("get:{}", field.name));
        if let Some(&getter) = self.program.overloads(&[holder], getter).first() {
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
        let is_local_player = words::Vocabulary("local").is_in(&field.name)
            && declared
                .ty
                .is_some_and(|ty| matches!(self.engine.role(ty), Role::Player | Role::Controller));
        let datum = match found.datum {
            _ if is_local_player => Datum::Peer(Peer::Local),
            Datum::Text(_) | Datum::Words(_) | Datum::Peer(_) => found.datum,
            Datum::Number(_) if is_constant => found.datum,
            // One that had a name of its own may have been changed under it.
            Datum::Fresh(_) if found.label.is_none() && saved.is_none() => found.datum,
            _ => Datum::Unknown,
        };
        let is_more_exact = found.ty.is_some_and(|own| {
            declared.ty.is_none_or(|ty| self.program[own].lineage.contains(&ty))
        });
        Value {
            truth: if is_gate { found.truth } else { Truth::UNKNOWN },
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

    /// Sets a field or a property. `recipe` is the value, if that depends on its own object alone.
    pub(super) fn store(&mut self, assignment: &Invocation<'a>, recipe: Option<&'a Expr>) {
        let Invocation { receiver, name, arguments, place, .. } = assignment;
        let value = arguments.first().cloned().unwrap_or_default();
        let holder = receiver.ty.and_then(|ty| self.program.field(ty, *name)).map(|(ty, _)| ty);
        if self.mode == Mode::Survey {
            let is_blank = value.truth.holds.is_empty();
            let machines = if is_blank { Machines::NONE } else { self.machines() };
            let value = Value {
                depth: u16::MAX,
                truth: value.truth.only(self.machines()),
                ..value.clone()
            };
            let targets = match holder {
                Some(holder) => vec![Target::Field(holder)],
                None => self.targets_of(receiver),
            };
            let recipes = match value.saved {
                Some(_) => recipe.map(|recipe| vec![(recipe, *place)]),
                None => Some(Vec::new()),
            };
            let assigned = Assigned { value, machines, recipes };
            self.notes
                .assignments
                .extend(targets.into_iter().map(|target| (target, *name, assigned.clone())));
        }
        self.remember(receiver, *name, value);
        if self.mode == Mode::Peek {
            return;
        }
        if let Some(setter) = holder.and(Name::from_existing(&format!("set:{name}"))) {
            self.invoke(receiver, setter, arguments, *place, None);
        }
        self.engine.assigned(self, assignment);
    }
}
