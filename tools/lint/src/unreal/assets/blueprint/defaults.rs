//! The values of pins that have no wire.

use super::super::mounts::Mounts;
use super::super::package::leaf;
use super::build::{new, unknown, unnamed};
use super::graph::Graphs;
use crate::Name;
use crate::code::Expr;
use crate::files::Place;
use crate::scene::Data;

/// A default that is an object or a class.
pub fn object(category: &str, object: &Data, graphs: &Graphs, mounts: &Mounts) -> Option<Expr> {
    let path = match object {
        Data::Missing(path) => *path,
        Data::Node(export) => {
            format!("{}.{}", mounts.name(graphs.file), graphs.names[*export as usize]).into()
        }
        _ => return None,
    };
    Some(path_value(category, path, mounts))
}

fn path_value(category: &str, path: Name, mounts: &Mounts) -> Expr {
    if category.ends_with("class") {
        Expr::Name(mounts.class_name(&path).into())
    } else {
        Expr::Text(path)
    }
}

/// A default as the editor writes it, for a pin's category and its class, struct or enum.
pub fn literal(
    category: &str,
    class: Option<Name>,
    text: Name,
    place: Place,
    mounts: &Mounts,
) -> Expr {
    match (category, class) {
        ("bool", _) => Expr::Bool(text.eq_ignore_ascii_case("true")),
        // An enum with no default has its first value, whose name we do not know.
        ("byte" | "enum", Some(_)) if text.is_empty() => unknown(),
        ("byte" | "enum", Some(_)) => Expr::Text(leaf(&text).into()),
        ("byte" | "int" | "int64" | "float" | "double" | "real", _) => number(&text),
        ("name" | "string", _) => Expr::Text(text),
        ("object" | "class" | "interface" | "softobject" | "softclass" | "delegate", _) => {
            if matches!(text.as_str(), "" | "None") {
                Expr::Null
            } else {
                path_value(category, text, mounts)
            }
        }
        ("struct", Some(class)) => structure(class, &text, place),
        _ => unknown(),
    }
}

fn number(text: &str) -> Expr {
    match text.trim() {
        "" => Expr::Number(0.0),
        text => text.parse().map_or_else(|_| unknown(), Expr::Number),
    }
}

fn structure(class: Name, text: &str, place: Place) -> Expr {
    let mut tags = text.split('"').skip(1).step_by(2).map(|tag| Expr::Text(tag.into()));
    match class.as_str() {
        "GameplayTag" => tags.next().unwrap_or(Expr::Text("None".into())),
        "GameplayTagContainer" => Expr::Mix(tags.collect()),
        // Either `1,2,3` or `(X=1,Y=2,Z=3)`.
        name if name == "Vector" || name.starts_with("Vector_NetQuantize") => {
            let mut parts =
                text.trim_matches(['(', ')']).split(',').filter_map(|part| part.rsplit('=').next());
            let axes = [(); 3].map(|()| unnamed(number(parts.next().unwrap_or(""))));
            new("Vector".into(), axes.into(), place)
        }
        _ if matches!(text, "" | "()") => new(class, Vec::new(), place),
        _ => unknown(),
    }
}
