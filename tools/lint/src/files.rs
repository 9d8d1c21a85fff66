//! The files under audit, and which of them could not be read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// A file under audit. Ids are in the order of their paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A spot in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: FileId,
    /// Counted from 1. It is 0 in a binary file, and for a file as a whole.
    pub line: u32,
    /// In a binary asset, a graph's name and a node's, as `graph/node`, or an object's name.
    pub node: Option<crate::Name>,
}

impl Place {
    pub fn line(file: FileId, line: u32) -> Self {
        Self { file, line, node: None }
    }
}

/// Every file in a folder, less those that its ignore files name.
pub struct Files {
    root: PathBuf,
    /// Sorted, relative to the root, and with `/` between folders.
    paths: Vec<String>,
    unread: Mutex<BTreeMap<FileId, String>>,
}

impl Files {
    pub fn list(root: &Path) -> Self {
        let entries = ignore::WalkBuilder::new(root).require_git(false).build().flatten();
        let mut paths: Vec<String> = entries
            .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
            .filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_str()?.to_owned()))
            .collect();
        paths.sort_unstable();
        Self { root: root.to_owned(), paths, unread: Mutex::default() }
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &str)> {
        (0..).map(FileId).zip(self.paths.iter().map(String::as_str))
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.paths[file.0 as usize]
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        let index = self.paths.binary_search_by(|known| known.as_str().cmp(path)).ok()?;
        Some(FileId(index as u32))
    }

    /// Opens a file, for a reader that needs only part of it. `None` once it is listed as unread.
    pub fn open(&self, file: FileId) -> Option<std::fs::File> {
        self.or_unread(file, std::fs::File::open(self.root.join(self.path(file))))
    }

    /// A file's bytes. `None` once it is listed as unread.
    pub fn bytes(&self, file: FileId) -> Option<Vec<u8>> {
        self.or_unread(file, std::fs::read(self.root.join(self.path(file))))
    }

    /// A file's text, with every line ending as `\n`. `None` once it is listed as unread.
    pub fn text(&self, file: FileId) -> Option<String> {
        Some(encoding_rs::UTF_8.decode(&self.bytes(file)?).0.replace("\r\n", "\n"))
    }

    /// Lists a file as unread, in whole or in part. Its first reason stands.
    pub fn mark_unread(&self, file: FileId, reason: impl ToString) {
        let mut unread = self.unread.lock().unwrap_or_else(PoisonError::into_inner);
        unread.entry(file).or_insert_with(|| reason.to_string());
    }

    pub fn or_unread<T>(&self, file: FileId, result: Result<T, impl ToString>) -> Option<T> {
        result.map_err(|reason| self.mark_unread(file, reason)).ok()
    }
}
