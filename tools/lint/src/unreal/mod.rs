//! Unreal projects: what the engine's classes and calls mean.

pub mod assets;
mod classes;
mod cues;
mod network;
mod samples;
mod sounds;

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use self::classes::Classes;
use self::cues::Cues;
use crate::Name;
use crate::program::{MethodId, NodeId, Program, TypeId};
use crate::trace::{
    Arguments, Cause, Engine, Entry, Invocation, Machines, Play, Role, Route, Value, Walk,
};

pub struct Unreal<'a> {
    program: &'a Program<'a>,
    classes: Classes,
    cues: Cues,
    samples: OnceLock<FxHashSet<TypeId>>,
}

/// A class's name without the letter that C++ puts before it.
pub fn bare_class(name: &str) -> &str {
    match name.as_bytes() {
        [b'A' | b'U' | b'F' | b'I', b'A'..=b'Z', ..] => &name[1..],
        _ => name,
    }
}

pub fn bare_function(name: &str) -> &str {
    name.strip_suffix("_Implementation").unwrap_or(name)
}

impl<'a> Unreal<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        Self {
            program,
            classes: Classes::new(program),
            cues: Cues::new(program),
            samples: OnceLock::new(),
        }
    }

    /// Delegates, timers, input bindings and interfaces.
    fn indirect_call(&self, walk: &mut Walk<'a, '_>, call: &Invocation<'a>) -> Option<()> {
        let Invocation { receiver, name, arguments, place, .. } = call;
        let by_name = || Some(walk.method(&walk.this(), arguments.values().find_map(Value::text)?));
        let handler = arguments.values().find(|given| given.is_callable()).cloned();
        match name.as_str() {
            "Broadcast" | "Execute" | "ExecuteIfBound" => walk.raise(receiver, arguments, *place),
            "K2_SetTimer" => walk.run_callable(&by_name()?, &Arguments::default(), *place),
            "AddDynamic" | "AddUniqueDynamic" | "AddUObject" | "AddLambda" | "AddWeakLambda"
            | "AddUFunction" | "BindDynamic" | "BindUObject" | "BindLambda" | "BindWeakLambda"
            | "BindUFunction" => {
                let handler = handler.or_else(by_name)?;
                if receiver.class.is_some_and(|class| class.contains("Timer")) {
                    walk.run_callable(&handler, &Arguments::default(), *place);
                } else {
                    walk.subscribe(receiver, &handler, *place);
                }
            }
            "BindAction" | "BindAxis" | "BindKey" | "BindTouch" | "BindNativeAction" => {
                walk.run_later(&handler?, Entry::INPUT, *place);
            }
            "RemoveDynamic" | "IsAlreadyBound" => {}
            _ => {
                let function = name.strip_prefix("Execute_")?.into();
                let object = Value { ty: receiver.ty, ..arguments.first()?.clone() };
                walk.invoke(&object, function, &arguments.after(1), *place, None);
            }
        }
        Some(())
    }
}

impl<'a> Engine<'a> for Unreal<'a> {
    fn role(&self, class: TypeId) -> Role {
        self.classes.get(class).role
    }

    fn is_networked(&self, class: TypeId) -> bool {
        self.classes.get(class).is_replicated
    }

    fn is_multiplayer(&self) -> bool {
        self.classes.has_networking
    }

    /// A project's own C++ is, but its Blueprints and plug-ins are often samples.
    fn is_in_play(&self, class: TypeId) -> bool {
        let place = self.program[class].place();
        place.line > 0 && !self.program.files.path(place.file).contains("Plugins/")
    }

    fn is_unused(&self, class: TypeId) -> bool {
        self.samples.get_or_init(|| samples::find(self.program, &self.classes)).contains(&class)
    }

    fn follows_player(&self) -> bool {
        true
    }

    fn has_attenuation(&self, asset: NodeId) -> bool {
        sounds::is_attenuated(self.program, asset) == Some(true)
    }

    fn presence(&self, method: MethodId) -> Machines {
        self.classes.get(self.program[method].owner).presence
    }

    fn entry(&self, id: MethodId) -> Option<Entry> {
        let method = &self.program[id];
        if method.attribute("input").is_some() {
            return Some(Entry::INPUT);
        }
        if let Some(machines) = self.classes.callback(self.program, method) {
            return Some(Entry { cause: Cause::Message, machines });
        }
        if let Some(bound) = method.attribute("bound") {
            return Some(self.event(&bound.arguments.last()?.value.word()?));
        }
        let name = ["K2_", "Received_", "Receive"]
            .iter()
            .fold(method.name.as_str(), |name, prefix| name.trim_start_matches(prefix));
        let cause = match name {
            "Construct" | "NativeConstruct" | "OnInitialized" | "NativeOnInitialized" => {
                return Some(Entry::INPUT);
            }
            "AnyDamage" | "PointDamage" | "RadialDamage" | "PossessedBy" | "Possessed"
            | "PostLogin" => {
                return Some(Entry { cause: Cause::Simulation, machines: Machines::SERVER });
            }
            "BeginPlay" | "PostInitializeComponents" => Cause::Spawn,
            _ if method.name == self.program[method.owner].name => Cause::Spawn,
            "Destroyed" | "EndPlay" => Cause::Despawn,
            "ActorBeginOverlap"
            | "NotifyActorBeginOverlap"
            | "ActorEndOverlap"
            | "NotifyActorEndOverlap" => Cause::Overlap,
            "Tick" | "TickComponent" | "NativeTick" | "Hit" | "NotifyHit" | "Landed"
            | "OnLanded" => Cause::Simulation,
            "ActivateAbility" | "ActivateAbilityFromEvent" | "EndAbility" | "OnEndAbility" => {
                Cause::Prediction
            }
            _ if name.starts_with("AnimNotify_") => Cause::Animation,
            "Notify" | "NotifyBegin" | "NotifyEnd"
                if self.program.is_a(method.owner, "AnimNotify AnimNotifyState") =>
            {
                Cause::Animation
            }
            _ if cues::HANDLERS.contains(&name) && cues::is_notify(self.program, method.owner) => {
                Cause::Message
            }
            _ => return None,
        };
        Some(Entry::everywhere(cause))
    }

    fn route(&self, method: MethodId, _: &Arguments<'a>) -> Option<Route> {
        let method = &self.program[method];
        network::route(self.program, method, self.role(method.owner))
    }

    fn event(&self, name: &str) -> Entry {
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        if has(&["Overlap"]) {
            Entry::everywhere(Cause::Overlap)
        } else if has(&[
            "Click",
            "Hover",
            "Pressed",
            "Released",
            "OnText",
            "OnCheck",
            "OnSelection",
        ]) {
            Entry::INPUT
        } else {
            Entry::everywhere(Cause::Simulation)
        }
    }

    fn member(
        &self,
        walk: &mut Walk<'a, '_>,
        receiver: &Value<'a>,
        name: Name,
    ) -> Option<Value<'a>> {
        match name.as_str() {
            "Object" if receiver.saved.is_some() && receiver.ty.is_none() => Some(receiver.clone()),
            "ThisClass" => Some(walk.this()),
            "Location" => cues::location(walk, receiver),
            // Until 4.24 an actor's role was a public field. A game's own field hides it.
            "Role" if receiver.ty.is_some_and(|ty| self.program.field(ty, name).is_none()) => {
                network::test(name, &Arguments::default())
            }
            "Controller"
            | "MyHUD"
            | "InputComponent"
            | "UE_SERVER"
            | "WITH_EDITOR"
            | "WITH_EDITORONLY_DATA" => network::test(name, &Arguments::default()),
            _ => None,
        }
    }

    fn call(&self, walk: &mut Walk<'a, '_>, call: &Invocation<'a>) -> Option<Value<'a>> {
        network::test(call.name, &call.arguments)
            .or_else(|| self.play(walk, call))
            .or_else(|| self.fire_cue(walk, call))
            .or_else(|| self.indirect_call(walk, call).map(|()| Value::default()))
            .or_else(|| sounds::load(walk, call))
    }

    fn assigned(&self, walk: &mut Walk<'a, '_>, assignment: &Invocation<'a>) {
        let field = assignment.receiver.ty.and_then(|ty| self.program.field(ty, assignment.name));
        if let Some((callback, receivers)) =
            field.and_then(|(ty, field)| self.classes.replication(ty, field))
        {
            walk.replicate(assignment, callback, Route::new(Machines::SERVER, receivers));
        }
    }

    fn standing_plays(&self, walk: &mut Walk<'a, '_>) -> Vec<Play> {
        let mut plays = self.cues.standing_plays(self.program);
        plays.extend(sounds::animation_notifies(walk.program));
        plays
    }
}
