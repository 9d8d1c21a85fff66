//! Banks, from the files that people write to the packed ones that servers load.
#![cfg(feature = "decode")]

use std::fs;
use std::path::PathBuf;

use cuecast_assets::{Load, pack, pack_file, read_bank};
use cuecast_shared::bank::{Audience, Bank, Cue, Group, Kind, Trigger};
use cuecast_shared::{CueId, Decibels, Falloff, Rolloff};
use tempfile::TempDir;

const DOOR: &str = "[cue.door]\nkind = \"spatial\"\nsounds = [\"sounds/tone.flac\"]\n";

/// A folder with one sound, and a bank whose second line is the first of `body`.
fn project(body: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sounds")).unwrap();
    fs::write(folder.path().join("sounds/tone.flac"), include_bytes!("fixtures/tagged.flac"))
        .unwrap();
    let path = folder.path().join("bank.toml");
    fs::write(&path, format!("format = 1\n{body}")).unwrap();
    (folder, path)
}

fn cue<'a>(bank: &'a Bank, name: &str) -> &'a Cue {
    bank.cue(CueId::of(name)).unwrap()
}

#[test]
fn every_key_reaches_its_field() {
    let (_folder, path) = project(
        r#"
        [attenuation.near]
        rolloff = "Linear"
        min_distance = 1
        max_distance = 9.5

        [cue.shot]
        kind = "Spatial"
        sounds = ["sounds\tone.flac", "sounds/tone.flac"]
        owner_sounds = "sounds/tone.flac"
        attenuation = "near"
        audience = "ENEMIES"
        trigger = "owner"
        max_rate = 5
        loop = true
        volume_db = -6
        pitch = [0.5, 2]
        lowpass_hz = 800
        group = "voice"
        priority = 3
        concealed = 2
        spectators = false
        game_time = false
        "#,
    );
    let bank = read_bank(path, Load::Samples).unwrap();
    let shot = cue(&bank, "shot");
    let near = Falloff {
        rolloff: Rolloff::Linear,
        min_distance_m: 1.0,
        max_distance_m: 9.5,
        ..Default::default()
    };
    assert_eq!((shot.kind, &shot.attenuation, shot.looped), (Kind::Spatial, &near, true));
    assert_eq!((shot.audience, shot.trigger), (Audience::Enemies, Trigger::Owner));
    assert_eq!((shot.max_rate, shot.volume, shot.pitch), (5.0, Decibels(-6.0), [0.5, 2.0]));
    assert_eq!((shot.lowpass_hz, shot.group), (Some(800.0), Group::Voice));
    assert_eq!((shot.priority, shot.concealed), (3.0, Some(2.0)));
    assert_eq!((shot.spectators, shot.game_time), (false, Some(false)));
    assert_eq!((shot.sounds.len(), shot.owner_sounds.len()), (2, 1));
    assert_eq!((&*shot.sounds[0].path, shot.sounds[0].duration_s), ("sounds/tone.flac", 0.25));
}

#[test]
fn a_curve_sets_the_distances_and_may_replace_the_default() {
    let curve = "[attenuation.default]\nrolloff = [[2, 1], [6, 0.5], [90, 0]]";
    let (_folder, path) = project(&format!("{DOOR}{curve}"));
    let bank = read_bank(path, Load::DurationsOnly).unwrap();
    let falloff = &cue(&bank, "door").attenuation;
    assert_eq!((falloff.min_distance_m, falloff.max_distance_m), (2.0, 90.0));
    assert_eq!(falloff.gain(4.0), 0.75);
}

#[test]
fn cues_share_the_samples_of_one_file() {
    let bell = "[cue.bell]\nkind = \"global\"\nsounds = [\"sounds/../sounds/tone.flac\"]";
    let (_folder, path) = project(&format!("{DOOR}{bell}"));
    let bank = read_bank(path, Load::Samples).unwrap();
    let samples = |name| cue(&bank, name).sounds[0].clip.as_ref().unwrap().channel(0).as_ptr();
    assert_eq!(samples("door"), samples("bell"));
}

#[test]
fn each_mistake_has_its_line_and_cause() {
    let mistakes = [
        ("volume = -6", 5, "did you mean `volume_db`?"),
        ("doppler = 1", 5, "cue `door`: unknown key `doppler`"),
        ("pitch = 0", 5, "cue `door`: `pitch` must be from"),
        ("trigger = \"onwer\"", 5, "did you mean `owner`?"),
        ("attenuation = \"defualt\"", 5, "did you mean `default`?"),
        ("[attenuation.unused]\nmax_distance = 1", 6, "attenuation `unused`: `max_distance`"),
        ("[attenuation.back]\nrolloff = [[9, 1], [2, 0]]", 6, "near to far"),
        ("[cue.b]\nsounds = []", 5, "cue `b`: `kind` is missing"),
        ("[cue.b]\nkind = \"local\"\nsounds = []", 7, "cue `b`: `sounds` must list"),
        ("owner_sounds = [\n\"sounds/Tone.flac\"]", 6, "did you mean `tone.flac`? Letter case"),
        ("owner_sounds = [\"SOUNDS/tone.flac\"]", 5, "did you mean `sounds`? Letter case"),
        ("owner_sounds = [\"gone.wav\"]", 5, "gone.wav: no such file"),
        ("owner_sounds = [\"bank.toml\"]", 5, "bank.toml: cannot be decoded"),
    ];
    for (text, line, cause) in mistakes {
        let (folder, path) = project(&format!("{DOOR}{text}"));
        if cause.contains("Letter case") && folder.path().join("SOUNDS").exists() {
            continue; // This file system ignores case, so there is no mistake.
        }
        let error = read_bank(&path, Load::DurationsOnly).unwrap_err();
        assert_eq!((error.path(), error.line()), (&*path, Some(line)), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_packed_bank_finds_its_sounds_from_elsewhere_and_a_server_needs_none() {
    let (folder, path) = project(DOOR);
    let out = folder.path().join("build/server/bank.toml");
    let packed = pack_file(&path, &out).unwrap();
    assert_eq!(packed.rules_hash(), read_bank(&path, Load::Samples).unwrap().rules_hash());

    let played = read_bank(&out, Load::Samples).unwrap();
    let take = &cue(&played, "door").sounds[0];
    assert_eq!(take.path, "../../sounds/tone.flac");
    assert_eq!(take.clip.as_ref().unwrap().frames(), 12_000);

    fs::remove_dir_all(folder.path().join("sounds")).unwrap();
    assert_eq!(pack(&read_bank(&out, Load::DurationsOnly).unwrap()), pack(&packed));
    let shown = read_bank(&out, Load::Samples).unwrap_err().to_string();
    assert!(shown.contains("cue `door`") && shown.contains("tone.flac"), "{shown}");
}

#[test]
fn a_failed_pack_leaves_earlier_output_alone() {
    let (folder, path) = project(&format!("{DOOR}pitch = 0"));
    let out = folder.path().join("bank.pack");
    fs::write(&out, "earlier").unwrap();
    pack_file(&path, &out).unwrap_err();
    assert_eq!(fs::read(&out).unwrap(), b"earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn packing_never_overwrites_its_input() {
    let (folder, path) = project(DOOR);
    for out in ["bank.toml", "new/../bank.toml", "sounds/tone.flac"] {
        let error = pack_file(&path, folder.path().join(out)).unwrap_err();
        assert!(error.message().contains("own input"), "{error}");
    }
    read_bank(&path, Load::Samples).unwrap();
}
