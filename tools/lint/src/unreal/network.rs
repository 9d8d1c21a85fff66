//! Unreal's remote calls, and its tests of the machine.

use crate::Name;
use crate::program::{Method, Program};
use crate::trace::{Arguments, Datum, Machines, Role, Route, Value};

const ROLES: &[(&str, Machines)] = &[
    ("ROLE_None", Machines::NONE),
    ("ROLE_SimulatedProxy", Machines::OTHERS),
    ("ROLE_AutonomousProxy", Machines::REMOTE_OWNER),
    ("ROLE_Authority", Machines::SERVER),
];

const NET_MODES: &[(&str, Machines)] = &[
    ("NM_Standalone", Machines::NONE),
    ("NM_DedicatedServer", Machines::DEDICATED),
    ("NM_ListenServer", Machines::LISTEN_HOST),
    ("NM_Client", Machines::CLIENTS),
];

/// Its `UFUNCTION` decides, and an override's is on the function that it overrides.
pub fn route(program: &Program<'_>, method: &Method<'_>, role: Role) -> Option<Route> {
    // In C++, to override the function and not its `_Implementation` is to replace the sending.
    let is_stub = method.definition.body.is_some()
        && method.definition.place.line > 0
        && method.definition.name == method.name;
    if is_stub && method.attribute("UFUNCTION").is_none() {
        return None;
    }
    // A plain object has no connection, so its calls stay where they are.
    let class = &program[method.owner];
    if program.is_a(method.owner, "Object")
        && program.overloads(&class.lineage, "CallRemoteFunction".into()).is_empty()
    {
        return None;
    }
    let lineage = program[method.owner].lineage.iter();
    let namesakes = lineage.flat_map(|&class| program.overloads(&[class], method.name));
    let macro_ = namesakes.into_iter().find_map(|&id| program[id].attribute("UFUNCTION"))?;
    if macro_.has("NetMulticast") {
        Some(Route { falls_back: true, ..Route::new(Machines::SERVER, Machines::ALL) })
    } else if macro_.has("Client") {
        Some(Route { falls_back: true, ..Route::new(Machines::SERVER, Machines::OWNER) })
    } else if macro_.has("Server") {
        // The server runs its own call, and only an actor that a client owns brings it another.
        let has_one_sender = role != Role::Player;
        Some(Route { has_one_sender, ..Route::new(Machines::OWNER_AND_SERVER, Machines::SERVER) })
    } else {
        None
    }
}

/// The result of a function or property that differs between machines.
pub fn test<'a>(name: Name, arguments: &Arguments<'a>) -> Option<Value<'a>> {
    let varying = |cases| Value { label: Some(name), ..Datum::Varying(cases).into() };
    Some(match name.trim_start_matches("K2_") {
        "IsLocallyControlled"
        | "IsLocalController"
        | "IsLocalPlayerController"
        | "IsLocallyViewed"
        | "IsLocallyControlledPlayer"
        | "HasLocalNetOwner"
        | "IsInstigatorLocallyControlled"
        | "IsInstigatorLocallyControlledPlayer" => Value::gate(name, Machines::OWNER),
        "HasAuthority" | "IsServer" | "IsNetAuthority" | "IsOwnerActorAuthoritative" => {
            Value::gate(name, Machines::SERVER)
        }
        "IsDedicatedServer" | "IsRunningDedicatedServer" | "UE_SERVER" => {
            Value::gate(name, Machines::DEDICATED)
        }
        "IsGameWorld" => Value::constant(true),
        "WITH_EDITOR" | "WITH_EDITORONLY_DATA" => Value::constant(false),
        "IsStandalone" => Value::gate(name, Machines::NONE),
        "IsPredictingClient" => Value::gate(name, Machines::REMOTE_OWNER),
        "IsNetMode" => {
            let mode = arguments.first()?;
            Value::gate(name, NET_MODES.iter().find(|(case, _)| mode.is_called(case))?.1)
        }
        "GetNetMode" => varying(NET_MODES),
        "Role" | "GetLocalRole" | "GetOwnerRole" => varying(ROLES),
        "Controller"
        | "GetController"
        | "GetInstigatorController"
        | "GetPlayerControllerFromActorInfo" => {
            Value::existing_on(name, Machines::OWNER_AND_SERVER)
        }
        "GetPlayerController" if arguments.0.is_empty() => {
            Value::existing_on(name, Machines::OWNER_AND_SERVER)
        }
        "GetHUD"
        | "MyHUD"
        | "GetLocalPlayer"
        | "InputComponent"
        | "GetLocalViewingPlayerController" => Value::existing_on(name, Machines::OWNER),
        "GetAuthGameMode" | "GetGameMode" => Value::existing_on(name, Machines::SERVER),
        "GetPlayerController"
        | "GetFirstPlayerController"
        | "GetFirstLocalPlayerController"
        | "GetPlayerPawn"
        | "GetPlayerCharacter"
        | "GetPlayerCameraManager"
        | "GetOwningPlayer"
        | "GetOwningPlayerPawn" => Value::local_peer(name),
        "DoOnce" | "IsPlaying" => Value::latch(),
        _ => return None,
    })
}
