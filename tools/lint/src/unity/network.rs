//! The remote calls and machine tests of Netcode, Mirror, FishNet, PUN and Fusion.

use crate::Name;
use crate::code::{Attribute, Expr};
use crate::program::{Method, MethodId, NodeId, Program, TypeId};
use crate::scene::Node;
use crate::trace::{
    Arguments, Cause, Datum, Entry, Invocation, Machines, Peer, Role, Route, Value, Walk,
};

/// A field of each library's component that gives an object its network identity.
const IDENTITY_FIELDS: &[&str] = &[
    "GlobalObjectIdHash",
    "m_AssetId",
    "_assetId",
    "ObservedComponents",
    "_networkBehaviours",
    "NetworkedBehaviours",
];

pub fn is_network_behaviour(program: &Program<'_>, class: TypeId) -> bool {
    program.is_a(class, "NetworkBehaviour MonoBehaviourPun PunBehaviour")
        || program[class]
            .fields()
            .any(|field| field.class.is_some_and(|class| class == "PhotonView"))
        || program[class]
            .functions()
            .any(|function| function.attributes.iter().any(|attribute| attribute.name == "PunRPC"))
}

/// Whether a component makes its game object a replicated one.
pub fn marks_as_networked(program: &Program<'_>, component: NodeId) -> bool {
    IDENTITY_FIELDS.iter().any(|field| program.scenes.node(component).get(field).is_some())
        || program.type_of(component).is_some_and(|class| program.is_a(class, "NetworkBehaviour"))
}

/// Whether a component is a library's own that replicates an animator, going by its fields.
pub fn is_network_animator(component: &Node) -> bool {
    let fields = [
        ["m_Animator", "TransitionStateInfoList"],
        ["animator", "clientAuthority"],
        ["_animator", "_clientAuthoritative"],
        ["m_SynchronizeLayers", "m_SynchronizeParameters"],
        ["Animator", "SyncSettings"],
    ];
    fields.iter().any(|fields| fields.iter().all(|field| component.get(field).is_some()))
}

/// Fusion's state authority is the server in a hosted game, and a player in a shared one.
pub fn state_authority(program: &Program<'_>) -> Option<Machines> {
    let (mut is_hosted, mut is_shared) = (false, false);
    for class in program.types() {
        program[class].visit(&mut |expression| {
            if let Expr::Member(kind, mode) = expression
                && kind.word().is_some_and(|kind| kind == "GameMode")
            {
                is_hosted |= matches!(mode.as_str(), "Host" | "Server" | "AutoHostOrClient");
                is_shared |= *mode == "Shared";
            }
        });
    }
    (is_hosted != is_shared).then_some(if is_hosted { Machines::SERVER } else { Machines::OWNER })
}

pub fn presence(method: &Method<'_>) -> Machines {
    let has = |names: [&str; 2]| names.iter().any(|name| method.attribute(name).is_some());
    if has(["Server", "ServerCallback"]) {
        Machines::SERVER
    } else if has(["Client", "ClientCallback"]) {
        Machines::PLAYERS
    } else {
        Machines::ALL
    }
}

pub fn entry(program: &Program<'_>, method: &Method<'_>) -> Option<Entry> {
    let (cause, machines) = match method.name.as_str() {
        "OnNetworkSpawn" | "OnStartNetwork" | "Spawned" | "OnPhotonInstantiate" => {
            (Cause::Spawn, Machines::ALL)
        }
        "OnStartClient" => (Cause::Spawn, Machines::PLAYERS),
        "OnStartServer" => (Cause::Spawn, Machines::SERVER),
        "OnStartLocalPlayer" | "OnStartAuthority" => (Cause::Spawn, Machines::OWNER),
        "OnNetworkDespawn" | "OnStopNetwork" | "Despawned" => (Cause::Despawn, Machines::ALL),
        "OnStopClient" => (Cause::Despawn, Machines::PLAYERS),
        "OnStopServer" => (Cause::Despawn, Machines::SERVER),
        "FixedUpdateNetwork" => (Cause::Simulation, Machines::ALL),
        _ => {
            let mut attributes = program[method.owner].fields().flat_map(|field| &field.attributes);
            let is_hook = |attribute: &Attribute| {
                matches!(attribute.name.as_str(), "SyncVar" | "Networked" | "OnChangedRender")
                    && attribute
                        .arguments
                        .iter()
                        .any(|given| given.value.word() == Some(method.name))
            };
            attributes.any(is_hook).then_some((Cause::Message, Machines::PLAYERS))?
        }
    };
    Some(Entry { cause, machines })
}

/// The attribute decides, whatever the function is called.
pub fn route(method: &Method<'_>, arguments: &Arguments<'_>, role: Role) -> Option<Route> {
    // Something that all players share belongs to the server.
    let owner = if role == Role::Match { Machines::SERVER } else { Machines::OWNER };
    let (attribute, mut route) = method.definition.attributes.iter().find_map(|attribute| {
        let is_off = |name| attribute.is_set(name, false);
        let route = match attribute.name.as_str() {
            "ServerRpc" | "Command" => Route {
                has_one_sender: !["RequireOwnership", "requiresAuthority"].into_iter().any(is_off),
                ..Route::new(Machines::PLAYERS, Machines::SERVER)
            },
            "ClientRpc" | "ObserversRpc" => Route::new(Machines::SERVER, Machines::PLAYERS),
            "TargetRpc" => Route::new(Machines::SERVER, Machines::OWNER),
            "Rpc" => universal(attribute, owner),
            _ => return None,
        };
        Some((attribute, route))
    })?;
    let is = |name, value| attribute.is_set(name, value);
    if is("includeOwner", false)
        || is("IncludeOwner", false)
        || is("ExcludeOwner", true)
        || is("excludeOwner", true)
    {
        route.receivers = route.receivers & !owner;
    }
    if is("ExcludeServer", true) {
        route.receivers = route.receivers & Machines::CLIENTS;
    }
    if is("RunLocally", true) || is("InvokeLocal", false) {
        route.runs_on_sender = Some(is("RunLocally", true));
    }
    // A handler that asks who sent it does something else for each.
    let mut classes = method.definition.parameters.iter().filter_map(|parameter| parameter.class);
    route.has_one_sender |= classes.any(|class| {
        matches!(
            class.as_str(),
            "ServerRpcParams" | "RpcParams" | "RpcInfo" | "NetworkConnectionToClient"
        )
    });
    let parameters = method.definition.parameters.iter().enumerate();
    let is_addressed = parameters.into_iter().any(|(index, parameter)| {
        let is_given =
            parameter.value.is_none() || arguments.0.len() > index || arguments.0.is_empty();
        parameter.class.is_some_and(|class| class == "ClientRpcParams") && is_given
            || parameter.attributes.iter().any(|attribute| attribute.name == "RpcTarget")
    });
    Some(if is_addressed { Route { receivers: Machines::OWNER, ..route } } else { route })
}

/// Netcode's `Rpc(SendTo.X)`, and Fusion's `Rpc(RpcSources.X, RpcTargets.Y)`.
fn universal(attribute: &Attribute, owner: Machines) -> Route {
    let mut route = Route::new(Machines::ALL, Machines::ALL);
    route.has_one_sender = attribute.is_set("RequireOwnership", true)
        || attribute.get("InvokePermission").is_some_and(|who| who != "Everyone");
    for given in &attribute.arguments {
        let Expr::Member(kind, who) = &given.value else { continue };
        match (kind.word().unwrap_or_default().as_str(), who.as_str()) {
            ("RpcSources", who) => route.has_one_sender = who != "All",
            ("SendTo", "Server" | "Authority") => route.receivers = Machines::SERVER,
            ("SendTo", "NotServer" | "NotAuthority") => route.receivers = Machines::CLIENTS,
            ("SendTo", "NotOwner") => route.receivers = !owner,
            ("SendTo", "NotMe") => route.runs_on_sender = Some(false),
            ("SendTo", "Me") => {
                (route.receivers, route.runs_on_sender) = (Machines::NONE, Some(true))
            }
            // Fusion's state authority is the server in one mode, and a player in the other.
            ("SendTo", "Owner" | "SpecifiedInParams")
            | ("RpcTargets", "InputAuthority" | "StateAuthority") => {
                route.receivers = Machines::OWNER;
            }
            ("RpcTargets", "Proxies") => route.receivers = Machines::OTHERS,
            _ => {}
        }
    }
    route
}

/// A property that differs between machines.
pub fn test<'a>(receiver: &Value<'a>, name: Name) -> Option<Value<'a>> {
    let machines = match name.as_str() {
        "IsOwner" | "IsLocalPlayer" | "isLocalPlayer" | "isOwned" | "hasAuthority" | "IsMine"
        | "isMine" | "AmOwner" | "HasInputAuthority" | "IsLocal" | "IsLocalClient" => {
            Machines::OWNER
        }
        "IsServer"
        | "isServer"
        | "IsServerInitialized"
        | "IsServerStarted"
        | "IsMasterClient"
        | "isMasterClient"
        | "IsSharedModeMasterClient" => Machines::SERVER,
        "active" if receiver.is_called("NetworkServer") => Machines::SERVER,
        "IsHost" | "IsHostInitialized" | "IsHostStarted" => Machines::LISTEN_HOST,
        "IsClient" | "isClient" | "IsClientInitialized" | "IsClientStarted" => Machines::PLAYERS,
        "isClientOnly" | "IsClientOnly" | "IsClientOnlyInitialized" => Machines::CLIENTS,
        "isServerOnly"
        | "IsServerOnly"
        | "IsServerOnlyInitialized"
        | "UNITY_SERVER"
        | "isBatchMode" => Machines::DEDICATED,
        "IsProxy" => Machines::OTHERS,
        "OfflineMode" | "offlineMode" => Machines::NONE,
        "LocalClientId" | "LocalClient" | "LocalPlayer" | "localPlayer" | "LocalConnection"
            if receiver.ty.is_none() || name == "LocalConnection" =>
        {
            return Some(Value::local_peer(name));
        }
        "ActorNumber" | "ClientId" | "PlayerId" | "netId" if receiver.is_local() => {
            return Some(Value::local_peer(name));
        }
        "OwnerClientId" | "SenderClientId" => return Some(Datum::Peer(Peer::Owner).into()),
        "wasPressedThisFrame" | "wasReleasedThisFrame" | "triggered" if receiver.ty.is_none() => {
            return Some(Value::pressed());
        }
        _ => return None,
    };
    Some(Value::gate(name, machines))
}

/// Input, and PUN's messages, whose audience is chosen where they are sent.
pub fn call<'a>(walk: &mut Walk<'a, '_>, call: &Invocation<'a>) -> Option<Value<'a>> {
    let Invocation { receiver, name, arguments, place, .. } = call;
    let is_key =
        ["GetKey", "GetButton", "GetMouseButton"].iter().any(|start| name.starts_with(start));
    if is_key && receiver.is_called("Input")
        || matches!(name.as_str(), "WasPressedThisFrame" | "WasPerformedThisFrame")
    {
        return Some(Value::pressed());
    }
    let function = arguments.first().filter(|_| name == "RPC")?.text()?;
    let everyone = Route::new(Machines::ALL, Machines::ALL);
    let route = match arguments.get(1, "target")?.word().unwrap_or_default().as_str() {
        "All" | "AllBuffered" | "AllViaServer" | "AllBufferedViaServer" => everyone,
        "Others" | "OthersBuffered" => Route { runs_on_sender: Some(false), ..everyone },
        "MasterClient" => Route::new(Machines::ALL, Machines::SERVER),
        _ => Route { has_one_sender: true, ..Route::new(Machines::ALL, Machines::OWNER) },
    };
    let (program, this) = (walk.program, walk.this());
    let is_own =
        this.ty.is_some_and(|ty| !program.overloads(&program[ty].lineage, function).is_empty());
    let route = |method: MethodId| program[method].attribute("PunRPC").map(|_| route);
    walk.invoke(
        &if is_own { this } else { Value::default() },
        function,
        &arguments.after(2),
        *place,
        Some(&route),
    );
    Some(Value::default())
}
