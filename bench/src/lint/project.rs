//! Writes a large game: an Unreal, a Unity and a Godot project side by side.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// How many times a class repeats its template's function that has nothing to do with sound.
const FILLERS: usize = 8;
/// One class in this many plays its flat sound for everyone but the owner.
const FAULT_EVERY: usize = 10;

/// Each file of a class, and its template.
const FILES: &[(&str, &str)] = &[
    ("unreal/Source/{folder}/Unit{n}.h", include_str!("templates/actor.h.txt")),
    ("unreal/Source/{folder}/Unit{n}.cpp", include_str!("templates/actor.cpp.txt")),
    ("unity/Assets/{folder}/Unit{n}.cs", include_str!("templates/behaviour.cs.txt")),
    ("godot/{folder}/unit_{n}.gd", include_str!("templates/node.gd.txt")),
];
const MANIFESTS: [&str; 3] =
    ["unreal/Game.uproject", "unity/ProjectSettings/ProjectVersion.txt", "godot/project.godot"];

/// What was written.
pub struct Project {
    pub lines: usize,
    pub faults: usize,
}

pub fn write(root: &Path, least_lines: usize) -> Result<Project> {
    let save = |path: &str, text: &str| -> Result<()> {
        let path = root.join(path);
        fs::create_dir_all(path.parent().context("a file has a folder")?)?;
        Ok(fs::write(path, text)?)
    };
    MANIFESTS.iter().try_for_each(|manifest| save(manifest, ""))?;
    let mut project = Project { lines: 0, faults: 0 };
    let mut class = 0;
    while project.lines < least_lines {
        for (path, template) in FILES {
            let text = fill(&repeat(template)?, class);
            project.lines += text.lines().count();
            save(&fill(path, class), &text)?;
        }
        project.faults += if class % FAULT_EVERY == 0 { MANIFESTS.len() } else { 0 };
        class += 1;
    }
    Ok(project)
}

fn repeat(template: &str) -> Result<String> {
    let (head, rest) = template.split_once("{repeat}").context("a template repeats something")?;
    let (filler, tail) = rest.split_once("{end}").context("a repeat ends")?;
    let fillers: String = (0..FILLERS).map(|m| filler.replace("{m}", &m.to_string())).collect();
    Ok([head, &fillers, tail].concat())
}

fn fill(template: &str, class: usize) -> String {
    template
        .replace("{n}", &class.to_string())
        .replace("{other}", &(class / 2).to_string())
        .replace("{folder}", &format!("Part{}", class / 50))
        .replace("{gate}", if class.is_multiple_of(FAULT_EVERY) { "!" } else { "" })
}
