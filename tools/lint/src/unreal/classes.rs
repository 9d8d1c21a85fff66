//! What each of an Unreal project's classes is for, and where its objects are.

use rustc_hash::FxHashMap;

use crate::code::{Expr, Variable};
use crate::program::{Method, Program, TypeId, attribute};
use crate::trace::{Machines, Role};
use crate::{Name, words};

pub struct Profile {
    pub role: Role,
    pub presence: Machines,
    pub is_replicated: bool,
    /// It has a remote call of its own.
    pub sends: bool,
    /// Its code changes a sound's attenuation after starting it.
    pub adjusts_attenuation: bool,
}

/// What one class's own code and defaults set.
#[derive(Default)]
struct Settings {
    replicates: bool,
    /// It has a remote call. Single-player games have replicated fields too, from templates.
    sends: bool,
    policy: Option<Name>,
    adjusts_attenuation: bool,
}

pub struct Classes {
    pub has_networking: bool,
    profiles: FxHashMap<TypeId, Profile>,
    /// The clients that get a replicated field, where that is not all of them.
    conditions: FxHashMap<(TypeId, Name), Machines>,
}

impl Classes {
    pub fn new(program: &Program<'_>) -> Self {
        let mut conditions = FxHashMap::default();
        let settings: FxHashMap<_, _> =
            program.types().map(|id| (id, read_settings(program, id, &mut conditions))).collect();
        let profile = |id: TypeId| {
            let mut inherited = program[id].lineage.iter().map(|id| &settings[id]);
            let is = |kinds| descends(program, id, kinds);
            let presence = match inherited.clone().find_map(|settings| settings.policy) {
                _ if is("GameMode GameModeBase AIController GameSession") => Machines::SERVER,
                _ if program[id].natives.iter().any(|base| base.starts_with("BT")) => {
                    Machines::SERVER
                }
                Some(policy) if policy == "LocalOnly" => Machines::OWNER,
                Some(policy) if policy == "ServerOnly" => Machines::SERVER,
                _ if is("PlayerController GameplayAbility") => Machines::OWNER_AND_SERVER,
                _ => Machines::ALL,
            };
            Profile {
                role: role(program, id),
                presence,
                sends: settings[&id].sends,
                is_replicated: is("Pawn Character GameplayAbility")
                    || inherited.clone().any(|own| own.replicates),
                adjusts_attenuation: inherited.any(|settings| settings.adjusts_attenuation),
            }
        };
        let mut profiles: FxHashMap<_, _> = program.types().map(|id| (id, profile(id))).collect();

        // A component is a part of whatever holds it.
        for holder in program.types().filter(|&id| {
            descends(program, id, "Pawn Character Controller GameState GameStateBase")
        }) {
            let Profile { role, presence, is_replicated, .. } = profiles[&holder];
            let parts = program[holder]
                .fields()
                .filter_map(|field| program.find(field.class?, field.place.file));
            for part in parts.filter(|&part| descends(program, part, "Component")) {
                let profile = profiles.get_mut(&part).filter(|part| part.role != Role::Interface);
                // A controller or a game state often only points to a pawn's component.
                if let Some(profile) =
                    profile.filter(|part| role == Role::Player || part.role != Role::Player)
                {
                    profile.role = if presence == Machines::SERVER { profile.role } else { role };
                    profile.is_replicated |= is_replicated;
                }
            }
        }
        let has_networking = settings.values().any(|settings| settings.sends);
        Self { has_networking, profiles, conditions }
    }

    pub fn get(&self, class: TypeId) -> &Profile {
        &self.profiles[&class]
    }

    /// The function that a replicated field calls, and on which clients.
    pub fn replication(&self, class: TypeId, field: &Variable) -> Option<(Name, Machines)> {
        let callback = attribute(&field.attributes, "UPROPERTY")?.get("ReplicatedUsing")?;
        let condition = self.conditions.get(&(class, field.name));
        Some((callback, condition.copied().unwrap_or(Machines::CLIENTS)))
    }

    /// The clients on which a replicated field calls this function, if one does.
    pub fn callback(&self, program: &Program<'_>, method: &Method<'_>) -> Option<Machines> {
        let lineage = program[method.owner].lineage.iter();
        let fields = lineage.flat_map(|&id| program[id].fields().map(move |field| (id, field)));
        let mut callbacks = fields.filter_map(|(id, field)| self.replication(id, field));
        let declared = callbacks.find(|&(callback, _)| callback == method.name);
        let built_in = method.name.starts_with("OnRep_").then_some(Machines::CLIENTS);
        declared.map(|(_, machines)| machines).or(built_in)
    }
}

/// Plug-ins put their own names before the engine's, as in `ModularCharacter`.
fn descends(program: &Program<'_>, class: TypeId, kinds: &str) -> bool {
    kinds.split(' ').any(|kind| program[class].natives.iter().any(|base| base.ends_with(kind)))
}

fn role(program: &Program<'_>, class: TypeId) -> Role {
    let is = |kinds| descends(program, class, kinds);
    let mut names = program[class].lineage.iter().map(|&id| program[id].name);
    if is("Widget HUD Button ButtonBase") {
        Role::Interface
    } else if is("PlayerController PlayerState PlayerCameraManager CheatManager") {
        Role::Controller
    } else if is("Pawn Character") {
        if names.any(|name| words::CREATURE.is_in(&name)) { Role::Thing } else { Role::Player }
    } else if is("GameplayAbility AnimInstance AnimNotify AnimNotifyState")
        || super::cues::is_notify(program, class)
    {
        Role::Thing
    } else if is("Actor Component TriggerBox Volume") && !is("LevelScriptActor") {
        // An actor named for the player is seldom the pawn, and a shop is a building.
        Role::of_name(&program[class].name)
            .filter(|&role| role == Role::Match || role == Role::Interface && is("Component"))
            .unwrap_or(Role::Thing)
    } else {
        Role::Match
    }
}

fn read_settings(
    program: &Program<'_>,
    class: TypeId,
    conditions: &mut FxHashMap<(TypeId, Name), Machines>,
) -> Settings {
    let defaults = program.scenes.root(program[class].place().file);
    let saved = |name| program.scenes.node(defaults?).get(name);
    let function_macros =
        program[class].functions().map(|function| attribute(&function.attributes, "UFUNCTION"));
    let field_macros =
        program[class].fields().map(|field| attribute(&field.attributes, "UPROPERTY"));
    let sends = function_macros
        .flatten()
        .any(|macro_| ["Server", "Client", "NetMulticast"].iter().any(|word| macro_.has(word)));
    let is_remote = sends
        || field_macros
            .flatten()
            .any(|macro_| macro_.has("Replicated") || macro_.get("ReplicatedUsing").is_some());
    let greets_players =
        program[class].functions().any(|function| function.name.ends_with("PostLogin"));
    let mut settings = Settings {
        sends: sends || greets_players,
        replicates: is_remote
            || greets_players
            || saved("bReplicates").and_then(|flag| flag.number()) == Some(1.0),
        policy: saved("NetExecutionPolicy").and_then(|policy| policy.text()),
        adjusts_attenuation: false,
    };
    program[class].visit(&mut |expression| {
        let (name, values): (_, Vec<&Expr>) = match expression {
            Expr::Assign(assign) => (assign.target.word(), vec![&assign.value]),
            Expr::Call(call) => {
                (call.callee.word(), call.arguments.iter().map(|given| &given.value).collect())
            }
            _ => return,
        };
        let word = |index: usize| values.get(index).and_then(|value| value.word());
        match name.unwrap_or_default().as_str() {
            "bReplicates" | "SetReplicates" | "SetIsReplicatedByDefault" => {
                settings.replicates |= word(0).is_some_and(|word| word == "true");
            }
            "NetExecutionPolicy" => settings.policy = word(0),
            "AdjustAttenuation"
            | "AttenuationSettings"
            | "SetAttenuationSettings"
            | "bOverrideAttenuation"
            | "SetOverrideAttenuation" => settings.adjusts_attenuation = true,
            "DOREPLIFETIME_CONDITION" | "DOREPLIFETIME_CONDITION_NOTIFY" => {
                let machines = match word(2).unwrap_or_default().as_str() {
                    "COND_OwnerOnly" | "COND_AutonomousOnly" | "COND_ReplayOrOwner" => {
                        Machines::REMOTE_OWNER
                    }
                    "COND_SkipOwner" | "COND_SimulatedOnly" | "COND_SimulatedOnlyNoReplay" => {
                        Machines::OTHERS
                    }
                    _ => return,
                };
                conditions.extend(word(1).map(|field| ((class, field), machines)));
            }
            _ => {}
        }
    });
    settings
}
