//! Which scripts are in the game at all. Projects keep many that no scene has.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::Expr;
use crate::files::FileId;
use crate::program::{Program, TypeId};
use crate::scene::Data;

/// The behaviours that are on nothing that a scene or an asset leads to, and that no code adds.
pub fn unused(program: &Program<'_>) -> FxHashSet<TypeId> {
    let (files, scenes) = (program.files, &program.scenes);
    let has_scene = scenes.roots().any(|root| files.path(scenes.file(root)).ends_with(".unity"));
    // A large scene is often left out of a repository while its `.meta` file stays.
    let mut described = files.iter().filter_map(|(_, path)| path.strip_suffix(".meta"));
    let lacks_scene = described.any(|path| path.ends_with(".unity") && files.find(path).is_none());
    if !has_scene || lacks_scene || !is_mostly_read(program) {
        return FxHashSet::default();
    }
    let loaded = loaded_files(program);
    let mut used = FxHashSet::default();
    let placed = scenes.nodes().filter(|&node| loaded.contains(&scenes.file(node)));
    used.extend(placed.filter_map(|node| program.type_of(node)));
    for class in program.types() {
        program[class].visit(&mut |expression| {
            if let Expr::Call(call) = expression
                && call.callee.word().is_some_and(|name| name == "AddComponent")
            {
                used.extend(
                    call.type_argument.and_then(|name| program.find(name, call.place.file)),
                );
            }
        });
    }
    let used: FxHashSet<TypeId> =
        used.iter().flat_map(|&class| &program[class].lineage).copied().collect();
    program.types().filter(|class| !used.contains(class)).collect()
}

/// Whether every scene and prefab that is listed as unread was nevertheless read in part.
fn is_mostly_read(program: &Program<'_>) -> bool {
    let unread = program.files.unread();
    let mut scenes =
        unread.iter().filter(|(path, _)| path.ends_with(".unity") || path.ends_with(".prefab"));
    scenes.all(|(path, _)| {
        program.files.find(path).and_then(|file| program.scenes.root(file)).is_some()
    })
}

/// Scenes, assets, whatever can be loaded by name, and the prefabs that those lead to.
fn loaded_files(program: &Program<'_>) -> FxHashSet<FileId> {
    let scenes = &program.scenes;
    let mut uses: FxHashMap<FileId, FxHashSet<FileId>> = FxHashMap::default();
    for id in scenes.nodes() {
        let (node, used) = (scenes.node(id), uses.entry(scenes.file(id)).or_default());
        for (_, data) in &node.properties {
            data.visit(&mut |data| {
                used.extend(if let Data::File(file) = data { Some(*file) } else { None })
            });
        }
    }
    let is_entry = |file: &FileId| {
        let path = program.files.path(*file);
        !path.ends_with(".prefab") || path.contains("Resources/")
    };
    let mut waiting: Vec<FileId> = uses.keys().copied().filter(is_entry).collect();
    let mut loaded = FxHashSet::default();
    while let Some(file) = waiting.pop() {
        if loaded.insert(file) {
            waiting.extend(uses.remove(&file).unwrap_or_default());
        }
    }
    loaded
}
