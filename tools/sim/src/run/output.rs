//! The output folder. Files are made aside and moved in at the end, so a run that fails leaves
//! earlier output as it was.

use std::fs;
use std::path::{Path, PathBuf};

use cuecast_assets::Error;
use tempfile::TempDir;

pub(super) struct Output {
    folder: PathBuf,
    drafts: TempDir,
    names: Vec<String>,
}

impl Output {
    pub fn create(folder: &Path) -> Result<Self, Error> {
        let refused = |error: std::io::Error| {
            Error::new(folder, format!("cannot be the output folder: {error}"))
        };
        fs::create_dir_all(folder).map_err(refused)?;
        let drafts =
            tempfile::Builder::new().prefix(".cuecast-").tempdir_in(folder).map_err(refused)?;
        Ok(Self { folder: folder.to_owned(), drafts, names: Vec::new() })
    }

    /// Where to write a file that will have this name.
    pub fn draft(&mut self, name: String) -> Result<PathBuf, Error> {
        if self.folder.join(&name).is_dir() {
            return Err(Error::new(
                self.folder.join(&name),
                "is a folder, so it cannot be written",
            ));
        }
        let path = self.drafts.path().join(&name);
        self.names.push(name);
        Ok(path)
    }

    /// Moves the files in, and removes those of an earlier run that would pass for part of this one.
    pub fn commit(self, is_stale: impl Fn(&Path) -> bool) -> Result<(), Error> {
        self.names.iter().try_for_each(|name| {
            let path = self.folder.join(name);
            fs::rename(self.drafts.path().join(name), &path)
                .map_err(|error| unwritable(&path, &error))
        })?;
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let others = entries.filter(|it| self.names.iter().all(|name| it.file_name() != **name));
        others
            .map(|entry| entry.path())
            .filter(|path| is_stale(path))
            .try_for_each(|path| fs::remove_file(&path).map_err(|error| unwritable(&path, &error)))
    }
}

pub(super) fn unwritable(path: &Path, error: &dyn std::fmt::Display) -> Error {
    Error::new(path, format!("cannot be written: {error}"))
}
