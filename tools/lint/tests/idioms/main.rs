//! Each engine's idioms, in small projects that say what the lint should find.
//!
//! A project is one text, in which `=== PATH` begins a file. A line that ends in `//~ RULE` or
//! `#~ RULE` must get that warning or error, or with `note:RULE` that note, and no other line may
//! get any.

mod godot;
mod guesses;
mod limits;
#[path = "../packages/mod.rs"]
mod packages;
mod unity;
mod unreal;

use std::collections::BTreeSet;
use std::fs;

use cuecast_lint::{Format, Options};
use packages::{Asset, Layout};
use serde_json::Value;

/// Lints a project, and gives the report.
fn lint(project: &str) -> (Value, BTreeSet<String>) {
    lint_with(project, &[])
}

/// The same, with some Unreal packages added.
fn lint_with(project: &str, assets: &[Asset]) -> (Value, BTreeSet<String>) {
    let folder = tempfile::tempdir().unwrap();
    assets.iter().for_each(|asset| asset.save(folder.path(), Layout::ALL[0]));
    let mut expected = BTreeSet::new();
    for file in project.split("=== ").skip(1) {
        let (path, text) = file.split_once('\n').unwrap();
        let mut kept = String::new();
        for (line, number) in text.lines().zip(1..) {
            let (code, rules) =
                line.split_once(" //~").or(line.split_once(" #~")).unwrap_or((line, ""));
            expected.extend(rules.split_whitespace().map(|rule| format!("{path}:{number} {rule}")));
            kept += code;
            kept.push('\n');
        }
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, kept).unwrap();
    }
    let report = cuecast_lint::lint(folder.path(), &Options::default()).unwrap();
    (serde_json::from_str(&report.render(Format::Json, folder.path())).unwrap(), expected)
}

#[track_caller]
fn check(project: &str) -> Value {
    check_with(project, &[])
}

#[track_caller]
fn check_with(project: &str, assets: &[Asset]) -> Value {
    let (report, expected) = lint_with(project, assets);
    let describe = |finding: &Value| {
        let note = if finding["severity"] == "note" { "note:" } else { "" };
        let (path, rule) = (finding["path"].as_str().unwrap(), finding["rule"].as_str().unwrap());
        format!("{path}:{} {note}{rule}", finding["line"])
    };
    let found: BTreeSet<_> = report["findings"].as_array().unwrap().iter().map(describe).collect();
    let sites: String = sites(&report).map(|site| format!("{site}\n")).collect();
    assert_eq!(found, expected, "\n{sites}");
    assert_eq!(report["unread"], serde_json::json!([]));
    assert!(!sites.is_empty(), "no play was found");
    report
}

fn sites(report: &Value) -> impl Iterator<Item = &Value> {
    report["sites"].as_array().unwrap().iter()
}

/// Who hears a sound, by what gate, and the verdict.
#[track_caller]
fn row<'a>(report: &'a Value, sound: &str) -> [&'a str; 3] {
    let site = sites(report).find(|site| site["sound"] == sound).expect(sound);
    ["heard_by", "gate", "verdict"].map(|column| site[column].as_str().unwrap())
}
