//! Lints each folder under `fixtures/`, and compares the text with `NAME.txt` beside it. Where there
//! is a `NAME.md`, it is compared with the Markdown audit.
//!
//! `UPDATE_SNAPSHOTS=1 cargo test -p cuecast-lint --features decode --test snapshots` rewrites them.

mod binaries;
#[path = "../packages/mod.rs"]
mod packages;

use std::path::{Path, PathBuf};
use std::{env, fs};

use cuecast_lint::{Format, Options};
use packages::Layout;

fn fixtures() -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"));
    let mut paths: Vec<PathBuf> = entries.unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.is_dir());
    paths.sort();
    paths
}

fn read(snapshot: &Path) -> String {
    fs::read_to_string(snapshot).unwrap_or_default().replace("\r\n", "\n")
}

/// Says how an output differs from its snapshot, if it does.
fn compare(snapshot: &Path, output: &str) -> Option<String> {
    if env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(snapshot, output).unwrap();
    }
    let expected = read(snapshot);
    let same = expected.lines().zip(output.lines()).take_while(|(a, b)| a == b).count();
    let (path, line) = (snapshot.display(), same + 1);
    (expected != output).then(|| format!("{path} differs from line {line}. It is now:\n{output}"))
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path() {
            path if path.is_dir() => copy(&path, &to.join(entry.file_name())),
            path => drop(fs::copy(path, to.join(entry.file_name())).unwrap()),
        }
    }
}

/// Lints a fixture, or its copy, and says how the outputs differ from its snapshots.
fn check(fixture: &Path, folder: &Path) -> Vec<String> {
    let report = cuecast_lint::lint(folder, &Options::default()).unwrap();
    // Snapshots are of the whole lint, so a build with no decoder cannot match those of banks.
    if !cfg!(feature = "decode") && report.render(Format::Json, folder).contains("no decoder") {
        return Vec::new();
    }
    let audit = Some(fixture.with_added_extension("md")).filter(|audit| audit.exists());
    let text = (fixture.with_added_extension("txt"), Format::Text { color: false });
    let snapshots = audit.map(|audit| (audit, Format::Markdown)).into_iter().chain([text]);
    snapshots.filter_map(|(path, format)| compare(&path, &report.render(format, folder))).collect()
}

/// One test does both, so that no snapshot is read while it is being rewritten.
#[test]
fn fixtures_match_their_snapshots_and_show_every_rule() {
    let (mut faults, mut shown) = (Vec::new(), String::new());
    for fixture in fixtures() {
        let name = fixture.file_name().unwrap().to_str().unwrap();
        // Whichever editor saved a game's packages, its output is the same.
        for layout in Layout::ALL {
            let scratch = tempfile::tempdir().unwrap();
            let folder = scratch.path().join(name);
            copy(&fixture, &folder);
            if !binaries::add(name, &folder, layout) {
                faults.extend(check(&fixture, &fixture));
                break;
            }
            faults.extend(check(&fixture, &folder));
        }
        shown += &read(&fixture.with_added_extension("txt"));
    }
    let unshown =
        cuecast_lint::rules().filter(|rule| !shown.contains(&format!("[{}]:", rule.name)));
    faults.extend(unshown.map(|rule| format!("No snapshot shows `{}`.", rule.name)));
    assert!(faults.is_empty(), "{}\nUPDATE_SNAPSHOTS=1 rewrites the snapshots.", faults.join("\n"));
}
