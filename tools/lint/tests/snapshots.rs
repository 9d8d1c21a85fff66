//! Lints each folder under `fixtures/`, and compares the text with `NAME.txt` beside it. Where there
//! is a `NAME.md`, it is compared with the Markdown audit.
//!
//! `UPDATE_SNAPSHOTS=1 cargo test -p cuecast-lint --features decode --test snapshots` rewrites them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use cuecast_lint::{Format, Options};

/// Rules that still owe a fixture. The test fails for one that is listed here and has it.
const OWED: &[&str] = &[
    "borrowed-cue",
    "cue-without-location",
    "doubled-sound",
    "echoed-sound",
    "first-person-sound",
    "flat-sound-for-everyone",
    "flat-sound-on-host",
    "no-attenuation",
    "owner-only-world-sound",
    "server-only-sound",
    "stereo-on-positional",
    "unused-attenuation",
];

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

/// One test does both, so that no snapshot is read while it is being rewritten.
#[test]
fn fixtures_match_their_snapshots_and_show_every_rule() {
    let (mut faults, mut shown) = (Vec::new(), String::new());
    for fixture in fixtures() {
        let report = cuecast_lint::lint(&fixture, &Options::default()).unwrap();
        let (text, audit) =
            (fixture.with_added_extension("txt"), fixture.with_added_extension("md"));
        // Snapshots are of the whole lint, so a build with no decoder cannot match those of banks.
        if cfg!(feature = "decode") || !report.render(Format::Json, &fixture).contains("no decoder")
        {
            faults.extend(compare(&text, &report.render(Format::Text { color: false }, &fixture)));
            if audit.exists() {
                faults.extend(compare(&audit, &report.render(Format::Markdown, &fixture)));
            }
        }
        shown += &read(&text);
    }
    for name in cuecast_lint::rules().map(|rule| rule.name) {
        match (shown.contains(&format!("[{name}]:")), OWED.contains(&name)) {
            (false, false) => faults.push(format!("No snapshot shows `{name}`.")),
            (true, true) => faults.push(format!("`{name}` has a fixture: take it out of OWED.")),
            _ => {}
        }
    }
    assert!(faults.is_empty(), "{}\nUPDATE_SNAPSHOTS=1 rewrites the snapshots.", faults.join("\n"));
}
