//! The files under audit, and which of them could not be read.

mod encoding;
mod walk;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

pub use walk::name_of;

/// The largest file that is read whole, in mebibytes. The largest text scenes are under half that.
pub const MAX_MIB: u64 = 256;
/// Git LFS and git-annex both keep their pointers under this size.
const MAX_POINTER_BYTES: u64 = 1024;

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

/// Every file in a folder, less build output and whatever its ignore files name.
pub struct Files {
    root: PathBuf,
    /// Sorted by path.
    entries: Vec<Entry>,
    /// By path, because a folder or a file beyond the root can be unread too.
    unread: Mutex<BTreeMap<String, String>>,
}

struct Entry {
    /// Relative to the root, and with `/` between folders.
    path: String,
    /// Where it is, if `path` does not say so because it is not Unicode.
    location: Option<PathBuf>,
    opened: AtomicBool,
}

impl Entry {
    fn new(path: String, location: &Path) -> Self {
        let location = location.to_str().is_none().then(|| location.to_owned());
        Self { path, location, opened: AtomicBool::new(false) }
    }
}

impl Files {
    pub fn list(root: &Path) -> Self {
        Self::list_except(root, &|_, _| false)
    }

    /// Also leaves out each path for which `excluded` holds, given whether it is a folder.
    pub fn list_except(root: &Path, excluded: &dyn Fn(&str, bool) -> bool) -> Self {
        let (entries, unread) = walk::walk(root, excluded);
        Self::new(root, entries, unread)
    }

    /// Only these files, which lie directly in `root`, whatever any ignore file says.
    pub fn only(root: &Path, files: &[PathBuf]) -> Self {
        let entry = |file: &PathBuf| Some(Entry::new(name_of(file.file_name()?), file));
        Self::new(root, files.iter().filter_map(entry).collect(), BTreeMap::new())
    }

    fn new(root: &Path, mut entries: Vec<Entry>, unread: BTreeMap<String, String>) -> Self {
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Self { root: root.to_owned(), entries, unread: Mutex::new(unread) }
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &str)> {
        (0..).map(FileId).zip(self.entries.iter().map(|entry| entry.path.as_str()))
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.entry(file).path
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        let index = self.entries.binary_search_by(|known| known.path.as_str().cmp(path)).ok()?;
        Some(FileId(index as u32))
    }

    /// Where a file is on the disk.
    pub fn location(&self, file: FileId) -> PathBuf {
        let entry = self.entry(file);
        entry.location.clone().unwrap_or_else(|| self.root.join(&entry.path))
    }

    /// Opens a file, for a reader that needs only part of it. `None` once it is listed as unread.
    pub fn open(&self, file: FileId) -> Option<File> {
        self.or_unread(file, open(&self.take_up(file)))
    }

    /// A file's text, with every line ending as `\n`. `None` once it is listed as unread.
    pub fn text(&self, file: FileId) -> Option<String> {
        self.or_unread(file, read_text(&self.take_up(file)))
    }

    /// A file's text, without taking the file into the audit: a failure is not listed.
    pub fn peek(&self, file: FileId) -> Option<String> {
        read_text(&self.location(file)).ok()
    }

    /// Whether any reader has asked for a file.
    pub fn was_opened(&self, file: FileId) -> bool {
        self.entry(file).opened.load(Ordering::Relaxed)
    }

    /// Lists a file as unread, in whole or in part. Its first reason stands.
    pub fn mark_unread(&self, file: FileId, reason: impl ToString) {
        self.mark_path_unread(self.path(file), reason);
    }

    /// The same for a path from the root, which need not be among the files.
    pub fn mark_path_unread(&self, path: &str, reason: impl ToString) {
        let mut unread = self.unread.lock().unwrap_or_else(PoisonError::into_inner);
        unread.entry(path.to_owned()).or_insert_with(|| reason.to_string());
    }

    pub fn or_unread<T>(&self, file: FileId, result: Result<T, impl ToString>) -> Option<T> {
        result.map_err(|reason| self.mark_unread(file, reason)).ok()
    }

    /// Reads or analyses what is at a path. If the lint itself fails there, the path is unread and
    /// the run goes on.
    pub fn attempt<T>(&self, path: &str, work: impl FnOnce() -> Option<T>) -> Option<T> {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            self.mark_path_unread(path, format!("a bug in the lint stopped it here: {text}"));
            None
        })
    }

    /// Each path that is unread so far, with its reason, in order.
    pub fn unread(&self) -> Vec<(String, String)> {
        self.unread.lock().unwrap_or_else(PoisonError::into_inner).clone().into_iter().collect()
    }

    fn entry(&self, file: FileId) -> &Entry {
        &self.entries[file.0 as usize]
    }

    fn take_up(&self, file: FileId) -> PathBuf {
        self.entry(file).opened.store(true, Ordering::Relaxed);
        self.location(file)
    }
}

/// Opens a regular file that holds its own content, or says why not.
pub fn open(location: &Path) -> Result<File, String> {
    let metadata = fs::metadata(location).map_err(|error| match location.is_symlink() {
        true => walk::BROKEN_LINK.to_owned(),
        false => unreadable(error),
    })?;
    // Opening a pipe or a device could wait for ever.
    if !metadata.is_file() {
        return Err("not a regular file".to_owned());
    }
    let mut file = File::open(location).map_err(unreadable)?;
    if metadata.len() < MAX_POINTER_BYTES {
        let mut start = Vec::new();
        file.by_ref().take(MAX_POINTER_BYTES).read_to_end(&mut start).map_err(unreadable)?;
        if is_pointer(&start) {
            return Err("large-file pointer".to_owned());
        }
        file.rewind().map_err(unreadable)?;
    }
    Ok(file)
}

/// In lower case, and empty if there is none.
pub fn extension(path: &str) -> String {
    path.rsplit_once('.').map_or("", |(_, extension)| extension).to_ascii_lowercase()
}

pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    extensions.contains(&extension(path).as_str())
}

/// The last part of a path, without its extension.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn read_bytes(location: &Path) -> Result<Vec<u8>, String> {
    let file = open(location)?;
    let length = file.metadata().map_err(unreadable)?.len();
    if length > MAX_MIB << 20 {
        return Err(format!("larger than the limit of {MAX_MIB} MiB"));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(length).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

fn read_text(location: &Path) -> Result<String, String> {
    encoding::decode(read_bytes(location)?).ok_or_else(|| "not a text file".to_owned())
}

fn is_pointer(bytes: &[u8]) -> bool {
    const STARTS: [&[u8]; 3] =
        [b"version https://git-lfs", b"version https://hawser", b"/annex/objects/"];
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    STARTS.iter().any(|start| bytes.starts_with(start))
}

fn unreadable(error: io::Error) -> String {
    format!("cannot be read: {}", error.kind())
}

#[cfg(test)]
mod tests;
