//! What earlier releases stored still opens, and what a later one stores is refused as that.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use cuecast::{Bank, Level, Settings};
use tempfile::TempDir;

fn versions() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/formats");
    let all = fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path());
    let folders: Vec<_> = all.filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty());
    folders
}

fn copy_of(folder: &Path) -> TempDir {
    let copy = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), copy.path().join(entry.file_name())).unwrap();
    }
    copy
}

/// Everything that the command printed.
fn run(folder: &TempDir, arguments: &str, status: i32) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cuecast"));
    let output = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{arguments}: {printed}");
    printed
}

fn replace(folder: &TempDir, file: &str, old: &[u8], new: &[u8]) {
    let path = folder.path().join(file);
    let mut bytes = fs::read(&path).unwrap();
    let at = bytes.windows(old.len()).position(|it| it == old).unwrap();
    bytes.splice(at..at + old.len(), new.iter().copied());
    fs::write(path, bytes).unwrap();
}

#[test]
fn every_key_of_every_format_is_read() {
    for folder in versions().iter().map(|version| version.join("every-key")) {
        let [written, packed] =
            ["bank.toml", "bank.pack"].map(|it| Bank::load(folder.join(it)).unwrap());
        assert!(written.names().len() > 0 && written.names().eq(packed.names()));
        Level::load(folder.join("level.toml")).unwrap();
        cuecast_sim::Scenario::load(folder.join("scenario.toml")).unwrap();
        let options =
            cuecast_lint::Options { config: Some(folder.join("lint.toml")), baseline: None };
        cuecast_lint::lint(tempfile::tempdir().unwrap().path(), &options).unwrap();
        let config = Some(folder.join("serve.toml"));
        cuecast_dedicated::Settings::new(cuecast_dedicated::Options {
            config,
            ..Default::default()
        })
        .unwrap();
    }
}

#[test]
fn a_stored_match_meets_its_expectations_and_sounds_the_same_from_its_packed_bank() {
    for folder in versions().iter().map(|version| copy_of(&version.join("door"))) {
        run(&folder, "simulate scenario.toml --out written", 0);
        replace(&folder, "scenario.toml", b"bank.toml", b"bank.pack");
        run(&folder, "simulate scenario.toml --out packed", 0);
        let [written, packed] = ["written", "packed"]
            .map(|it| fs::read(folder.path().join(it).join("Guard.wav")).unwrap());
        assert!(written == packed && written[1000..].iter().any(|&byte| byte != 0));
    }
}

#[test]
fn stored_traces_are_read_whole() {
    for folder in versions().iter().map(|version| copy_of(&version.join("door"))) {
        let story = run(&folder, "explain . --player Guard", 0);
        assert!(story.contains("with `door` shut") && story.contains("Guard heard it"), "{story}");
        assert!(!story.contains("warning"), "{story}");
    }
}

#[test]
fn stored_settings_lose_nothing() {
    fn has(whole: &serde_json::Value, part: &serde_json::Value) -> bool {
        let each = part.as_object().map(|it| it.iter().all(|(key, it)| has(&whole[key], it)));
        each.unwrap_or_else(|| whole == part)
    }
    for version in versions() {
        let text = fs::read_to_string(version.join("settings.json")).unwrap();
        let again =
            serde_json::to_string(&serde_json::from_str::<Settings>(&text).unwrap()).unwrap();
        assert!(has(&again.parse().unwrap(), &text.parse().unwrap()), "{again}");
    }
}

#[test]
fn a_file_from_a_later_release_is_refused_as_that() {
    let (door, simulate) =
        (versions()[0].with_file_name("1").join("door"), "simulate scenario.toml");
    let cases: [(&str, &[u8], &[u8], &str); 5] = [
        ("bank.toml", b"format = 1", b"format = 99", simulate),
        ("level.toml", b"format = 1", b"format = 99", simulate),
        ("scenario.toml", b"format = 1", b"format = 99", simulate),
        ("bank.pack", &[1, 0, 0, 0], &[99, 0, 0, 0], simulate),
        ("Guard.trace.jsonl", b"trace\":1", b"trace\":99", "explain ."),
    ];
    for (file, old, new, arguments) in cases {
        let folder = copy_of(&door);
        replace(&folder, file, old, new);
        if file == "bank.pack" {
            replace(&folder, "scenario.toml", b"bank.toml", b"bank.pack");
        }
        let printed = run(&folder, arguments, 2);
        assert!(printed.contains(file) && printed.contains("newer"), "{printed}");
    }
}
