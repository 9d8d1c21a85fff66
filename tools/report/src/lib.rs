//! Tells who heard what and why, from the traces of a match: in words, or as a page.
//!
//! Internal to Cuecast, with no stable API: use `cuecast explain` and `cuecast report`.

mod clocks;
mod explain;
mod machine;
mod names;
mod page;
mod plays;
mod sound;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

pub use cuecast_assets::Error;
use cuecast_shared::PlayerId;
pub use explain::Question;

use crate::machine::Machine;
use crate::names::Names;
use crate::plays::Play;

/// What a trace is called, after the name of its machine.
const SUFFIX: &str = ".trace.jsonl";
/// The most traces in one match: a full server's.
const MAX_MACHINES: usize = 10_001;

/// The traces of one match, joined and put on one clock.
pub struct Match {
    machines: Vec<Machine>,
    names: Names,
    plays: Vec<Play>,
    /// When the last of each player's own traces ends.
    traced_until_s: BTreeMap<PlayerId, f64>,
    warnings: Vec<String>,
}

impl Match {
    /// Reads trace files, and the `.jsonl` traces in any folders among them.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let (mut machines, mut warnings, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
        for path in paths {
            for file in traces_at(path.as_ref())? {
                if seen.len() == MAX_MACHINES {
                    return Err(Error::new(file, "is one too many: the limit is 10,001 traces"));
                }
                if seen.insert(fs::canonicalize(&file).unwrap_or_else(|_| file.clone())) {
                    machines.push(Machine::read(file, &mut warnings)?);
                }
            }
        }
        clocks::align(&mut machines, &mut warnings);
        let (names, plays) = (Names::of(&machines), plays::gather(&machines));
        let mut traced_until_s = BTreeMap::new();
        for (player, machine) in machines.iter().filter_map(|it| Some((it.player?, it))) {
            let until_s = traced_until_s.entry(player).or_insert(f64::NEG_INFINITY);
            *until_s = machine.times_s().fold(*until_s, f64::max);
        }
        Ok(Self { machines, names, plays, traced_until_s, warnings })
    }

    /// What makes the story less than whole, such as a trace that was cut off.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.warnings.iter().map(|warning| explain::printable(warning))
    }
}

fn traces_at(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries =
        fs::read_dir(path).map_err(|error| Error::new(path, format!("cannot be read: {error}")))?;
    let is_trace = |file: &PathBuf| {
        let name = file.to_string_lossy().to_lowercase();
        file.is_file()
            && (name.ends_with(SUFFIX) || name.ends_with(".jsonl") && machine::has_header(file))
    };
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(is_trace).collect();
    files.sort();
    if files.is_empty() {
        let help = format!("`cuecast simulate --out` writes a NAME{SUFFIX} for each machine");
        return Err(Error::new(path, "holds no traces").with_help(help));
    }
    Ok(files)
}
