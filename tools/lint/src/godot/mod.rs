//! Godot projects: what the engine's classes and calls mean.

pub mod assets;
mod network;
mod nodes;
mod players;

use rustc_hash::FxHashMap;

use crate::files::FileId;
use crate::program::{MethodId, NodeId, Program, TypeId};
use crate::scene::Data;
use crate::trace::{Arguments, Cause, Engine, Entry, Invocation, Play, Role, Value, Walk};
use crate::{Name, words};

use self::network::Network;

pub struct Godot<'a> {
    program: &'a Program<'a>,
    autoloads: FxHashMap<Name, FileId>,
    network: Network,
    roles: FxHashMap<TypeId, Role>,
    /// The connections that scenes make, by signal: the node that emits, and the node and function
    /// that handle it.
    connections: FxHashMap<Name, Vec<(NodeId, NodeId, Name)>>,
    /// The engine's signal that a scene connects to each function.
    handlers: FxHashMap<(TypeId, Name), Name>,
}

impl<'a> Godot<'a> {
    pub fn new(program: &'a Program<'a>, autoloads: &[(Name, FileId)]) -> Self {
        let mut godot = Self {
            program,
            autoloads: autoloads.iter().copied().collect(),
            network: Network::new(program),
            roles: FxHashMap::default(),
            connections: FxHashMap::default(),
            handlers: FxHashMap::default(),
        };
        for source in program.scenes.nodes() {
            for connection in
                program.scenes.node(source).get("connections").map_or(&[][..], Data::items)
            {
                let signal = connection.get("signal").and_then(Data::text);
                let Some((signal, (target, method))) =
                    signal.zip(nodes::effect(source, connection))
                else {
                    continue;
                };
                let is_own = program
                    .type_of(source)
                    .is_some_and(|class| program.field(class, signal).is_some());
                if is_own {
                    godot.connections.entry(signal).or_default().push((source, target, method));
                } else if let Some(class) = program.type_of(target) {
                    godot.handlers.extend(
                        program[class].lineage.iter().map(|&class| ((class, method), signal)),
                    );
                }
            }
        }
        godot.roles = program.types().map(|class| (class, godot.find_role(class))).collect();
        godot
    }

    /// What a node is for, going by its type and by what it is a part of.
    fn role_of_node(&self, node: NodeId) -> Option<Role> {
        let scenes = &self.program.scenes;
        let mut whole = scenes.upwards(node).map(|node| scenes.node(node));
        let mut is_placed = false;
        let role = whole.find_map(|node| {
            is_placed |= nodes::is_placed(&node.class);
            let is_root = node.parent.is_none() || node.instance_of.is_some();
            if nodes::is_interface(&node.class) {
                Some(Role::Interface)
            } else if is_root && is_placed {
                Some(Role::of_name(&node.name).unwrap_or(Role::Thing))
            } else {
                None
            }
        });
        // A thing in a level is not the level.
        let is_own_root = scenes.parent(node).is_none() || scenes.node(node).instance_of.is_some();
        if role == Some(Role::Match) && !is_own_root && nodes::is_placed(&scenes.node(node).class) {
            Some(Role::Thing)
        } else {
            role
        }
    }

    fn find_role(&self, id: TypeId) -> Role {
        let class = &self.program[id];
        let is_autoload = self.autoloads.values().any(|&file| {
            self.program
                .script(file)
                .or_else(|| self.program.type_of(self.program.scenes.root(file)?))
                == Some(id)
        });
        let placed = class.instances.iter().filter_map(|&node| self.role_of_node(node));
        let placed: Vec<Role> = placed.collect();
        let named = Role::of_name(&class.name);
        if class.natives.iter().any(|base| nodes::is_interface(base))
            || named == Some(Role::Interface)
        {
            Role::Interface
        } else if is_autoload {
            Role::Match
        } else if placed.contains(&Role::Player) {
            Role::Player
        } else if named == Some(Role::Match) && !words::BODY.is_in(&class.name) {
            Role::Match
        } else {
            let is_placed = class.natives.iter().any(|base| nodes::is_placed(base));
            placed.first().copied().or(named).unwrap_or(if is_placed {
                Role::Thing
            } else {
                Role::Match
            })
        }
    }

    /// Signals and callables.
    fn indirect_call(&self, walk: &mut Walk<'a, '_>, call: &Invocation<'a>) -> Option<Value<'a>> {
        let Invocation { receiver, name, arguments, place, .. } = call;
        let text = |position| arguments.get(position, "").and_then(Value::text);
        match name.as_str() {
            "Callable" | "funcref" => return Some(walk.method(arguments.first()?, text(1)?)),
            "emit" => self.emit(walk, receiver, arguments, call),
            "emit_signal" => {
                let signal = walk.member(receiver, text(0)?);
                self.emit(walk, &signal, &arguments.after(1), call);
            }
            "connect" => {
                let signal =
                    text(0).map_or_else(|| receiver.clone(), |name| walk.member(receiver, name));
                let by_name = || Some(walk.method(arguments.get(1, "")?, text(2)?));
                let handler = arguments
                    .values()
                    .find(|given| given.is_callable())
                    .cloned()
                    .or_else(by_name)?;
                walk.subscribe(&signal, &handler, *place);
            }
            "call" | "call_deferred" if receiver.is_callable() => {
                walk.run_callable(receiver, arguments, *place)
            }
            "call" | "call_deferred" => {
                walk.invoke(receiver, text(0)?, &arguments.after(1), *place, None)
            }
            "call_group" => {
                walk.invoke(&Value::default(), text(1)?, &arguments.after(2), *place, None)
            }
            "disconnect" | "is_connected" => {}
            _ => return None,
        }
        Some(Value::default())
    }

    fn emit(
        &self,
        walk: &mut Walk<'a, '_>,
        signal: &Value<'a>,
        arguments: &Arguments<'a>,
        call: &Invocation<'a>,
    ) {
        walk.raise(signal, arguments, call.place);
        let connections =
            signal.label.and_then(|name| self.connections.get(&name)).into_iter().flatten();
        let is_from = |source| {
            let class = self.program.type_of(source);
            signal
                .holder
                .zip(class)
                .is_none_or(|(holder, class)| self.program[class].lineage.contains(&holder))
        };
        walk.one_of(
            connections.filter(|&&(source, ..)| is_from(source)),
            |walk, &(_, target, method)| {
                self.act(walk, target, method, arguments, call.place);
            },
        );
    }
}

impl<'a> Engine<'a> for Godot<'a> {
    fn role(&self, class: TypeId) -> Role {
        self.roles[&class]
    }

    fn is_networked(&self, class: TypeId) -> bool {
        self.network.has(self.program, class)
    }

    fn is_multiplayer(&self) -> bool {
        self.program.types().any(|class| self.is_networked(class))
    }

    /// Players are spawned into a level, so its scene shows no sign of them.
    fn is_in_play(&self, class: TypeId) -> bool {
        let mut scenes =
            self.program[class].instances.iter().map(|&node| self.program.scenes.file(node));
        scenes.any(|scene| !self.program.files.path(scene).contains("addons/"))
    }

    /// A script's remote functions do not make the engine spawn its scene for other peers.
    fn appears_everywhere(&self, class: TypeId) -> bool {
        let scenes = &self.program.scenes;
        self.program[class].instances.iter().any(|&node| {
            let is_in_level = scenes.parent(node).is_some();
            is_in_level || self.network.is_replicated(scenes.file(node))
        })
    }

    fn entry(&self, id: MethodId) -> Option<Entry> {
        let method = &self.program[id];
        let cause = match method.name.as_str() {
            "_ready" | "_enter_tree" => Cause::Spawn,
            "_exit_tree" => Cause::Despawn,
            "_process" | "_physics_process" | "_integrate_forces" => Cause::Simulation,
            "_input"
            | "_unhandled_input"
            | "_unhandled_key_input"
            | "_gui_input"
            | "_input_event"
            | "_pressed" => {
                return Some(Entry::INPUT);
            }
            name if name.strip_prefix("set:").is_some_and(|property| {
                let nodes = self.program[method.owner].instances.iter().copied();
                self.network.synchronises(nodes, property)
            }) =>
            {
                Cause::Simulation
            }
            _ => {
                let entry = self.event(self.handlers.get(&(method.owner, method.name))?);
                // A rigid body's contacts come from each machine's own physics.
                let is_rigid = self.program[method.owner]
                    .natives
                    .iter()
                    .any(|base| base.starts_with("RigidBody"));
                if !is_rigid || entry.cause != Cause::Overlap {
                    return Some(entry);
                }
                Cause::Simulation
            }
        };
        Some(Entry::everywhere(cause))
    }

    fn event(&self, name: &str) -> Entry {
        match name {
            "body_entered" | "body_exited" | "area_entered" | "area_exited" => {
                Entry::everywhere(Cause::Overlap)
            }
            "pressed" | "toggled" | "button_down" | "button_up" | "mouse_entered"
            | "mouse_exited" | "value_changed" | "text_changed" | "text_submitted"
            | "item_selected" | "focus_entered" | "gui_input" | "input_event" => Entry::INPUT,
            _ => Entry::everywhere(Cause::Simulation),
        }
    }

    fn member(
        &self,
        walk: &mut Walk<'a, '_>,
        receiver: &Value<'a>,
        name: Name,
    ) -> Option<Value<'a>> {
        let is_declared =
            receiver.ty.is_some_and(|class| self.program.field(class, name).is_some());
        match name.as_str() {
            _ if is_declared => None,
            "playing" => Some(Value::latch()),
            "owner" => Some(nodes::related(walk, receiver, |node| {
                self.program.scenes.linked(node, "owner")
            })),
            _ => Some(Value {
                label: Some(name),
                ..nodes::of_file(walk, *self.autoloads.get(&name)?)
            }),
        }
    }

    fn call(&self, walk: &mut Walk<'a, '_>, call: &Invocation<'a>) -> Option<Value<'a>> {
        (self.network.call(walk, call))
            .or_else(|| self.play(walk, call))
            .or_else(|| nodes::call(walk, call))
            .or_else(|| self.indirect_call(walk, call))
    }

    fn assigned(&self, walk: &mut Walk<'a, '_>, assignment: &Invocation<'a>) {
        let is_on = assignment.arguments.first().is_some_and(|value| value.truth.fails.is_empty());
        if is_on && matches!(assignment.name.as_str(), "playing" | "autoplay") {
            self.play_node(walk, &assignment.receiver, assignment.place);
        }
    }

    fn standing_plays(&self, walk: &mut Walk<'a, '_>) -> Vec<Play> {
        self.replicated_autoplays(walk)
    }
}
