//! What a new user meets first: `cuecast init`, the schemas and the shell completions.

mod completions;
mod draft;
mod probe;
mod schemas;
mod starter;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const CUECAST: &str = env!("CARGO_BIN_EXE_cuecast");
const SIMULATE: [&str; 4] = ["simulate", "scenario.toml", "--out", "out"];

/// Runs the command in a folder, checks its exit status, and returns all that it printed.
#[track_caller]
fn run(folder: &Path, arguments: &[&str], status: i32) -> String {
    let output = Command::new(CUECAST).args(arguments).current_dir(folder).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{arguments:?}: {printed}");
    printed
}

fn put(path: PathBuf, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

/// Everything under a folder, with each file's content.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let mut all = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            all.extend(contents(&path));
        }
        all.insert(path.clone(), fs::read(path).ok());
    }
    all
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}
