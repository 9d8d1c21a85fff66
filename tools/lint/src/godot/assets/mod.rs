//! Reads a Godot project's scenes, resources and settings, in versions 3 and 4.
//!
//! `document` takes the nodes and resources from a file, `flatten` merges in the scenes that it
//! instances or inherits, and `link` follows node paths to give a [`Scene`].

mod document;
mod flatten;
mod link;
mod paths;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::files::{FileId, Files, extension};
use crate::scene::{Budget, Scene};
use crate::{Name, clip};
use document::Document;
use paths::Paths;

/// A project's assets.
pub struct Assets {
    /// In the order of their files. A scene's root, or a file's main resource, is node 0.
    pub scenes: Vec<Scene>,
    /// The scripts and scenes that are loaded at the start, by their global names.
    pub autoloads: Vec<(Name, FileId)>,
    paths: Paths,
}

impl Assets {
    /// The file that a `res://`, `uid://` or relative path in the file `from` names.
    pub fn locate(&self, files: &Files, from: FileId, path: &str) -> Option<FileId> {
        self.paths.locate(files, from, path)
    }
}

/// What flattening and linking need to know of the project.
struct Project<'a> {
    files: &'a Files,
    paths: &'a Paths,
    documents: FxHashMap<FileId, Document>,
    budget: Budget<'a>,
}

/// Reads the project in the folder `root`, whose files are `members`.
pub fn read(files: &Files, root: &str, members: &[FileId]) -> Assets {
    let paths = Paths::read(files, root, members);
    let document = |&file: &FileId| match extension(files.path(file)).as_str() {
        "tscn" | "escn" | "tres" => Some((file, Document::read(files, &paths, file)?)),
        "scn" => {
            files.mark_unread(file, "a binary scene; save it as .tscn");
            None
        }
        _ => None,
    };
    let document = |file: &FileId| files.attempt(files.path(*file), || document(file));
    let documents = members.par_iter().filter_map(document).collect();
    let project = Project { files, paths: &paths, documents, budget: Budget::new(files) };
    let trees = flatten::all(&project, members);
    let scene = |&file: &FileId| match trees.get(&file) {
        Some(tree) => link::scene(&project, file, tree),
        None => clip_settings(files, file),
    };
    let scene = |file: &FileId| files.attempt(files.path(*file), || scene(file));
    let scenes = members.par_iter().filter_map(scene).collect();
    Assets { scenes, autoloads: autoloads(files, root, &paths).unwrap_or_default(), paths }
}

fn autoloads(files: &Files, root: &str, paths: &Paths) -> Option<Vec<(Name, FileId)>> {
    let file = files.find(&format!("{root}project.godot"))?;
    let text = files.text(file)?;
    let sections = syntax::Sections::new(&text).map_while(|section| files.or_unread(file, section));
    let entries = sections.filter(|section| section.tag == "autoload").flat_map(|s| s.properties);
    let locate = |(name, raw): (&str, &str)| {
        let path = syntax::unquote(raw);
        Some((name.into(), paths.locate(files, file, path.trim_start_matches('*'))?))
    };
    Some(entries.filter_map(locate).collect())
}

/// A clip's scene. One that has not been imported yet has the default settings.
fn clip_settings(files: &Files, file: FileId) -> Option<Scene> {
    let path = Some(files.path(file)).filter(|path| clip::is_clip(path))?;
    let text = match files.find(&format!("{path}.import")) {
        Some(import) => files.text(import)?,
        None => String::new(),
    };
    let (mut force_mono, mut loops) = (false, false);
    for (key, value) in text.lines().filter_map(|line| line.split_once('=')) {
        match (key.trim(), value.trim()) {
            ("force/mono", "true") => force_mono = true,
            // Mode 0 leaves it to the WAV file's own markers, and mode 1 is off.
            ("loop" | "edit/loop", "true") | ("edit/loop_mode", "2" | "3" | "4") => loops = true,
            _ => {}
        }
    }
    Some(clip::scene(files, file, &[("force_mono", force_mono), ("loop", loops)]))
}
