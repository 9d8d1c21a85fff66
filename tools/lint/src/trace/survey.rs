//! Reads each function alone, for what the paths through the others depend on: what fields hold,
//! who subscribes to what, and which functions lead to a sound at all.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::engine::Engine;
use super::machines::Machines;
use super::value::{Callable, Datum, Value};
use super::walk::Walk;
use crate::Name;
use crate::code::Expr;
use crate::files::Place;
use crate::program::{MethodId, NodeId, Program, TypeId};

/// What a property is set on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    /// A field that this class declares.
    Field(TypeId),
    /// One of the engine's objects in a scene.
    Node(NodeId),
    /// One of the engine's objects, by the name that a class calls it.
    Named(TypeId, Name),
}

/// Everything that is ever assigned to a property.
#[derive(Clone)]
pub struct Assigned<'a> {
    pub value: Value<'a>,
    /// The machines that can set it to something other than false or null.
    pub machines: Machines,
    /// The expressions that find nodes for it, if each object can work them out for itself.
    pub recipes: Option<Vec<(&'a Expr, Place)>>,
}

#[derive(Clone)]
pub struct Handler<'a> {
    pub callable: Value<'a>,
    /// The class that declares the event, if that is known.
    pub holder: Option<TypeId>,
    /// Those that subscribe.
    pub machines: Machines,
    pub is_doubtful: bool,
}

/// What one function does.
#[derive(Default)]
pub struct Notes<'a> {
    /// Each with the machines that make it, if those are known.
    pub calls: Vec<(MethodId, Option<Machines>)>,
    pub raises: Vec<Name>,
    /// Its play calls, each with the name of its sound.
    pub plays: Vec<(Place, Option<Name>)>,
    pub may_play: bool,
    pub assignments: Vec<(Target, Name, Assigned<'a>)>,
    pub handlers: Vec<(Name, Handler<'a>)>,
}

#[derive(Default)]
pub struct Survey<'a> {
    pub assigned: FxHashMap<(Target, Name), Assigned<'a>>,
    pub handlers: FxHashMap<Name, Vec<Handler<'a>>>,
    /// The functions that can lead to a play.
    pub audible: FxHashSet<MethodId>,
    /// Those that another is seen to call, and on which machines if every caller's are known.
    pub called: FxHashMap<MethodId, Option<Machines>>,
    pub plays: Vec<(MethodId, Place, Option<Name>)>,
}

impl<'a> Survey<'a> {
    pub fn take(program: &'a Program<'a>, engine: &dyn Engine<'a>) -> Self {
        // The first reading learns what fields hold, and the second resolves the calls on them.
        let first = Self::default().improve(program, engine);
        first.improve(program, engine)
    }

    fn improve(&self, program: &'a Program<'a>, engine: &dyn Engine<'a>) -> Self {
        let methods: Vec<MethodId> = program.methods().collect();
        let mut next = Self::default();
        let (mut callers, mut raises) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        let mut waiting = Vec::new();
        // A few thousand at a time, so that their notes are never all in memory.
        for methods in methods.chunks(4096) {
            // Neighbours share what they learn of fields, in runs that no thread's timing changes.
            let read = |run: &[MethodId]| {
                let mut walk = Walk::new(program, engine, self);
                run.iter().map(|&method| (method, walk.survey(method))).collect::<Vec<_>>()
            };
            let notes: Vec<_> = methods.par_chunks(256).flat_map_iter(read).collect();
            for (method, notes) in notes {
                for (callee, machines) in notes.calls.into_iter().filter(|call| call.0 != method) {
                    callers.entry(callee).or_default().push(method);
                    let known = next.called.entry(callee).or_insert(machines);
                    *known = known.zip(machines).map(|(some, more)| some | more);
                }
                waiting.extend((notes.may_play || !notes.plays.is_empty()).then_some(method));
                raises.extend(notes.raises.into_iter().map(|event| (method, event)));
                next.plays.extend(notes.plays.into_iter().map(|(at, label)| (method, at, label)));
                for (event, handler) in notes.handlers {
                    next.handlers.entry(event).or_default().push(handler);
                }
                for (target, name, new) in notes.assignments {
                    next.assigned
                        .entry((target, name))
                        .and_modify(|old| old.add(&new))
                        .or_insert(new);
                }
            }
        }
        for (method, event) in raises {
            for handler in next.handlers.get(&event).into_iter().flatten() {
                let Datum::Callable(callable) = &handler.callable.datum else { continue };
                let callees = match &**callable {
                    Callable::Lambda { home, .. } => vec![*home],
                    Callable::Method { receiver, name } => {
                        let callees = super::dispatch::targets(program, receiver, *name);
                        next.called.extend(callees.iter().map(|&callee| (callee, None)));
                        callees
                    }
                };
                callees
                    .into_iter()
                    .for_each(|callee| callers.entry(callee).or_default().push(method));
            }
        }
        while let Some(method) = waiting.pop() {
            if next.audible.insert(method) {
                waiting.extend(callers.remove(&method).unwrap_or_default());
            }
        }
        next
    }
}

impl Assigned<'_> {
    fn add(&mut self, other: &Self) {
        self.value = self.value.either(&other.value);
        self.machines = self.machines | other.machines;
        self.recipes = self
            .recipes
            .take()
            .zip(other.recipes.as_ref())
            .map(|(own, others)| [&own[..], others].concat());
    }
}
