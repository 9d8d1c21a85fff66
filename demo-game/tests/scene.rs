//! Plays the scene over loopback, off the clock, and listens to each player's recording.

use std::fs;
use std::process::{Command, Output};
use std::sync::LazyLock;

use cuecast::Reason;
use cuecast_demo_game::report::{Fate, Report};
use cuecast_demo_game::scene::{self, CHANNELS, Staging, Witness};
use cuecast_demo_game::script::Player::{self, Blue, Host, Red};
use cuecast_demo_game::script::{EQUIP_S, FAR_THROW_S, NEAR_THROW_S, tick_at};
use cuecast_demo_game::synth::{self, SAMPLE_RATE};
use cuecast_demo_game::wav::Folder;

/// Long enough for an equip or a throw and its trip, and over before the next sound.
const WINDOW_S: f64 = 0.95;
/// Both cues are declared at this level.
const CUE_DB: f32 = -6.0;

static SCENE: LazyLock<Vec<Witness>> = LazyLock::new(|| {
    let staging = Staging { on_speakers: None, headphones: false, real_time: false };
    scene::play(staging, |_| {}).unwrap()
});

fn energy_db<'a>(samples: impl Iterator<Item = &'a f32>) -> f32 {
    10.0 * samples.map(|sample| sample * sample).sum::<f32>().log10()
}

/// The energy in a player's left and right ears from a moment on, in decibels against one play of
/// `sound` at its cue's level. A second play would add 3 dB or more.
fn ears_db(player: Player, from_s: f64, sound: &[f32]) -> [f32; 2] {
    let index = |seconds: f64| (seconds * f64::from(SAMPLE_RATE)) as usize * CHANNELS;
    let window = &SCENE[player as usize].samples[index(from_s)..index(from_s + WINDOW_S)];
    let once_db = energy_db(sound.iter()) + CUE_DB;
    [0, 1].map(|ear| energy_db(window[ear..].iter().step_by(CHANNELS)) - once_db)
}

#[track_caller]
fn assert_first_person([left, right]: [f32; 2]) {
    assert!(left.abs() < 0.5 && (left - right).abs() < 0.01, "left {left} dB, right {right} dB");
}

#[track_caller]
fn assert_close_by(near_db: f32, far_db: f32) {
    let is_placed = (-6.0..1.0).contains(&near_db) && near_db > far_db + 4.0;
    assert!(is_placed, "near ear {near_db} dB, far ear {far_db} dB");
}

#[test]
fn a_far_equip_is_heard_beside_it_and_not_at_the_origin() {
    assert_eq!(Host.pose(tick_at(EQUIP_S)).position(), [0.0; 3]);
    assert_eq!(ears_db(Host, EQUIP_S, &synth::equip(0)), [f32::NEG_INFINITY; 2]);
    let [left, right] = ears_db(Blue, EQUIP_S, &synth::equip(0));
    assert_close_by(right, left);
    assert_first_person(ears_db(Red, EQUIP_S, &synth::equip(1)));
}

#[test]
fn a_far_throw_is_heard_by_its_thrower_and_those_near_and_not_by_the_host() {
    assert_first_person(ears_db(Red, FAR_THROW_S, &synth::throw()));
    let [left, right] = ears_db(Blue, FAR_THROW_S, &synth::throw());
    assert_close_by(right, left);
    assert_eq!(ears_db(Host, FAR_THROW_S, &synth::throw()), [f32::NEG_INFINITY; 2]);
}

#[test]
fn a_throw_beside_the_host_comes_from_its_place_and_not_from_inside_their_head() {
    assert_first_person(ears_db(Blue, NEAR_THROW_S, &synth::throw()));
    for player in [Host, Red] {
        let [left, right] = ears_db(player, NEAR_THROW_S, &synth::throw());
        assert_close_by(left, right);
    }
}

#[test]
fn every_sound_is_heard_once_or_is_out_of_range() {
    let report = Report::new(&SCENE);
    for row in &report.rows {
        for &(fate, voices) in &row.heard {
            let is_too_far = matches!(fate, Fate::Silent(Reason::OutOfRange, _));
            assert_eq!(voices, if is_too_far { 0 } else { row.plays }, "{row:?}\n{report}");
        }
    }
    let plays = |cue| report.rows.iter().filter(move |row| row.cue == cue).map(|row| row.plays);
    assert!(plays("rifle").eq([5, 4, 3]), "{report}");
    assert!(plays("explosion").eq([1, 1]), "{report}");
}

#[test]
fn the_report_gives_each_players_side_of_the_equip() {
    let report = Report::new(&SCENE).to_string();
    let line = report.lines().find(|line| line.contains("Red: equip")).unwrap();
    let cells: Vec<&str> =
        line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect();
    assert_eq!(cells[2..], ["no: out of range, 45 m", "first-person", "from 6 m"]);
}

#[test]
fn each_player_gets_a_wav_of_what_they_heard() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = Folder::prepare(&temporary.path().join("new")).unwrap();
    folder.save(&SCENE).unwrap();
    for Witness { player, samples, .. } in &*SCENE {
        let wav = hound::WavReader::open(folder.file(*player)).unwrap();
        assert_eq!(wav.len() as usize, samples.len());
        let read = wav.into_samples::<i16>().map(|sample| f32::from(sample.unwrap()) / 32_767.0);
        assert!(read.zip(samples).all(|(read, rendered)| (read - rendered).abs() < 1e-4));
    }
}

#[test]
fn a_failed_save_leaves_earlier_recordings_as_they_were() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = Folder::prepare(temporary.path()).unwrap();
    fs::write(folder.file(Host), "earlier").unwrap();
    fs::create_dir(temporary.path().join("blue.wav.part")).unwrap();
    assert!(folder.save(&SCENE).unwrap_err().to_string().contains("blue.wav"));
    assert_eq!(fs::read(folder.file(Host)).unwrap(), b"earlier");
    assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 2);
}

#[test]
fn bad_arguments_are_refused_before_the_scene_starts() {
    let temporary = tempfile::tempdir().unwrap();
    fs::write(temporary.path().join("file"), "").unwrap();
    fs::create_dir(temporary.path().join("red.wav")).unwrap();
    for (arguments, culprit) in [
        (["--listen", "green"], "host, red, blue"),
        (["--out", "file"], "cannot write to file"),
        (["--out", "."], "red.wav"),
    ] {
        let mut demo = Command::new(env!("CARGO_BIN_EXE_cuecast-demo-game"));
        let Output { status, stdout, stderr } =
            demo.args(arguments).current_dir(&temporary).output().unwrap();
        let message = String::from_utf8_lossy(&stderr);
        assert_eq!((status.code(), stdout.len()), (Some(2), 0), "{message}");
        assert!(message.contains(culprit), "{message}");
    }
}
