//! `cuecast init --sounds`.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use cuecast_assets::{Load, read_bank};
use tempfile::{TempDir, tempdir};

use crate::{SIMULATE, contents, put, run};

/// A 100 Hz tone, which loops cleanly at any whole number of hundredths of a second.
fn wav(seconds: f32) -> Vec<u8> {
    let (mut bytes, sample_format) = (Cursor::new(Vec::new()), hound::SampleFormat::Float);
    let spec =
        hound::WavSpec { channels: 1, sample_rate: 8000, bits_per_sample: 32, sample_format };
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    for frame in 0..(seconds * 8000.0).round() as u32 {
        let phase = (frame % 80) as f32 / 80.0 * std::f32::consts::TAU;
        writer.write_sample(0.3 * phase.sin()).unwrap();
    }
    writer.finalize().unwrap();
    bytes.into_inner()
}

fn with_sounds(names: &[&str]) -> TempDir {
    let folder = tempdir().unwrap();
    names.iter().for_each(|name| put(folder.path().join("sfx").join(name), wav(0.1)));
    folder
}

/// A line for each cue of the bank in a folder, which must lint clean and pass its scenario.
fn cues(folder: &Path) -> Vec<String> {
    run(folder, &["lint", "."], 0);
    assert!(run(folder, &SIMULATE[..2], 0).contains("expectations held"));
    let bank = read_bank(folder.join("bank.toml"), Load::Samples).unwrap();
    let mut cues = Vec::from_iter(bank.cues().map(|cue| {
        let takes = format!("{}+{}", cue.sounds.len(), cue.owner_sounds.len());
        let flags = [(cue.looped, " loop"), (cue.stream, " stream")];
        let flags: String = flags.into_iter().filter_map(|(is, flag)| is.then_some(flag)).collect();
        format!("{} {} {takes}{flags}", cue.name, cue.kind)
    }));
    cues.sort();
    cues
}

#[test]
fn each_family_becomes_a_cue_of_the_kind_that_its_names_suggest() {
    let folder = with_sounds(&[
        "shot_01.wav",
        "shot (3).WAV",
        "shot_fp.wav",
        "step_a.wav",
        "step_b.wav",
        "breath_1P.wav",
        "gun_click.wav",
        "button_click.wav",
        "engine_loop.wav",
        "engine_loop_start.wav",
        "door/open.wav",
        "chest/open.wav",
        "UI/Back.wav",
        "UI/menu_music.wav",
        "Music/win_stinger.wav",
        "announcer/double kill.wav",
    ]);
    let ogg = fs::read(crate::repository().join("assets/tests/fixtures/long.ogg")).unwrap();
    put(folder.path().join("sfx/Shot-2.ogg"), ogg);
    put(folder.path().join("sfx/Music/battle.wav"), wav(31.0));
    let printed = run(folder.path(), &["init", "--sounds", "sfx"], 0);
    assert!(printed.contains("14 cues from 18 sounds"), "{printed}");
    let expected = [
        "back local 1+0",
        "battle global 1+0 loop stream",
        "breath local 1+0",
        "button_click local 1+0",
        "chest_open spatial 1+0",
        "door_open spatial 1+0",
        "double_kill global 1+0",
        "engine_loop spatial 1+0 loop",
        "engine_loop_start spatial 1+0",
        "gun_click spatial 1+0",
        "menu_music global 1+0 loop",
        "shot spatial 3+1",
        "step spatial 2+0",
        "win_stinger global 1+0",
    ];
    assert_eq!(cues(folder.path()), expected);
    let bank = fs::read_to_string(folder.path().join("bank.toml")).unwrap();
    let is_guess = |line: &&str| ["kind", "loop", "group"].iter().any(|key| line.starts_with(key));
    assert!(bank.lines().filter(is_guess).all(|line| line.contains(" # guess: ")), "{bank}");
}

#[test]
fn what_is_no_sound_is_passed_over_and_what_does_not_decode_is_listed() {
    let folder = with_sounds(&["hit_1.wav", "__MACOSX/hit_9.wav", ".cache/hit_8.wav"]);
    for (name, bytes) in [
        ("._hit_1.wav", "\0\u{5}\u{16}\u{7}"),
        ("hit_1.wav.meta", "guid: 1"),
        ("hit_2.wav", ""),
        ("hit_3.ogg", "version https://git-lfs.github.com/spec/v1"),
        ("talk.m4a", "\0\0\0 ftypM4A "),
    ] {
        put(folder.path().join("sfx").join(name), bytes);
    }
    let printed = run(folder.path(), &["init", "--sounds", "sfx"], 0);
    let bank = fs::read_to_string(folder.path().join("bank.toml")).unwrap();
    for reason in ["hit_2.wav: is empty", "git lfs pull", "talk.m4a: is MP4"] {
        assert!(printed.contains(reason) && bank.contains(reason), "{reason}: {printed}");
    }
    assert!(printed.contains("Left out 3 files"), "{printed}");
    assert_eq!(cues(folder.path()), ["hit spatial 1+0"]);
}

#[cfg(target_os = "linux")]
#[test]
fn odd_names_stay_names() {
    use std::os::unix::ffi::OsStrExt;

    let long = format!("{}.wav", "é".repeat(125));
    let names =
        ["Bob's \"big\" gun.wav", "足音 1.wav", "cafe\u{301}.wav", "a\n[cue.b]\t#.wav", "!!!.wav"];
    let folder = with_sounds(&[&names[..], &[&long, "back\\slash\nformat = 2.wav"]].concat());
    let sounds = folder.path().join("sfx");
    put(sounds.join(std::ffi::OsStr::from_bytes(b"caf\xe9.wav")), wav(0.1));
    std::os::unix::fs::symlink(".", sounds.join("again")).unwrap();
    let printed = run(folder.path(), &["init", "--sounds", "sfx"], 0);
    assert!(printed.contains("backslash") && printed.contains("not Unicode"), "{printed}");
    let names = ["a_cue_b", "bobs_big_gun", "cafe\u{301}", "sound", &"é".repeat(124), "足音"];
    assert_eq!(cues(folder.path()), names.map(|name| format!("{name} spatial 1+0")));
}

#[test]
fn the_bank_finds_its_sounds_from_wherever_it_is_put() {
    for (place, path) in [("sfx", "\"hit.wav\""), ("data/audio", "\"../../sfx/hit.wav\"")] {
        let folder = with_sounds(&["hit.wav"]);
        let sounds = folder.path().join("sfx");
        run(folder.path(), &["init", place, "--sounds", sounds.to_str().unwrap()], 0);
        let place = folder.path().join(place);
        assert!(fs::read_to_string(place.join("bank.toml")).unwrap().contains(path));
        assert_eq!(cues(&place), ["hit spatial 1+0"]);
    }
}

#[test]
fn a_folder_with_nothing_to_draft_writes_nothing() {
    let folder = tempdir().unwrap();
    put(folder.path().join("bad/hit.wav"), "");
    put(folder.path().join("none/notes.txt"), "");
    let before = contents(folder.path());
    for (sounds, message) in [
        ("bad", "hit.wav: is empty"),
        ("none", "none: has no sound"),
        ("new", "new: cannot be read as a folder"),
        ("bad/hit.wav", "cannot be read as a folder"),
    ] {
        assert!(
            run(folder.path(), &["init", "new/audio", "--sounds", sounds], 2).contains(message)
        );
        assert_eq!(contents(folder.path()), before);
    }
}
