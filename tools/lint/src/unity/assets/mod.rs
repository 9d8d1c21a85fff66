//! Reads a Unity project's scenes, prefabs and assets.
//!
//! `documents` takes the objects that matter from a file, `flatten` merges in the prefabs that it
//! instantiates, and `prune` turns what scripts and sources can reach into a [`Scene`].
//!
//! Unity saves a boolean as 0 or 1, so a saved flag such as `m_IsActive` is a number here.

mod documents;
mod flatten;
mod lines;
mod meta;
mod overrides;
mod prune;
#[cfg(test)]
mod tests;
mod yaml;

use rayon::prelude::*;

use crate::files::{FileId, Files, extension, stem};
use crate::scene::{Budget, Scene};
use flatten::Prefabs;
use meta::Guids;

/// What every stage needs to know of the project.
struct Project<'a> {
    files: &'a Files,
    guids: Guids,
    budget: Budget<'a>,
}

/// Reads the project in the folder `root`, whose files are `members`, in the order of their ids.
///
/// A prefab's root, and an asset's main object, is node 0.
pub fn read(files: &Files, root: &str, members: &[FileId]) -> Vec<Scene> {
    let guids = Guids::read(files, members);
    let project = Project { files, guids, budget: Budget::new(files) };
    let prefabs = Prefabs::read(&project, members);
    // The editor's caches and settings may supply a prefab, but are not the game's own assets.
    let is_own = |file: &&FileId| {
        let path = files.path(**file).strip_prefix(root).unwrap_or_default();
        !["Library/", "Temp/", "ProjectSettings/"].iter().any(|folder| path.starts_with(folder))
    };
    let scene = |&file: &FileId| match extension(files.path(file)).as_str() {
        "prefab" => prune::scene(&project, file, prefabs.get(file)?),
        "unity" | "asset" => {
            let flat = prefabs.flatten(&project, file, documents::read(&project, file)?);
            prune::scene(&project, file, &flat)
        }
        "anim" => meta::animation_events(files, file, file),
        "meta" => meta::import_settings(files, file),
        _ => None,
    };
    let scene = |file: &FileId| files.attempt(files.path(*file), || scene(file));
    let mut scenes: Vec<Scene> = members.par_iter().filter(is_own).filter_map(scene).collect();
    scenes.sort_by_key(|scene| scene.file);
    scenes
}
