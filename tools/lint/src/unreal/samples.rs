//! Blueprints that came with a pack of art or sound, to show it off, and that the game leaves alone.

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::Classes;
use crate::code::Expr;
use crate::files::FileId;
use crate::program::{Program, TypeId, reached};

/// A pack has a folder of its own under `Content`, with a pawn or a game mode to try it with and no
/// networking. Its classes are samples unless the rest of the project leads to them.
pub fn find(program: &Program<'_>, classes: &Classes) -> FxHashSet<TypeId> {
    let folder = |file: FileId| {
        let (_, inside) = program.files.path(file).split_once("Content/")?;
        Some(inside.split_once('/')?.0)
    };
    let home = |id: TypeId| folder(program[id].place().file);
    let mut packs: FxHashSet<&str> = program
        .types()
        .filter(|&id| program.is_a(id, "Character Pawn GameMode GameModeBase"))
        .filter_map(home)
        .collect();
    let is_games = |id: TypeId| {
        let mut lineage = program[id].lineage.iter();
        lineage.any(|&base| classes.get(base).sends || program[base].place().line > 0)
    };
    for home in program.types().filter(|&id| is_games(id)).filter_map(home) {
        packs.remove(home);
    }
    let is_in_pack = |file: &FileId| folder(*file).is_some_and(|home| packs.contains(home));
    if packs.is_empty() {
        return FxHashSet::default();
    }
    let uses = references(program);
    let is_root = |&file: &FileId| {
        !is_in_pack(&file)
            && program.script(file).is_none_or(|id| {
                is_games(id)
                    || program.files.path(file).ends_with(".umap")
                    || program.is_a(id, "GameMode GameModeBase")
            })
    };
    let used = reached(&uses, uses.keys().copied().filter(is_root).collect());
    let is_sample = |&id: &TypeId| {
        let file = program[id].place().file;
        is_in_pack(&file) && !used.contains(&file)
    };
    program.types().filter(is_sample).collect()
}

/// The files that each file's classes and objects name.
fn references(program: &Program<'_>) -> FxHashMap<FileId, FxHashSet<FileId>> {
    let mut uses = program.scenes.references();
    for id in program.types() {
        let (class, file) = (&program[id], program[id].place().file);
        let used = uses.entry(file).or_default();
        let file_of = |name| program.find(name, file).map(|id| program[id].place().file);
        used.extend(class.lineage.iter().map(|&base| program[base].place().file));
        used.extend(class.fields().filter_map(|field| file_of(field.class?)));
        class.visit(&mut |expression| match *expression {
            Expr::Text(path) => used.extend((program.spelling.locate)(file, &path)),
            Expr::Name(name) | Expr::Cast(name, _) => used.extend(file_of(name)),
            _ => {}
        });
    }
    uses
}
