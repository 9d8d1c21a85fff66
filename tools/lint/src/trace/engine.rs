//! What the tracer needs to be told about an engine.

use super::machines::{Machines, Route};
use super::play::{Cause, Play, Role};
use super::value::{Arguments, Value};
use super::walk::Walk;
use crate::Name;
use crate::files::Place;
use crate::program::{MethodId, NodeId, TypeId};

/// When and where the engine runs a function or a handler.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub cause: Cause,
    pub machines: Machines,
}

impl Entry {
    pub const INPUT: Self = Self { cause: Cause::Input, machines: Machines::OWNER };

    pub fn everywhere(cause: Cause) -> Self {
        Self { cause, machines: Machines::ALL }
    }
}

/// A call, with its parts worked out.
pub struct Invocation<'a> {
    pub receiver: Value<'a>,
    pub name: Name,
    pub type_argument: Option<Name>,
    pub arguments: Arguments<'a>,
    pub place: Place,
}

/// The meaning of one engine's API.
pub trait Engine<'a>: Sync {
    fn role(&self, class: TypeId) -> Role;

    /// Whether a class's objects are replicated.
    fn is_networked(&self, class: TypeId) -> bool;

    /// Whether the project has any networking at all.
    fn is_multiplayer(&self) -> bool;

    /// Whether a class that is not replicated is nevertheless a part of the networked game.
    fn is_in_play(&self, class: TypeId) -> bool;

    /// Whether a class can have no object in the game, or only in a sample that came with some art.
    fn is_unused(&self, _class: TypeId) -> bool {
        false
    }

    /// Whether an object of a class, once one machine has made it, appears on the others too.
    fn appears_everywhere(&self, class: TypeId) -> bool {
        self.is_networked(class)
    }

    /// Whether the camera goes with the player though the game's code does nothing about it.
    fn follows_player(&self) -> bool {
        false
    }

    /// Whether a sound asset carries attenuation of its own.
    fn has_attenuation(&self, _asset: NodeId) -> bool {
        false
    }

    /// The machines that can run a function at all, as only a server has a game mode.
    fn presence(&self, _method: MethodId) -> Machines {
        Machines::ALL
    }

    /// Set if the engine itself calls a function.
    fn entry(&self, method: MethodId) -> Option<Entry>;

    /// Set if a plain call to a function is sent over the network.
    fn route(&self, _method: MethodId, _arguments: &Arguments<'a>) -> Option<Route> {
        None
    }

    /// When the handlers of one of the engine's own events run.
    fn event(&self, name: &str) -> Entry;

    /// The value of one of the engine's own properties or globals.
    fn member(
        &self,
        walk: &mut Walk<'a, '_>,
        receiver: &Value<'a>,
        name: Name,
    ) -> Option<Value<'a>>;

    /// Carries out one of the engine's own calls.
    fn call(&self, walk: &mut Walk<'a, '_>, call: &Invocation<'a>) -> Option<Value<'a>>;

    /// Does whatever follows from setting a property, such as replicating it.
    fn assigned(&self, walk: &mut Walk<'a, '_>, assignment: &Invocation<'a>);

    /// Sounds that play with no call.
    fn standing_plays(&self, walk: &mut Walk<'a, '_>) -> Vec<Play>;
}
