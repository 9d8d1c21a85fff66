//! Banks and levels whose files the game holds.

use std::collections::HashMap;
use std::fs;

use cuecast::{Bank, Level};

use crate::rig::*;

const BANK: &str = "format = 1
    languages = ['en', 'de', 'fr']
    cue.line = { kind = 'global', sounds = '../voice/{language}.wav', subtitles = true }
    cue.song = { kind = 'global', sounds = './/song.wav', stream = true }
    cue.hum = { kind = 'spatial', sounds = 'song.wav', loop = true }";
const WALL: &str = "v 2 -99 -99\nv 2 99 -99\nv 2 99 99\nv 2 -99 99\nf 1 2 3 4";

fn archive() -> HashMap<&'static str, Vec<u8>> {
    let folder = project("'300.wav' '1000.wav' '2000.wav'");
    let wav = |hz: u32| fs::read(folder.path().join(format!("{hz}.wav"))).unwrap();
    HashMap::from([
        ("pak/banks/bank.toml", BANK.into()),
        ("pak/banks/song.wav", wav(300)),
        ("pak/voice/en.wav", wav(1000)),
        ("pak/voice/de.wav", wav(2000)),
        ("pak/voice/de.srt", "00:00:00,000 --> 00:00:01,000\nHallo".into()),
        ("pak/level.toml", "format = 1\n[[mesh]]\nfile = 'wall.obj'".into()),
        ("pak/wall.obj", WALL.into()),
    ])
}

fn rig(archive: &HashMap<&str, Vec<u8>>) -> Rig {
    let mut rig = Rig::new("");
    rig.bank = Bank::load_with("pak/banks/bank.toml", |path| archive.get(path).cloned()).unwrap();
    rig.audio.replace_bank(&rig.bank);
    rig
}

#[test]
fn a_bank_finds_its_sounds_translations_and_subtitles() {
    let mut rig = rig(&archive());
    let mut settings = rig.audio.settings();
    settings.language = "de".into();
    rig.audio.set_settings(settings);
    rig.play("line");
    rig.play("song");
    let heard = rig.settle();
    assert!(heard.has(2000.0) && heard.has(300.0) && !heard.has(1000.0));
    assert_eq!(rig.audio.subtitles()[0].text, "Hallo");
}

#[test]
fn a_level_finds_its_mesh() {
    let archive = archive();
    let mut rig = rig(&archive);
    rig.play_at("hum", [4.0, 0.0, 0.0]);
    let open_db = rig.settle().placed_db(300.0);
    let level = Level::load_with("pak/level.toml", |path| archive.get(path).cloned()).unwrap();
    rig.audio.set_level(&level).unwrap();
    rig.run(1.0);
    assert_below(rig.settle().placed_db(300.0), open_db - 10.0);
}

#[test]
fn a_file_that_the_game_lacks_is_named_with_its_line() {
    let mut archive = archive();
    archive.remove("pak/banks/song.wav");
    let error =
        Bank::load_with("pak/banks/bank.toml", |path| archive.get(path).cloned()).unwrap_err();
    assert!(
        error.to_string().contains("song.wav: no such file") && error.line().is_some(),
        "{error}"
    );
}
