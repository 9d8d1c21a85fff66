//! Whether every player sees the same screen. If so, nobody is far from a sound, and flat is right.

use crate::program::{Program, TypeId};
use crate::words;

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

/// Whether a camera may go with a player. `is_replicated` says which classes a player may have.
pub fn has_own_camera(program: &Program<'_>, is_replicated: impl Fn(TypeId) -> bool) -> bool {
    let is_camera = |name: &str| words::CAMERA.is_in(name);
    let follows = |id: TypeId| {
        let class = &program[id];
        let mut fields =
            class.fields().flat_map(|field| field.class.into_iter().chain([field.name]));
        if is_camera(&class.name) {
            // One that keeps a list of targets frames them all.
            return !fields.any(|name| name.to_lowercase().ends_with("targets"));
        }
        if !is_replicated(id) {
            return false;
        }
        let mut is_named = fields.any(|name| is_camera(&name));
        class.visit(&mut |expression| {
            is_named = is_named || expression.word().is_some_and(|word| is_camera(&word));
        });
        let roots = class.instances.iter().filter(|&&node| program.scenes.parent(node).is_none());
        let mut parts = roots.flat_map(|&node| program.scenes.downwards(node));
        is_named || parts.any(|part| is_camera(&program.scenes.node(part).class))
    };
    program.types().any(follows)
}
