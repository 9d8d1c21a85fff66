//! Adds files to a folder: all of them or none, and never over another.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::Error;

pub struct File {
    name: &'static str,
    bytes: Vec<u8>,
    if_present: IfPresent,
}

/// What to do about a file that already has the name.
#[derive(Clone, Copy)]
pub enum IfPresent {
    Refuse,
    KeepIfSame,
    Keep,
}

impl File {
    pub fn new(name: &'static str, bytes: impl Into<Vec<u8>>, if_present: IfPresent) -> Self {
        Self { name, bytes: bytes.into(), if_present }
    }

    fn is_needed(&self, path: &Path) -> Result<bool, Error> {
        let is_same = || {
            let fits = |it: fs::Metadata| it.is_file() && it.len() == self.bytes.len() as u64;
            fs::metadata(path).is_ok_and(fits) && fs::read(path).is_ok_and(|it| it == self.bytes)
        };
        match self.if_present {
            _ if !is_present(path) => Ok(true),
            IfPresent::Keep => Ok(false),
            IfPresent::KeepIfSame if is_same() => Ok(false),
            _ => Err(in_the_way(path)),
        }
    }
}

/// A folder that is being written. Dropping it unfinished removes what it made.
pub struct Destination {
    folder: PathBuf,
    resolved: PathBuf,
    new_folders: Vec<PathBuf>,
    new_files: Vec<PathBuf>,
}

impl Destination {
    /// Makes the folder if need be. It fails at once, before any long work, if a name is taken.
    pub fn open(folder: &Path, names: &[&str]) -> Result<Self, Error> {
        let folder: PathBuf = folder.components().collect();
        let mut this =
            Self { folder, resolved: PathBuf::new(), new_folders: vec![], new_files: vec![] };
        this.make_folder(&this.folder.clone())?;
        this.resolved = fs::canonicalize(&this.folder).map_err(unwritable(&this.folder))?;
        let taken = names.iter().map(|name| this.folder.join(name)).find(|path| is_present(path));
        taken.map_or(Ok(this), |path| Err(in_the_way(&path)))
    }

    /// The folder as it was named.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The folder, absolute and with no links.
    pub fn resolved(&self) -> &Path {
        &self.resolved
    }

    /// Returns the names of those that were not there already.
    pub fn write(mut self, files: &[File]) -> Result<Vec<String>, Error> {
        let mut staged = Vec::new();
        for file in files {
            let path = self.folder.join(file.name);
            if file.is_needed(&path)? {
                let folder = path.parent().unwrap_or(&path);
                self.make_folder(folder)?;
                staged.push((file.name, stage(folder, &file.bytes).map_err(unwritable(&path))?));
            }
        }
        let names = staged.iter().map(|(name, _)| (*name).to_owned()).collect();
        // The first is named last, so that it is never there without the files that it needs.
        for (name, draft) in staged.into_iter().rev() {
            let path = self.folder.join(name);
            draft.persist_noclobber(&path).map_err(|failure| unwritable(&path)(failure.error))?;
            self.new_files.push(path);
        }
        self.new_files.clear();
        self.new_folders.clear();
        Ok(names)
    }

    fn make_folder(&mut self, folder: &Path) -> Result<(), Error> {
        let mut path = PathBuf::new();
        for part in folder.components() {
            path.push(part);
            if !is_present(&path) {
                fs::create_dir(&path).map_err(unwritable(&path))?;
                self.new_folders.push(path.clone());
            } else if !path.is_dir() {
                return Err(Error::new(path, "is not a folder, and one is needed here"));
            }
        }
        Ok(())
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        // The failure that led here is the one to report.
        self.new_files.iter().for_each(|file| _ = fs::remove_file(file));
        self.new_folders.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
    }
}

/// Writes a whole file under a hidden name, with the permissions of an ordinary one.
fn stage(folder: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    let create = |path: &Path| fs::File::create_new(path);
    let mut draft = tempfile::Builder::new().prefix(".cuecast-").make_in(folder, create)?;
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft.into_temp_path())
}

/// A broken link counts.
fn is_present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn in_the_way(path: &Path) -> Error {
    Error::new(path, "already exists, so nothing was written")
        .with_help("move it away, or name a new folder: `cuecast init audio`".to_owned())
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::new(path, format!("cannot be written: {error}"))
}
