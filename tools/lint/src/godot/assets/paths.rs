//! Finds the file that a Godot path names.

use std::io::Read;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::extension;
use crate::files::{FileId, Files};

/// A file's own uid is in its first few lines.
const HEAD_BYTES: u64 = 1024;

pub struct Paths {
    root: String,
    uids: FxHashMap<String, FileId>,
    /// Games made on Windows or macOS run with paths in the wrong case.
    by_lowercase: FxHashMap<String, FileId>,
}

impl Paths {
    pub fn read(files: &Files, root: &str, members: &[FileId]) -> Self {
        let uids: Vec<_> = members.par_iter().filter_map(|&file| uid(files, file)).collect();
        let lowercase = members.iter().map(|&file| (files.path(file).to_lowercase(), file));
        Self {
            root: root.into(),
            uids: uids.into_iter().collect(),
            by_lowercase: lowercase.collect(),
        }
    }

    pub fn locate(&self, files: &Files, from: FileId, path: &str) -> Option<FileId> {
        if path.starts_with("uid://") {
            return self.uids.get(path).copied();
        }
        if let Some(path) = path.strip_prefix("res://") {
            return self.find(files, &self.root, path);
        }
        // Scenes and `preload` start from their own folder, and `load` from the project's.
        let folder = files.path(from).rsplit_once('/').map_or("", |(folder, _)| folder);
        self.find(files, folder, path).or_else(|| self.find(files, &self.root, path))
    }

    fn find(&self, files: &Files, folder: &str, path: &str) -> Option<FileId> {
        let mut steps = Vec::new();
        for step in folder.split('/').chain(path.split(['/', '\\'])) {
            match step {
                "" | "." => {}
                ".." => _ = steps.pop()?,
                step => steps.push(step),
            }
        }
        let path = steps.join("/");
        files.find(&path).or_else(|| self.by_lowercase.get(&path.to_lowercase()).copied())
    }
}

/// The uid that a file declares, with the file that it is for.
fn uid(files: &Files, file: FileId) -> Option<(String, FileId)> {
    let path = files.path(file);
    let (target, lines) = match extension(path).as_str() {
        "uid" | "import" => (files.find(path.rsplit_once('.')?.0)?, usize::MAX),
        "tscn" | "escn" | "tres" => (file, 1),
        _ => return None,
    };
    let mut head = Vec::new();
    files.or_unread(file, files.open(file)?.take(HEAD_BYTES).read_to_end(&mut head))?;
    let head = encoding_rs::UTF_8.decode(&head).0;
    let (_, rest) =
        head.trim_start().lines().take(lines).find_map(|line| line.split_once("uid://"))?;
    let code = rest.split(|character: char| !character.is_ascii_alphanumeric()).next()?;
    Some((format!("uid://{code}"), target))
}
