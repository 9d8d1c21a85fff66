//! The levels that a server was started with. An authority picks among them by name, so it can
//! never make the server open a file.

use std::path::PathBuf;

use cuecast::{Bank, Cuecast, Level};
use cuecast_assets::suggest;

use crate::Error;

#[derive(Default)]
pub(crate) struct Levels(Vec<(String, Level)>);

impl Levels {
    /// Reads each without its meshes, and checks its standing sounds against the bank.
    pub fn load(paths: &[PathBuf], bank: &Bank) -> Result<Self, Error> {
        let mut levels = Self::default();
        for path in paths {
            let level = Level::load_for_server(path)?;
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let blame = |problem: String| format!("{}: {problem}", path.display());
            Cuecast::dedicated(bank).set_level(&level).map_err(|error| blame(error.to_string()))?;
            if levels.find(&name).is_ok() {
                let problem = format!("a level goes by its file's name, and two are `{name}`");
                return Err(blame(problem).into());
            }
            levels.0.push((name, level));
        }
        Ok(levels)
    }

    /// The one that world 0 starts with.
    pub fn first(&self) -> Option<&Level> {
        self.0.first().map(|(_, level)| level)
    }

    pub fn find(&self, name: &str) -> Result<&Level, String> {
        let found = self.0.iter().find(|(its, _)| its == name);
        found.map(|(_, level)| level).ok_or_else(|| {
            let help = suggest(name, self.0.iter().map(|(name, _)| &name[..]));
            let help = help.unwrap_or("name its file with `--level`".into());
            format!("the server has no level `{name}`: {help}")
        })
    }
}
