//! Sentences, languages, subtitles and captions.

use std::f32::consts::TAU;
use std::fs;
use std::path::Path;

use super::*;

const SRT: &str = "1\n00:00:00,000 --> 00:00:01,000\nOne\n\n2\n00:00:01,000 --> 00:00:02,000\nTwo\n\n3\n00:00:02,000 --> 00:00:05,000\nThree\n";

pub fn write_tone(path: &Path, hz: f32, seconds: f32) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let (sample_format, sample_rate) = (hound::SampleFormat::Float, 48_000);
    let spec = hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 32, sample_format };
    let mut file = hound::WavWriter::create(path, spec).unwrap();
    for frame in 0..(48_000.0 * seconds).round() as u32 {
        file.write_sample(0.25 * (TAU * (hz * frame as f32 / 48_000.0).fract()).sin()).unwrap();
    }
}

fn load(text: &str, sounds: &[(&str, f32, f32)], others: &[(&str, &str)]) -> Bank {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    sounds.iter().for_each(|&(name, hz, seconds)| write_tone(&path(name), hz, seconds));
    others.iter().for_each(|(name, text)| fs::write(path(name), text).unwrap());
    fs::write(path("bank.toml"), format!("format = 1\n{text}")).unwrap();
    Bank::load(path("bank.toml")).unwrap_or_else(|error| panic!("{error}"))
}

fn speak(sim: &mut Simulation, player: PlayerId, language: &str) {
    let mut settings = Settings::default();
    settings.language = language.into();
    sim.client(player).set_settings(settings);
}

#[test]
fn a_sentence_is_built_from_signals_in_each_players_language() {
    let bank = load(
        "languages = ['en', 'de']
         signal.team = { values = ['red', 'blue'] }
         [cue.wins]
         kind = 'global'
         graph.sequence = [
             { switch = 'team', cases.red = { sound = '{language}/red.wav', text = 'Red' }, cases.blue = { sound = '{language}/blue.wav', text = { en = 'Blue', de = 'Blau' } } },
             { sound = '{language}/wins.wav', text = { en = 'wins', de = 'gewinnt' } },
         ]",
        &[("en/red.wav", 3000.0, 0.3), ("en/blue.wav", 1000.0, 0.3), ("en/wins.wav", 1000.0, 0.4), ("de/blue.wav", 2000.0, 0.6)],
        &[],
    );
    let mut sim = game(&bank, &[0.0; 3]);
    speak(&mut sim, B, "de-AT");
    speak(&mut sim, C, "fr");
    sim.server()
        .play(bank.global("wins").unwrap().everywhere().with(bank.signal("team").unwrap(), "blue"));
    sim.until(0.4);
    assert_eq!(
        [A, B, C].map(|it| texts(sim.client(it))),
        [["Blue wins"], ["Blau gewinnt"], ["Blue wins"]]
    );
    for english in [A, C].map(|it| sim.tape(it, 2.0)) {
        let start_s = english.once(0.7);
        let seam = english.0[((start_s + 0.1) * 48e3) as usize..((start_s + 0.6) * 48e3) as usize]
            .to_vec();
        within(Tape(seam).roughness(1000.0), 0.0..0.002);
    }
    // German has a longer first word, and lacks the second.
    let german = sim.tape(B, 2.0);
    within(onset(&german, 1000.0, 0.0) - german.once(1.0), 0.595..0.605);
    assert!(texts(sim.client(B)).is_empty());
}

#[test]
fn lines_wait_their_turn_by_priority_and_a_stale_one_is_dropped() {
    let bank = bank(
        "[cue]
         first = { kind = 'global', queue = 'radio', sounds = '500x1' }
         chatter = { kind = 'global', queue = 'radio', sounds = '1000x0.5' }
         stale = { kind = 'global', queue = 'radio', sounds = '3000x0.5', max_wait = 0.5 }
         urgent = { kind = 'global', queue = 'radio', sounds = '2000x0.5', priority = 5 }",
    );
    let mut sim = game(&bank, &[0.0]);
    for cue in ["first", "chatter", "stale", "urgent"] {
        sim.server().play(bank.global(cue).unwrap());
        sim.run_for(0.1);
    }
    let tape = sim.tape(A, 3.5);
    let [first, urgent, chatter] = [500.0, 2000.0, 1000.0].map(|hz| onset(&tape, hz, 0.0));
    within(urgent - first, 0.99..1.08);
    within(chatter - urgent, 0.49..0.58);
    within(tape.bursts().last().unwrap().1 - chatter, 0.49..0.51);
    assert_eq!(sim.missed(A).get(&Reason::QueueTooLong), Some(&1));
}

#[test]
fn subtitles_follow_a_pause_a_seek_and_a_late_join_and_reach_only_those_in_earshot() {
    let bank = load(
        "cue.tale = { kind = 'spatial', sounds = 'tale.wav' }
         cue.mute = { kind = 'spatial', sounds = 'tale.wav', subtitles = false }",
        &[("tale.wav", 1000.0, 5.0)],
        &[("tale.srt", SRT)],
    );
    let (mut sim, tale) = (scene(&bank, &[2.0, 46.0]), bank.spatial("tale").unwrap().on(THING));
    let shown = |sim: &mut Simulation, player, at_s| {
        sim.until(at_s);
        texts(sim.client(player)).join("|")
    };
    sim.server().play(tale.clone());
    assert_eq!(
        [(A, 0.5), (B, 0.5), (A, 1.5)].map(|(who, at_s)| shown(&mut sim, who, at_s)),
        ["One", "", "Two"]
    );
    sim.server().change(tale.clone(), Change::Pause);
    sim.until(4.0);
    sim.server().change(tale.clone(), Change::Resume);
    assert_eq!([4.3, 4.9].map(|at_s| shown(&mut sim, A, at_s)), ["Two", "Three"]);
    sim.server().change(tale.clone(), Change::Seek(0.0));
    sim.join(C);
    sim.stand(C, [2.0, 0.0, 0.0]);
    assert_eq!([(A, 5.4), (C, 6.5)].map(|(who, at_s)| shown(&mut sim, who, at_s)), ["One", "Two"]);
    sim.server().stop(tale);
    sim.server().play(bank.spatial("mute").unwrap().on(THING));
    assert_eq!(shown(&mut sim, A, 7.0), "");
}

#[test]
fn a_caption_gives_its_direction_stays_to_be_read_and_ignores_the_sliders() {
    let bank = bank("cue.shot = { kind = 'spatial', sounds = '1000', caption = 'Gunfire' }");
    let mut sim = scene(&bank, &[10.0, 100.0]);
    let mut settings = Settings::default();
    settings.volumes.overall = 0.0;
    sim.client(A).set_settings(settings);
    sim.server().play(bank.spatial("shot").unwrap().on(THING));
    sim.until(1.5);
    let [caption] = &sim.client(A).subtitles()[..] else { panic!("not one caption") };
    assert_eq!((&caption.text[..], caption.is_caption), ("Gunfire", true));
    within(caption.bearing_deg.unwrap().into(), -91.0..-89.0);
    within(caption.distance_m.unwrap().into(), 9.9..10.1);
    assert!(texts(sim.client(B)).is_empty());
    sim.until(2.5);
    assert!(texts(sim.client(A)).is_empty());
}
