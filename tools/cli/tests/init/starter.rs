//! `cuecast init`, and what it does about whatever is in its way.

use std::fs;

use cuecast_assets::read_recording;
use tempfile::tempdir;

use crate::{SIMULATE, contents, put, run};

#[test]
fn the_starter_lints_clean_and_its_scenario_passes() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    run(folder, &["init"], 0);
    let report: serde_json::Value =
        serde_json::from_str(&run(folder, &["lint", ".", "--format", "json"], 0)).unwrap();
    assert_eq!(report["audited"][0], "the bank bank.toml");
    assert_eq!(report["findings"], serde_json::json!([]));
    assert!(run(folder, &SIMULATE, 0).contains("7 of 7 expectations held"));

    // The fanfare is all that Far hears.
    let far = read_recording(&folder.join("out/Far.wav")).unwrap();
    assert_eq!(far.duration_s(), 7.0);
    let wav = fs::read(folder.join("out/Far.wav")).unwrap();
    let peak = |from_s: usize| {
        let tail = wav[wav.len() - (7 - from_s) * 48_000 * 8..].as_chunks().0;
        tail.iter().map(|&bytes| f32::from_le_bytes(bytes).abs()).fold(0.0, f32::max)
    };
    assert!((0.1..0.8).contains(&peak(0)) && peak(2) < 1e-4, "{} {}", peak(0), peak(2));
}

#[test]
fn each_file_names_a_schema_that_is_beside_it() {
    let folder = tempdir().unwrap();
    run(folder.path(), &["init", "new/game audio"], 0);
    let folder = folder.path().join("new/game audio");
    for (file, format) in [("bank", "bank"), ("scenario", "scenario"), ("cuecast-lint", "lint")] {
        let text = fs::read_to_string(folder.join(format!("{file}.toml"))).unwrap();
        let schema = text.lines().next().unwrap().strip_prefix("#:schema ").unwrap();
        let printed = run(&folder, &["schema", format], 0);
        assert_eq!(fs::read_to_string(folder.join(schema)).unwrap(), printed);
    }
}

#[test]
fn anything_in_the_way_leaves_the_folder_as_it_was() {
    for (obstacle, message) in [
        ("bank.toml", "bank.toml: already exists"),
        ("scenario.toml/notes", "scenario.toml: already exists"),
        ("sounds/pickup.wav", "pickup.wav: already exists"),
        ("sounds", "sounds: is not a folder"),
        // By now the sounds have been written under other names, in a new folder.
        ("schemas", "schemas: is not a folder"),
    ] {
        let folder = tempdir().unwrap();
        put(folder.path().join(obstacle), "mine");
        let before = contents(folder.path());
        assert!(run(folder.path(), &["init"], 2).contains(message), "{obstacle}");
        assert_eq!(contents(folder.path()), before, "{obstacle}");
    }
}

#[cfg(unix)]
#[test]
fn a_broken_link_is_not_written_through() {
    let folder = tempdir().unwrap();
    std::os::unix::fs::symlink("elsewhere.toml", folder.path().join("bank.toml")).unwrap();
    run(folder.path(), &["init"], 2);
    assert_eq!(contents(folder.path()).len(), 1);
}

#[test]
fn a_deleted_bank_and_scenario_can_be_made_again() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    run(folder, &["init"], 0);
    put(folder.join("cuecast-lint.toml"), "format = 1 # mine");
    let before = contents(folder);
    for name in ["bank.toml", "scenario.toml"] {
        run(folder, &["init"], 2);
        fs::remove_file(folder.join(name)).unwrap();
    }
    assert!(run(folder, &["init"], 0).starts_with("Wrote 2 files"));
    assert_eq!(contents(folder), before);
}

#[test]
fn a_repositorys_lint_config_is_not_hidden_by_a_new_one() {
    let folder = tempdir().unwrap();
    put(folder.path().join(".git/HEAD"), "");
    put(folder.path().join("cuecast-lint.toml"), "format = 1");
    run(folder.path(), &["init", "audio"], 0);
    assert!(!folder.path().join("audio/cuecast-lint.toml").exists());
}
