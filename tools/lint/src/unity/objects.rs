//! Finds the game objects and components that Unity code asks for.

use crate::Name;
use crate::program::NodeId;
use crate::scene::Data;
use crate::trace::{Datum, Invocation, Value, Walk};

/// The game objects that a value is, or is on.
pub fn game_objects<'a>(walk: &Walk<'a, '_>, value: &Value<'a>) -> Vec<NodeId> {
    let scenes = &walk.program.scenes;
    let object = |node| scenes.upwards(node).find(|&node| scenes.node(node).class == "GameObject");
    walk.whereabouts(value).into_iter().filter_map(object).collect()
}

pub fn member<'a>(walk: &Walk<'a, '_>, receiver: &Value<'a>, name: Name) -> Option<Value<'a>> {
    let scenes = &walk.program.scenes;
    let objects = || game_objects(walk, receiver).into_iter();
    let found = match name.as_str() {
        "gameObject" | "transform" | "NetworkObject" | "netIdentity" => walk.nodes(objects()),
        "parent" if receiver.has_class("GameObject") => {
            walk.nodes(objects().filter_map(|node| scenes.parent(node)))
        }
        "root" if receiver.has_class("GameObject") => {
            walk.nodes(objects().filter_map(|node| scenes.upwards(node).last()))
        }
        "clip" if receiver.has_class("AudioSource") => {
            return Some(Value {
                label: receiver.label,
                ..walk.saved_property(receiver, "m_audioClip")
            });
        }
        "isPlaying" => return Some(Value::latch()),
        _ => return None,
    };
    let datum = if receiver.is_local() { receiver.datum.clone() } else { Datum::Unknown };
    Some(Value { class: Some("GameObject".into()), is_check: true, datum, ..found })
}

pub fn call<'a>(walk: &Walk<'a, '_>, call: &Invocation<'a>) -> Option<Value<'a>> {
    let Invocation { receiver, name, type_argument, arguments, place } = call;
    let (program, scenes) = (walk.program, &walk.program.scenes);
    let objects = || game_objects(walk, receiver).into_iter();
    if matches!(name.as_str(), "Find" | "GetChild") && receiver.has_class("GameObject") {
        let path = arguments.first()?.text().unwrap_or_default();
        let child =
            |node, name| scenes.children(node).find(|&child| scenes.node(child).name == name);
        let found = walk.nodes(objects().filter_map(|node| path.split('/').try_fold(node, child)));
        return Some(Value { class: receiver.class, is_check: true, ..found });
    }
    let class = (*type_argument)?;
    let ty = program.find(class, place.file);
    let is_wanted = |&node: &NodeId| match ty {
        Some(ty) => program.type_of(node).is_some_and(|own| program[own].lineage.contains(&ty)),
        None => scenes.node(node).class == class,
    };
    let on = |object| scenes.children(object).filter(is_wanted);
    let found: Vec<NodeId> = match name.as_str() {
        "AddComponent" => {
            return Some(Value {
                class: Some(class),
                ty,
                is_check: true,
                ..Datum::Fresh(Default::default()).into()
            });
        }
        "GetComponent" => objects().filter_map(|object| on(object).next()).collect(),
        "GetComponents" => objects().flat_map(on).collect(),
        "GetComponentInChildren" => {
            objects().filter_map(|object| scenes.downwards(object).flat_map(on).next()).collect()
        }
        "GetComponentsInChildren" => {
            objects().flat_map(|object| scenes.downwards(object).flat_map(on)).collect()
        }
        "GetComponentInParent" => {
            objects().filter_map(|object| scenes.upwards(object).flat_map(on).next()).collect()
        }
        _ => return None,
    };
    let datum = if receiver.is_local() { receiver.datum.clone() } else { Datum::Unknown };
    Some(Value {
        class: Some(class),
        ty,
        is_check: true,
        datum,
        depth: receiver.depth,
        ..walk.nodes(found)
    })
}

/// The functions that a saved `UnityEvent` calls, each with its target.
pub fn persistent_calls(holder: NodeId, event: &Data) -> Vec<(NodeId, Name)> {
    let mut calls = Vec::new();
    event.visit(&mut |data| {
        if let (Some(&Data::Node(target)), Some(&Data::Text(name))) =
            (data.get("m_Target"), data.get("m_MethodName"))
        {
            calls.push((holder.beside(target), name));
        }
    });
    calls
}
