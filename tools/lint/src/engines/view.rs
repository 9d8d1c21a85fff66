//! Whether every player sees the same screen. If so, nobody is far from a sound, and flat is right.

use crate::program::{Program, TypeId};
use crate::{Name, words};

/// Whether the game's bodies are mostly two-dimensional.
pub fn is_planar(program: &Program<'_>) -> bool {
    let mut lead = 0;
    for class in program.types().map(|class| &program[class]) {
        let parameters = class.functions().flat_map(|function| &function.parameters);
        let variables = class.fields().chain(parameters).filter_map(|variable| variable.class);
        for name in variables.chain(class.natives.iter().copied()) {
            let is_body =
                ["Body", "body", "Area", "Collider", "Collision", "Node", "Character", "Spatial"]
                    .iter()
                    .any(|kind| name.contains(kind));
            lead += match name.as_str() {
                _ if !is_body => 0,
                _ if name.ends_with("2D") => 1,
                "Rigidbody"
                | "Collider"
                | "Collision"
                | "CharacterController"
                | "Character"
                | "Spatial"
                | "KinematicBody"
                | "Area" => -1,
                _ => -i64::from(name.ends_with("3D")),
            };
        }
    }
    lead > 0
}

/// Whether a camera keeps several players in its picture, and no player has one of their own.
pub fn has_shared_camera(program: &Program<'_>, is_player: impl Fn(TypeId) -> bool) -> bool {
    let frames_several = |id: TypeId| {
        let fields = program[id].fields();
        let held = fields.filter_map(|field| program.find(field.class?, field.place.file));
        // A player's parts are players too, so only two of one class count.
        let players: Vec<_> = held.filter(|&class| is_player(class)).collect();
        (1..players.len()).any(|index| players[..index].contains(&players[index]))
    };
    program.types().any(|id| is_camera(&program[id].name) && frames_several(id))
        && !program.types().any(|id| is_player(id) && carries_camera(program, id))
}

/// Whether a camera may go with a player. `is_replicated` says which classes a player may have.
pub fn has_own_camera(program: &Program<'_>, is_replicated: impl Fn(TypeId) -> bool) -> bool {
    program.types().any(|id| {
        if is_camera(&program[id].name) {
            // One that keeps a list of targets frames them all.
            !field_words(program, id).any(|name| name.to_lowercase().ends_with("targets"))
        } else {
            is_replicated(id) && carries_camera(program, id)
        }
    })
}

/// Whether a class's code or its objects' parts name a camera.
fn carries_camera(program: &Program<'_>, id: TypeId) -> bool {
    let class = &program[id];
    let mut is_named = field_words(program, id).any(|name| is_camera(&name));
    class.visit(&mut |expression| {
        is_named = is_named || expression.word().is_some_and(|word| is_camera(&word));
    });
    let roots = class.instances.iter().filter(|&&node| program.scenes.parent(node).is_none());
    let mut parts = roots.flat_map(|&node| program.scenes.downwards(node));
    is_named || parts.any(|part| is_camera(&program.scenes.node(part).class))
}

/// The names of a class's fields, and of their classes.
fn field_words(program: &Program<'_>, id: TypeId) -> impl Iterator<Item = Name> {
    program[id].fields().flat_map(|field| field.class.into_iter().chain([field.name]))
}

fn is_camera(name: &str) -> bool {
    words::CAMERA.is_in(name)
}
