//! Unity projects: what the engine's classes and calls mean.

pub mod assets;
mod network;
mod objects;
mod sources;
mod usage;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::{MethodId, NodeId, Program, TypeId, attribute};
use crate::scene::Data;
use crate::trace::{
    Arguments, Cause, Engine, Entry, Invocation, Machines, Play, Role, Route, Value, Walk,
};
use crate::{Name, words};

pub struct Unity<'a> {
    program: &'a Program<'a>,
    roles: FxHashMap<TypeId, Role>,
    /// The game objects that are replicated.
    networked: FxHashSet<NodeId>,
    /// For each object or component that scripts refer to, the names of the fields that do.
    referrers: FxHashMap<NodeId, Vec<Name>>,
    /// Functions that the interface's events call.
    button_handlers: FxHashSet<(TypeId, Name)>,
    animation_events: FxHashSet<Name>,
    /// Functions that a library's component calls, at a time of its own.
    callbacks: FxHashSet<(TypeId, Name)>,
    usage: usage::Usage,
    /// Replicated game objects whose animations are replicated too.
    animated: FxHashSet<NodeId>,
    /// Who has Fusion's state authority, if the game is only ever started in one mode.
    state_authority: Option<Machines>,
}

impl<'a> Unity<'a> {
    pub fn new(program: &'a Program<'a>, root: &str) -> Self {
        let scenes = &program.scenes;
        let mut unity = Self {
            program,
            roles: FxHashMap::default(),
            networked: FxHashSet::default(),
            referrers: FxHashMap::default(),
            button_handlers: FxHashSet::default(),
            animation_events: FxHashSet::default(),
            animated: FxHashSet::default(),
            callbacks: FxHashSet::default(),
            usage: usage::Usage::new(program, root),
            state_authority: network::state_authority(program),
        };
        for id in scenes.nodes() {
            let node = scenes.node(id);
            let events = node.get("events").filter(|_| node.class == "AnimationClip");
            unity
                .animation_events
                .extend(events.iter().flat_map(|names| names.items()).filter_map(Data::text));
            if node.class != "MonoBehaviour" {
                continue;
            }
            unity.networked.extend(
                node.parent
                    .filter(|_| network::marks_as_networked(program, id))
                    .map(|parent| id.beside(parent)),
            );
            for (field, data) in &node.properties {
                data.visit(&mut |data| {
                    if let Data::Node(target) = *data {
                        unity.referrers.entry(id.beside(target)).or_default().push(*field);
                    }
                });
                let handlers = match field.as_str() {
                    "m_OnClick" | "onValueChanged" | "m_OnValueChanged" | "m_Delegates" => {
                        &mut unity.button_handlers
                    }
                    _ if program.type_of(id).is_none() => &mut unity.callbacks,
                    _ => continue,
                };
                let calls = objects::persistent_calls(id, data).into_iter();
                handlers.extend(
                    calls.filter_map(|(target, name)| Some((program.type_of(target)?, name))),
                );
            }
        }
        let animators = scenes.nodes().filter(|&id| network::is_network_animator(scenes.node(id)));
        unity.animated = animators.filter_map(|id| unity.networked_root(id)).collect();
        unity.roles = program.types().map(|class| (class, unity.find_role(class))).collect();
        unity
    }

    /// The replicated game object that something is a part of.
    fn networked_root(&self, node: NodeId) -> Option<NodeId> {
        self.program.scenes.upwards(node).filter(|object| self.networked.contains(object)).last()
    }

    fn is_on_player(&self, node: NodeId) -> bool {
        self.networked_root(node).is_some_and(|root| {
            let name = self.program.scenes.node(root).name;
            Role::of_name(&name) == Some(Role::Player)
        })
    }

    fn find_role(&self, id: TypeId) -> Role {
        let class = &self.program[id];
        let is_singleton = class.fields().any(|field| {
            field.class == Some(class.name)
                && attribute(&field.attributes, "static").is_some()
                && !words::IDENTITY.is_in(&field.name)
        });
        let is_component = class.natives.iter().any(|base| base.contains("Behaviour"));
        match Role::of_name(&class.name) {
            Some(Role::Interface) => Role::Interface,
            _ if class.instances.iter().any(|&node| self.is_on_player(node)) => Role::Player,
            _ if is_singleton || !is_component && class.instances.is_empty() => Role::Match,
            role => role.unwrap_or(Role::Thing),
        }
    }

    /// Events, coroutines and messages.
    fn indirect_call(&self, walk: &mut Walk<'a, '_>, call: &Invocation<'a>) -> Option<()> {
        let Invocation { receiver, name, arguments, place, .. } = call;
        let text = arguments.first().and_then(Value::text);
        match name.as_str() {
            "Invoke" | "InvokeRepeating" | "StartCoroutine"
                if text.is_some() && receiver.holder.is_none() =>
            {
                walk.invoke(receiver, text?, &Arguments::default(), *place, None);
            }
            "SendMessage" | "BroadcastMessage" | "SendMessageUpwards" => {
                walk.invoke(&Value::default(), text?, &arguments.after(1), *place, None);
            }
            "Invoke" => {
                walk.raise(receiver, arguments, *place);
                let saved =
                    receiver.saved().iter().filter_map(|saved| Some((saved.node, saved.data?)));
                let calls: Vec<_> = saved
                    .flat_map(|(node, event)| objects::persistent_calls(node, event))
                    .collect();
                walk.one_of(calls, |walk, (target, name)| {
                    let call = Invocation {
                        receiver: walk.nodes([target]),
                        name,
                        type_argument: None,
                        arguments: Arguments::default(),
                        place: *place,
                    };
                    match call.receiver.ty {
                        Some(_) => walk.invoke(&call.receiver, name, &call.arguments, *place, None),
                        None => drop(self.play(walk, &call)),
                    }
                });
            }
            "AddListener" => walk.subscribe(receiver, arguments.first()?, *place),
            "RemoveListener" | "StopCoroutine" => {}
            _ => return None,
        }
        Some(())
    }
}

impl<'a> Engine<'a> for Unity<'a> {
    fn role(&self, class: TypeId) -> Role {
        self.roles[&class]
    }

    fn is_networked(&self, class: TypeId) -> bool {
        network::is_network_behaviour(self.program, class)
            || self.program[class].instances.iter().any(|&node| self.networked_root(node).is_some())
    }

    fn is_multiplayer(&self) -> bool {
        self.program.types().any(|class| network::is_network_behaviour(self.program, class))
    }

    fn is_in_play(&self, class: TypeId) -> bool {
        let is_level =
            |node: &NodeId| self.networked.iter().any(|object| object.beside(0) == node.beside(0));
        self.program[class].instances.iter().any(is_level)
    }

    /// A singleton often makes its own object when it is first asked for.
    fn is_unused(&self, class: TypeId) -> bool {
        let mut lineage = self.program[class].lineage.iter();
        self.usage.unused.contains(&class)
            && self.program[class].natives.iter().any(|base| base.contains("Behaviour"))
            && !lineage.any(|&base| self.program[base].name.contains("Singleton"))
    }

    fn presence(&self, method: MethodId) -> Machines {
        network::presence(&self.program[method])
    }

    fn entry(&self, id: MethodId) -> Option<Entry> {
        let method = &self.program[id];
        let class = &self.program[method.owner];
        if self.usage.unused.contains(&method.owner) {
            return None;
        }
        if let Some(entry) = network::entry(self.program, method) {
            return Some(entry);
        }
        let parameter = method.definition.parameters.first().and_then(|parameter| parameter.class);
        let takes_input = parameter.is_some_and(|class| {
            matches!(class.as_str(), "CallbackContext" | "InputValue" | "PointerEventData")
        });
        let mut heirs = class.descendants.iter().chain([&method.owner]);
        let is_button = heirs.any(|&heir| self.button_handlers.contains(&(heir, method.name)));
        let cause = match method.name.as_str() {
            _ if self.route(id, &Arguments::default()).is_some() => return None,
            "OnMouseDown" | "OnMouseUp" | "OnMouseEnter" | "OnGUI" => return Some(Entry::INPUT),
            _ if takes_input || is_button => return Some(Entry::INPUT),
            // A disabled script never starts, and scripts are often disabled on other players.
            "Start" | "OnEnable" if self.may_be_switched(&class.instances) => Cause::Simulation,
            "Awake" | "Start" | "OnEnable" => Cause::Spawn,
            "OnDestroy" => Cause::Despawn,
            "OnTriggerEnter" | "OnTriggerEnter2D" | "OnTriggerExit" | "OnTriggerExit2D" => {
                Cause::Overlap
            }
            "Update"
            | "FixedUpdate"
            | "LateUpdate"
            | "OnDisable"
            | "OnTriggerStay"
            | "OnCollisionEnter"
            | "OnCollisionEnter2D"
            | "OnControllerColliderHit"
            | "OnParticleCollision" => Cause::Simulation,
            // An animator is not replicated unless the game sees to it.
            _ if self.animation_events.contains(&method.name) => {
                let mut roots =
                    class.instances.iter().filter_map(|&node| self.networked_root(node));
                if roots.any(|root| self.animated.contains(&root)) {
                    Cause::Animation
                } else {
                    Cause::Simulation
                }
            }
            _ if self.callbacks.contains(&(method.owner, method.name)) => Cause::Simulation,
            _ => return None,
        };
        Some(Entry::everywhere(cause))
    }

    fn route(&self, method: MethodId, arguments: &Arguments<'a>) -> Option<Route> {
        let method = &self.program[method];
        network::route(method, arguments, self.role(method.owner))
    }

    fn event(&self, name: &str) -> Entry {
        match name {
            "OnValueChanged" | "OnChange" | "OnListChanged" => Entry::everywhere(Cause::Message),
            "onClick" | "clicked" | "onValueChanged" | "performed" | "started" | "canceled" => {
                Entry::INPUT
            }
            _ => Entry::everywhere(Cause::Simulation),
        }
    }

    fn member(
        &self,
        walk: &mut Walk<'a, '_>,
        receiver: &Value<'a>,
        name: Name,
    ) -> Option<Value<'a>> {
        let authority = self.state_authority.filter(|_| name == "HasStateAuthority");
        let authority = authority.map(|machines| Value::gate(name, machines));
        authority
            .or_else(|| network::test(receiver, name))
            .or_else(|| objects::member(walk, receiver, name))
    }

    fn call(&self, walk: &mut Walk<'a, '_>, call: &Invocation<'a>) -> Option<Value<'a>> {
        network::call(walk, call)
            .or_else(|| self.play(walk, call))
            .or_else(|| objects::call(walk, call))
            .or_else(|| self.indirect_call(walk, call).map(|()| Value::default()))
    }

    fn assigned(&self, _: &mut Walk<'a, '_>, _: &Invocation<'a>) {}

    fn standing_plays(&self, walk: &mut Walk<'a, '_>) -> Vec<Play> {
        self.networked_sources(walk)
    }
}
