//! Finds the files of a project.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::OsStr;
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashSet;

use super::{Entry, read_text, unreadable};

/// The most files and folders that are listed. The largest games have a few hundred thousand.
const MAX_ENTRIES: usize = 2_000_000;
/// In rising order of precedence.
const IGNORE_FILES: [&str; 4] = [".git/info/exclude", ".gitignore", ".p4ignore", ".ignore"];
pub const BROKEN_LINK: &str = "a link that is broken or loops";

/// The files under `root`, and each folder that could not be listed with the reason.
pub fn walk(
    root: &Path,
    excluded: &dyn Fn(&str, bool) -> bool,
) -> (Vec<Entry>, BTreeMap<String, String>) {
    let root = fs::canonicalize(root).unwrap_or_else(|_| root.to_owned());
    let mut walk = Walk {
        root: &root,
        excluded,
        folders: Vec::new(),
        links: VecDeque::new(),
        seen: FxHashSet::default(),
        files: Vec::new(),
        unread: BTreeMap::new(),
    };
    let (path, location, ignores) = (String::new(), root.clone(), Ignores::above(&root));
    walk.folders.push((Item { path, location, ignores }, root.clone()));
    loop {
        // Links wait until the end, so that a file is known by its own path if it has one.
        if let Some((folder, real)) = walk.folders.pop() {
            walk.enter(folder, real);
        } else if let Some(link) = walk.links.pop_front() {
            walk.follow(link);
        } else {
            return (walk.files, walk.unread);
        }
    }
}

/// A file's name as text. Bytes that are not Unicode are written as `%FF`, so names stay distinct.
pub fn name_of(name: &OsStr) -> String {
    let mut text = String::new();
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    text
}

struct Walk<'a> {
    root: &'a Path,
    excluded: &'a dyn Fn(&str, bool) -> bool,
    /// Each with its location once links are resolved.
    folders: Vec<(Item, PathBuf)>,
    links: VecDeque<Item>,
    /// The resolved location of each folder that was entered.
    seen: FxHashSet<PathBuf>,
    files: Vec<Entry>,
    unread: BTreeMap<String, String>,
}

struct Item {
    path: String,
    location: PathBuf,
    ignores: Ignores,
}

impl Walk<'_> {
    fn enter(&mut self, folder: Item, real: PathBuf) {
        if !self.seen.insert(real.clone()) {
            return;
        }
        let children = match self.children(&folder.location) {
            Ok(children) => children,
            Err(reason) => {
                let path = if folder.path.is_empty() { ".".to_owned() } else { folder.path };
                self.unread.insert(path, reason);
                return;
            }
        };
        let has = |name: &str| children.contains_key(name);
        // Godot's own mark for a folder that is no part of the game, and any tool's for its cache.
        if !folder.path.is_empty() && (has(".gdignore") || has("CACHEDIR.TAG")) {
            return;
        }
        let built = build_folders(&children);
        let ignores = folder.ignores.within(&folder.location, has);
        for (name, (location, kind)) in children {
            let is_folder = kind.is_dir() || kind.is_symlink() && location.is_dir();
            let path = [folder.path.as_str(), if folder.path.is_empty() { "" } else { "/" }, &name]
                .concat();
            // Unity and Godot import nothing hidden, and Unity nothing that ends in a tilde.
            if name.starts_with('.')
                || name.ends_with('~')
                || is_folder && built.contains(&name.as_str())
                || ignores.matches(&location, is_folder)
                || (self.excluded)(&path, is_folder)
            {
                continue;
            }
            if kind.is_symlink() {
                self.links.push_back(Item { path, location, ignores: ignores.clone() });
            } else if is_folder {
                let real = real.join(location.file_name().unwrap_or_default());
                self.folders.push((Item { path, location, ignores: ignores.clone() }, real));
            } else {
                self.files.push(Entry::new(path, &location));
            }
        }
    }

    fn children(&self, folder: &Path) -> Result<Children, String> {
        let room = MAX_ENTRIES.saturating_sub(self.files.len() + self.seen.len());
        let child = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            Ok((name_of(&entry.file_name()), (entry.path(), entry.file_type()?)))
        };
        let entries = fs::read_dir(folder).map_err(unreadable)?.take(room + 1);
        let children: Children =
            entries.map(child).collect::<Result<_, _>>().map_err(unreadable)?;
        match children.len() > room {
            true => Err(format!("past the limit of {MAX_ENTRIES} files")),
            false => Ok(children),
        }
    }

    fn follow(&mut self, link: Item) {
        match fs::canonicalize(&link.location) {
            // A link up to a folder that holds the project is a loop, and leads to nothing of its own.
            Ok(real) if self.root.starts_with(&real) => {}
            Ok(real) if real.is_dir() => self.folders.push((link, real)),
            // A linked file is kept even if its target is listed: scenes may know it by this path.
            Ok(_) => self.files.push(Entry::new(link.path, &link.location)),
            // It is unread once a reader wants it. With no extension it may have been a folder.
            Err(_) if link.location.extension().is_some() => {
                self.files.push(Entry::new(link.path, &link.location));
            }
            Err(_) => drop(self.unread.insert(link.path, BROKEN_LINK.to_owned())),
        }
    }
}

type Children = BTreeMap<String, (PathBuf, FileType)>;

/// The names that mean build output here. Anywhere else, `Library` or `Saved` may hold a game's code.
fn build_folders(children: &Children) -> Vec<&'static str> {
    let mut names = Vec::new();
    if children.keys().any(|name| name.ends_with(".uproject") || name.ends_with(".uplugin")) {
        names.extend(["Binaries", "DerivedDataCache", "Intermediate", "Saved"]);
    }
    if children.contains_key("Assets") && children.contains_key("ProjectSettings") {
        names.extend(["Library", "Logs", "Temp", "obj"]);
    }
    if children.contains_key("Cargo.toml") {
        names.push("target");
    }
    names
}

/// The ignore files that apply in a folder, innermost last.
#[derive(Clone, Default)]
struct Ignores(Vec<Rc<Gitignore>>);

impl Ignores {
    /// Those between the top of the repository and `root`. Nothing above a repository has a say in it.
    fn above(root: &Path) -> Self {
        let depth = root.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
        let folders: Vec<&Path> = root.ancestors().skip(1).take(depth).collect();
        let ignores = (folders.iter().rev())
            .fold(Self::default(), |outer, folder| outer.within(folder, |_| true));
        // A folder that is itself ignored is no part of that repository, and was asked for by name.
        let is_ignored = root.ancestors().take(depth).any(|folder| ignores.matches(folder, true));
        if is_ignored { Self::default() } else { ignores }
    }

    fn within(mut self, folder: &Path, may_have: impl Fn(&str) -> bool) -> Self {
        for name in IGNORE_FILES {
            if may_have(name.split('/').next().unwrap_or(name))
                && let Ok(text) = read_text(&folder.join(name))
            {
                // To Perforce a backslash separates folders, and to Git it is an escape.
                let text = if name == ".p4ignore" { text.replace('\\', "/") } else { text };
                let mut builder = GitignoreBuilder::new(folder);
                for line in text.lines() {
                    // Git too passes over a pattern that it cannot read.
                    builder.add_line(None, line).ok();
                }
                self.0.extend(builder.build().ok().map(Rc::new));
            }
        }
        self
    }

    fn matches(&self, location: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|file| file.matched(location, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}
