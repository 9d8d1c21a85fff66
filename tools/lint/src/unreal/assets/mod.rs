//! Reads an Unreal project's packages: their objects as scenes, and their Blueprints as classes.

mod blueprint;
mod contents;
mod inherit;
mod mounts;
mod objects;
mod package;
#[cfg(test)]
mod tests;

use std::io::Cursor;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::code::Class;
use crate::files::{FileId, Files};
use crate::scene::{Data, Scene};
use blueprint::{Graphs, Project};
use contents::Contents;
use mounts::Mounts;
use package::{Error, Package};

/// What a project's packages hold. Both lists are in the order of their files.
#[derive(Debug)]
pub struct Assets {
    pub scenes: Vec<Scene>,
    pub classes: Vec<Class>,
    mounts: Mounts,
}

impl Assets {
    /// The file of an object or a package, such as `/Game/Audio/Shot.Shot`, after any redirectors.
    pub fn locate(&self, path: &str) -> Option<FileId> {
        self.mounts.locate(path)
    }
}

/// Reads the packages among a project's files. `root` is its folder: empty, or ending in `/`.
pub fn read(files: &Files, root: &str, members: &[FileId]) -> Assets {
    let mut mounts = Mounts::new(files, root, members);

    // Every redirector must be known before any reference is resolved, so headers are read first.
    let packages =
        members.par_iter().filter(|&&file| mounts::package_stem(files.path(file)).is_some());
    let surveyed: Vec<_> = packages
        .filter_map(|&file| files.attempt(files.path(file), || Some((file, survey(files, file)?))))
        .collect();
    let mut wanted = Vec::new();
    for (file, destination) in surveyed {
        match destination {
            Some(Data::Missing(path)) => mounts.redirect(file, &path),
            Some(_) => {}
            None => wanted.push(file),
        }
    }
    wanted.sort_unstable();

    let libraries = Libraries { files, opened: Mutex::default() };
    let project = Project { mounts: &mounts, library: &|file| libraries.get(file) };
    let (scenes, classes): (Vec<_>, Vec<_>) = wanted
        .par_iter()
        .filter_map(|&file| {
            files.attempt(files.path(file), || {
                let (mut package, contents) = open(files, file)?;
                let unread = &mut |error| files.mark_unread(file, error);
                Some(read_package(&mut package, contents, file, &project, unread))
            })
        })
        .unzip();
    let mut scenes: Vec<Scene> = scenes.into_iter().flatten().collect();
    let classes: Vec<Class> = classes.into_iter().flatten().collect();

    for file in inherit::inherit(&mut scenes) {
        files.mark_unread(file, "inherits too much from other Blueprints");
    }
    for scene in &mut scenes {
        if classes.binary_search_by_key(&scene.file, |class| class.place.file).is_ok() {
            scene.nodes[0].script = Some(scene.file);
        }
    }
    Assets { scenes, classes, mounts }
}

/// Reads bytes as the only package of a project, for the fuzzer. Returns whether all was read.
pub fn read_alone(bytes: &[u8]) -> bool {
    let Ok(mut package) = Package::open(Cursor::new(bytes)) else { return false };
    let project = Project { mounts: &Mounts::default(), library: &|_| None };
    match Contents::of(&package.tables, "") {
        Some(Contents::Redirector(export)) => package.destination(export).is_ok(),
        Some(contents) => {
            let mut whole = true;
            read_package(&mut package, contents, FileId(0), &project, &mut |_| whole = false);
            whole
        }
        None => true,
    }
}

/// `None` if the package cannot matter. Inside is its destination, if it is a redirector.
fn survey(files: &Files, file: FileId) -> Option<Option<Data>> {
    match open(files, file)? {
        (mut package, Contents::Redirector(export)) => {
            files.or_unread(file, package.destination(export)).map(Some)
        }
        _ => Some(None),
    }
}

fn open(files: &Files, file: FileId) -> Option<(Package<'static>, Contents)> {
    let package = files.or_unread(file, Package::open(files.open(file)?))?;
    let name = package::leaf(mounts::package_stem(files.path(file))?);
    let contents = Contents::of(&package.tables, name)?;
    Some((package, contents))
}

fn read_package(
    package: &mut Package,
    contents: Contents,
    file: FileId,
    project: &Project,
    unread: &mut dyn FnMut(Error),
) -> (Option<Scene>, Option<Class>) {
    let class =
        contents.blueprint().map(|parts| blueprint::class(package, parts, file, project, unread));
    (objects::scene(package, contents, file, project.mounts).map_err(unread).ok(), class)
}

/// The graphs of the Blueprints whose macros others use, each read once.
struct Libraries<'a> {
    files: &'a Files,
    opened: Mutex<FxHashMap<FileId, Arc<Library>>>,
}

type Library = OnceLock<Option<Arc<Graphs>>>;

impl Libraries<'_> {
    fn get(&self, file: FileId) -> Option<Arc<Graphs>> {
        let library = self
            .opened
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(file)
            .or_default()
            .clone();
        let read = || {
            let (mut package, _) = open(self.files, file)?;
            Some(Arc::new(Graphs::read(&mut package, file)))
        };
        library.get_or_init(read).clone()
    }
}
