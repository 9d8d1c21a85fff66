//! Whole files, read within a limit and written all or nothing.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::process;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Error, suggest};

/// Gives the bytes at a path that has forward slashes, and no `..` but at its start.
pub type Supplier<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

/// Where a bank's or a level's files are.
#[derive(Clone, Copy)]
pub enum Files<'a> {
    /// In the file system.
    Disk,
    /// With the game, as in an archive.
    Supplied(Supplier<'a>),
}

impl Files<'_> {
    /// Reads one of at most `max_mib` mebibytes.
    pub(crate) fn read(self, path: &Path, max_mib: u64) -> Result<Vec<u8>, Error> {
        match self {
            Self::Disk => read(path, max_mib),
            Self::Supplied(_) => {
                self.read_optional(path, max_mib)?.ok_or_else(|| Error::new(path, "no such file"))
            }
        }
    }

    /// The same for one that need not be there.
    pub(crate) fn read_optional(self, path: &Path, max_mib: u64) -> Result<Option<Vec<u8>>, Error> {
        let bytes = match self {
            Self::Disk => return path.is_file().then(|| read(path, max_mib)).transpose(),
            Self::Supplied(supply) => supply(&tidy(path)),
        };
        let is_too_large = bytes.as_ref().is_some_and(|it| it.len() as u64 > max_mib << 20);
        if is_too_large { Err(too_large(path, max_mib)) } else { Ok(bytes) }
    }

    /// What is equal for two paths of one file.
    #[cfg(feature = "decode")]
    pub(crate) fn identity(self, path: &Path) -> std::path::PathBuf {
        match self {
            // A path that does not resolve fails when it is read, which says why.
            Self::Disk => fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
            Self::Supplied(_) => tidy(path).into(),
        }
    }

    pub(crate) fn has(self, path: &Path) -> bool {
        match self {
            Self::Disk => path.is_file(),
            Self::Supplied(supply) => supply(&tidy(path)).is_some(),
        }
    }
}

/// An archive knows each file under one spelling.
fn tidy(path: &Path) -> String {
    let (path, mut parts) = (path.to_string_lossy(), Vec::new());
    for part in path.split(['/', '\\']).filter(|&part| part != ".") {
        if part.is_empty() && (!parts.is_empty() || path.starts_with('.')) {
            continue;
        } else if part == ".." && parts.last().is_some_and(|last| !["", ".."].contains(last)) {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.join("/")
}

fn too_large(path: &Path, max_mib: u64) -> Error {
    Error::new(path, format!("is too large: the limit is {max_mib} MiB"))
}

/// Reads a file of at most `max_mib` mebibytes. A larger one is refused before it is read.
pub fn read(path: &Path, max_mib: u64) -> Result<Vec<u8>, Error> {
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => Error::new(path, "no such file").with_help(near_miss(path)),
        _ => Error::new(path, format!("cannot be read: {error}")),
    };
    let metadata = fs::metadata(path).map_err(unreadable)?;
    // Opening a pipe or a device could wait for ever.
    if !metadata.is_file() {
        return Err(Error::new(path, "is a folder or a device, and a file is needed"));
    }
    if metadata.len() > max_mib << 20 {
        return Err(too_large(path, max_mib));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    let file = File::open(path).map_err(unreadable)?;
    file.take(metadata.len()).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

/// Replaces a file in one step, so that a failure leaves the earlier one as it was.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    static DRAFTS: AtomicU64 = AtomicU64::new(0);
    let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
    let draft = path.with_file_name(format!(".cuecast-{}-{number}.tmp", process::id()));
    let written = File::create(&draft)
        .and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()))
        .and_then(|()| fs::rename(&draft, path));
    if written.is_err() {
        // The first failure is the one to report, and the draft may never have been made.
        let _ = fs::remove_file(&draft);
    }
    written
}

/// The folder that holds a file, which is `.` for a bare name.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Advice on the first part of a path that does not exist, from the names beside it.
///
/// The usual cause is letter case, which Windows and macOS ignore and Linux does not.
fn near_miss(path: &Path) -> Option<String> {
    let missing = path.ancestors().find(|part| folder_of(part).is_dir())?;
    let typed = missing.file_name()?.to_str()?;
    let entries = fs::read_dir(folder_of(missing)).ok()?;
    let mut names: Vec<String> =
        entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    names.retain(|name| name != typed && !name.starts_with('.'));
    match names.iter().find(|name| name.to_lowercase() == typed.to_lowercase()) {
        Some(name) => Some(format!("did you mean `{name}`? Letter case matters here")),
        None => {
            // Only files of the same type are worth offering.
            names.retain(|name| Path::new(name).extension() == missing.extension());
            names.sort();
            suggest(typed, names.iter().map(String::as_str))
        }
    }
}
