//! Finds the nodes and resources that GDScript asks for.

use crate::Name;
use crate::files::FileId;
use crate::program::{NodeId, Scenes};
use crate::scene::Data;
use crate::trace::{Datum, Invocation, Value, Walk};

/// Whether one of the engine's classes has a place in the world, in version 3 or 4.
pub fn is_placed(class: &str) -> bool {
    class.ends_with("3D")
        || class.ends_with("2D")
        || class.ends_with("Body")
        || matches!(class, "Spatial" | "Area" | "MeshInstance")
}

pub fn is_interface(class: &str) -> bool {
    [
        "Control",
        "CanvasLayer",
        "Container",
        "Button",
        "Panel",
        "Label",
        "Rect",
        "Popup",
        "Slider",
        "Edit",
    ]
    .iter()
    .any(|kind| class.ends_with(kind))
}

/// The node and the function that a connection or an animation's track calls.
pub fn effect(holder: NodeId, record: &Data) -> Option<(NodeId, Name)> {
    let &Data::Node(target) = record.get("to")? else { return None };
    Some((holder.beside(target), record.get("method")?.text()?))
}

/// A scene's root, a resource, or an object of a script's class.
pub fn of_file<'a>(walk: &Walk<'a, '_>, file: FileId) -> Value<'a> {
    match walk.program.script(file) {
        Some(class) => walk.instance(class),
        None => walk.nodes(walk.program.scenes.root(file)),
    }
}

/// What each of the nodes that a value may be leads to.
pub fn related<'a>(
    walk: &Walk<'a, '_>,
    value: &Value<'a>,
    step: impl Fn(NodeId) -> Option<NodeId>,
) -> Value<'a> {
    let found = walk.nodes(walk.whereabouts(value).into_iter().filter_map(step));
    let datum = if value.is_local() { value.datum.clone() } else { Datum::Unknown };
    Value { is_check: true, datum, ..found }
}

pub fn call<'a>(walk: &Walk<'a, '_>, call: &Invocation<'a>) -> Option<Value<'a>> {
    let Invocation { receiver, name, arguments, place, .. } = call;
    let scenes = &walk.program.scenes;
    let text = arguments.first().and_then(Value::text);
    let depth = arguments.first().map_or(u16::MAX, |given| given.depth);
    Some(match name.as_str() {
        "get_node" | "get_node_or_null" => {
            let label = text.map(|path| path.rsplit(['/', '%']).next().unwrap_or_default().into());
            Value {
                label,
                depth,
                ..related(walk, receiver, |node| follow_path(scenes, node, &text?))
            }
        }
        "find_child" | "find_node" => {
            let find =
                |node| scenes.downwards(node).find(|&inner| Some(scenes.node(inner).name) == text);
            Value { label: text, depth, ..related(walk, receiver, find) }
        }
        "get_parent" => related(walk, receiver, |node| scenes.parent(node)),
        "get_child" => {
            let Datum::Number(index) = arguments.first()?.datum else { return None };
            related(walk, receiver, |node| scenes.children(node).nth(index as usize))
        }
        "load" | "preload" => {
            let file = text.and_then(|path| (walk.program.spelling.locate)(place.file, &path));
            let label =
                file.map(|file| walk.program.stem(file).into()).or(arguments.first()?.label);
            Value { label, depth, ..file.map(|file| of_file(walk, file)).unwrap_or_default() }
        }
        "new" => Value {
            class: receiver.class,
            ty: receiver.ty,
            is_check: true,
            ..Datum::Fresh(Default::default()).into()
        },
        _ => return None,
    })
}

fn follow_path(scenes: &Scenes<'_>, start: NodeId, path: &str) -> Option<NodeId> {
    path.split('/').try_fold(start, |node, part| match (part, part.strip_prefix('%')) {
        (".", _) => Some(node),
        ("..", _) => scenes.parent(node),
        (_, Some(unique)) => {
            [Some(node), scenes.linked(node, "owner")].into_iter().flatten().find_map(|root| {
                scenes.downwards(root).find(|&inner| {
                    scenes.node(inner).name == unique && scenes.is_on(inner, "unique_name_in_owner")
                })
            })
        }
        _ => scenes.children(node).find(|&child| scenes.node(child).name == part),
    })
}
