//! `cuecast explain` and `cuecast report`, run as a user would.

#[cfg(unix)]
mod browser;
mod explain;
mod files;
mod playtest;

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// A folder with a copy of an example, and in `out` its simulation.
fn simulated(example: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let scenario = examples.join(example).join("scenario.toml");
    run(folder.path(), &["simulate", scenario.to_str().unwrap(), "--out", "out"], 0);
    folder
}

/// Everything that the command printed.
fn run(folder: &Path, arguments: &[&str], status: i32) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cuecast"));
    let output = command.args(arguments).current_dir(folder).output().unwrap();
    let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{printed}");
    printed
}

fn edit(path: &Path, change: impl FnOnce(String) -> Vec<u8>) {
    fs::write(path, change(fs::read_to_string(path).unwrap())).unwrap();
}

#[track_caller]
fn assert_says(printed: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(printed.contains(phrase), "no {phrase:?} in:\n{printed}");
    }
}
