//! Godot's remote calls and machine tests, in versions 3 and 4.

use rustc_hash::FxHashSet;

use crate::Name;
use crate::code::{Attribute, Expr};
use crate::files::FileId;
use crate::program::{MethodId, NodeId, Program, TypeId};
use crate::scene::Data;
use crate::trace::{Datum, Invocation, Machines, Peer, Route, Value, Walk};
use crate::words::{self, Vocabulary};

/// Nodes that carry a player's input to a body that the server keeps.
const INPUT: Vocabulary = Vocabulary("input");

pub struct Network {
    /// Whether players are given more than their input. If not, authority means the server.
    delegates_bodies: bool,
    /// Classes that set their own authority.
    claimants: FxHashSet<TypeId>,
    /// Scenes that a spawner lists, or that hold a synchronizer.
    replicated: FxHashSet<FileId>,
    /// The properties that synchronizers replicate.
    synchronised: FxHashSet<(NodeId, Name)>,
}

impl Network {
    pub fn new(program: &Program<'_>) -> Self {
        let mut network = Self {
            delegates_bodies: false,
            claimants: FxHashSet::default(),
            replicated: FxHashSet::default(),
            synchronised: FxHashSet::default(),
        };
        for class in program.types() {
            program[class].visit(&mut |expression| {
                let Expr::Call(call) = expression else { return };
                match call.callee.word().unwrap_or_default().as_str() {
                    "set_multiplayer_authority" | "set_network_master" => {}
                    "add_spawnable_scene" => {
                        let path = call.arguments.first().and_then(|given| given.value.word());
                        let locate = |path: Name| (program.spelling.locate)(call.place.file, &path);
                        return network.replicated.extend(path.and_then(locate));
                    }
                    _ => return,
                }
                let mut is_for_input = INPUT.is_in(&program[class].name);
                call.callee.visit(&mut |part| {
                    is_for_input |= part.word().is_some_and(|word| INPUT.is_in(&word))
                });
                network.delegates_bodies |= !is_for_input;
                network.claimants.extend(matches!(call.callee, Expr::Name(_)).then_some(class));
            });
        }
        for id in program.scenes.nodes() {
            let node = program.scenes.node(id);
            let list = |name| node.get(name).map_or(&[][..], Data::items);
            let spawned = list("_spawnable_scenes").iter();
            network.replicated.extend(
                spawned.filter_map(
                    |scene| if let Data::File(file) = scene { Some(*file) } else { None },
                ),
            );
            if node.class == "MultiplayerSynchronizer" {
                network.replicated.insert(node.place.file);
            }
            network.synchronised.extend(list("synced").iter().filter_map(|record| {
                program.scenes.follow(id, record.get("node")?).zip(record.get("property")?.text())
            }));
        }
        network
    }

    pub fn is_replicated(&self, scene: FileId) -> bool {
        self.replicated.contains(&scene)
    }

    pub fn synchronises(&self, mut nodes: impl Iterator<Item = NodeId>, property: &str) -> bool {
        let property = Name::from(property);
        nodes.any(|node| self.synchronised.contains(&(node, property)))
    }

    pub fn has(&self, program: &Program<'_>, class: TypeId) -> bool {
        let mut functions =
            program[class].lineage.iter().flat_map(|&class| program[class].functions());
        functions
            .any(|function| function.attributes.iter().any(|attribute| mode(attribute).is_some()))
            || program[class]
                .instances
                .iter()
                .any(|&node| self.is_replicated(program.scenes.file(node)))
    }

    pub fn call<'a>(&self, walk: &mut Walk<'a, '_>, call: &Invocation<'a>) -> Option<Value<'a>> {
        let Invocation { receiver, name, .. } = call;
        let is_servers = || {
            let class = receiver.ty.map(|class| &walk.program[class]);
            let name = class.map(|class| class.name).or(receiver.label).unwrap_or_default();
            let is_claimed = class
                .is_some_and(|class| class.lineage.iter().any(|id| self.claimants.contains(id)));
            !is_claimed
                && !INPUT.is_in(&name)
                && (!self.delegates_bodies || words::CREATURE.is_in(&name))
        };
        Some(match name.as_str() {
            "is_server" | "is_network_server" => Value::gate(*name, Machines::SERVER),
            "is_multiplayer_authority" | "is_network_master" => {
                Value::gate(*name, if is_servers() { Machines::SERVER } else { Machines::OWNER })
            }
            "get_unique_id" | "get_network_unique_id" => Value::local_peer(*name),
            "get_multiplayer_authority" | "get_network_master" if is_servers() => {
                Datum::Number(1.0).into()
            }
            "get_multiplayer_authority" | "get_network_master" => Datum::Peer(Peer::Owner).into(),
            // Who may send a message says nothing of who gets it.
            "get_remote_sender_id" | "get_rpc_sender_id" => Value::default(),
            "is_playing" => Value::latch(),
            "is_action_pressed"
            | "is_action_just_pressed"
            | "is_action_just_released"
            | "is_key_pressed"
            | "is_mouse_button_pressed" => Value::pressed(),
            "rpc" | "rpc_unreliable" => send(walk, call, false)?,
            "rpc_id" | "rpc_unreliable_id" => send(walk, call, true)?,
            _ => return None,
        })
    }
}

/// An annotation only makes a function callable, and the call chooses its audience.
fn send<'a>(
    walk: &mut Walk<'a, '_>,
    call: &Invocation<'a>,
    is_addressed: bool,
) -> Option<Value<'a>> {
    let Invocation { receiver, arguments, place, .. } = call;
    let first = usize::from(is_addressed);
    let program = walk.program;
    let is_remote = |name| {
        program.methods_named(name).iter().any(|&id| {
            program[id].definition.attributes.iter().any(|attribute| mode(attribute).is_some())
        })
    };
    let (object, function, skipped) = match (receiver.as_method(), receiver.label) {
        (Some((object, function)), _) => (object.clone(), function, first),
        (None, Some(function)) if receiver.ty.is_none() && is_remote(function) => {
            (Value::default(), function, first)
        }
        (None, _) => (receiver.clone(), arguments.get(first, "")?.text()?, first + 1),
    };
    let address = arguments.first().filter(|_| is_addressed);
    let route = |method: MethodId| {
        // An override is as remote as what it overrides.
        let lineage = program[program[method].owner].lineage.iter();
        let namesakes = lineage.flat_map(|&class| program.overloads(&[class], function));
        let mut route =
            namesakes.flat_map(|&id| &program[id].definition.attributes).find_map(mode)?;
        let receivers = match address.map(|address| &address.datum) {
            None | Some(Datum::Number(0.0)) => return Some(route),
            Some(Datum::Number(1.0)) => Machines::SERVER,
            Some(Datum::Symbol(_, name)) if name.contains("SERVER") => Machines::SERVER,
            Some(_) => {
                route.has_one_sender = true;
                Machines::OWNER
            }
        };
        Some(Route { receivers, runs_on_sender: None, ..route })
    };
    walk.invoke(&object, function, &arguments.after(skipped), *place, Some(&route));
    Some(Value::default())
}

/// Where a broadcast goes, if the attribute makes a function remote.
fn mode(attribute: &Attribute) -> Option<Route> {
    let (receivers, is_local) = match attribute.name.as_str() {
        "rpc" => (Machines::ALL, attribute.has("call_local")),
        "remote" | "puppet" | "slave" => (Machines::ALL, false),
        "remotesync" | "sync" | "puppetsync" => (Machines::ALL, true),
        "master" => (Machines::OWNER, false),
        "mastersync" => (Machines::OWNER, true),
        _ => return None,
    };
    let is_open = attribute.has("any_peer")
        || !matches!(attribute.name.as_str(), "rpc" | "puppet" | "puppetsync" | "slave");
    Some(Route {
        runs_on_sender: Some(is_local),
        has_one_sender: !is_open,
        ..Route::new(Machines::ALL, receivers)
    })
}
