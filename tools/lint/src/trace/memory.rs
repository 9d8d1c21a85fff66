//! What has been assigned to a property, along this path or anywhere.

use super::engine::Invocation;
use super::machines::Machines;
use super::survey::{Assigned, Target};
use super::value::{Arguments, Datum, Value};
use super::walk::{Mode, Walk};
use crate::Name;
use crate::code::Expr;

/// How many recent assignments to properties are remembered along a path.
const MEMORY: usize = 64;

impl<'a> Walk<'a, '_> {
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
        if let Some(setter) = holder.and_then(|_| Name::from_existing(&["set:", name].concat())) {
            self.invoke(receiver, setter, arguments, *place, None);
        }
        self.engine.assigned(self, assignment);
    }

    /// Notes that a field is a collection with this in it, which may be all that tells its class.
    pub(super) fn add_to(&mut self, collection: &Value<'a>, item: &Value<'a>) {
        if let (Mode::Survey, Some(holder), Some(name)) =
            (self.mode, collection.holder, collection.label)
        {
            let Value { class, ty, ref saved, .. } = *item;
            let value = Value { class, ty, saved: saved.clone(), ..Value::default() };
            let assigned = Assigned { value, machines: Machines::ALL, recipes: None };
            self.notes.assignments.push((Target::Field(holder), name, assigned));
        }
    }

    pub fn remember(&mut self, object: &Value<'a>, property: Name, value: Value<'a>) {
        if self.memory.len() == MEMORY {
            self.memory.remove(0);
        }
        self.memory.extend(object.label.map(|label| (label, property, value)));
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
}
