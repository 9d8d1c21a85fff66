//! The mixer's limits, and what a game can ask of it.

mod rig;

use cuecast::command::Command;
use cuecast::*;
use kira::effect::volume_control::VolumeControlBuilder;
use kira::track::TrackBuilder;
use rig::{HUM, Rig, bank};

#[test]
fn a_crowd_of_silent_voices_leaves_room_for_a_shot() {
    let bank = bank(
        "cue.torch = { kind = 'spatial', loop = true, sounds = '500', max_voices = 4 }
        cue.shot = { kind = 'global', sounds = '2000' }",
    );
    let mut rig = Rig::new(&bank);
    rig.tick(|audio| {
        for id in 10..270 {
            audio.spawn(EmitterId(id), Emitter::at([10.0 + id as f64 * 0.05, 0.0, 0.0]));
            audio.play(bank.spatial("torch").unwrap().on(EmitterId(id)));
        }
    });
    let torches = rig.level(500.0);
    assert!(torches > 0.01 && rig.mixer.virtual_voices() > 0);
    rig.tick(|audio| _ = audio.play(bank.global("shot").unwrap()));
    assert!(rig.level(2000.0) > 0.24);
    assert!((rig.level(500.0) / torches - 1.0).abs() < 0.01);
}

#[test]
fn the_least_important_voice_gives_way_and_comes_back_in_its_place() {
    let bank = bank(
        "cue.low = { kind = 'global', loop = true, sounds = '334' }
        cue.high = { kind = 'global', sounds = '2000', volume_db = -6, priority = 10 }",
    );
    let [mut tight, mut roomy] = [1, 2].map(|max_voices| {
        let mut rig = Rig::new(&bank);
        rig.mixer.set_max_voices(max_voices);
        rig.tick(|audio| _ = audio.play(bank.global("low").unwrap()));
        rig.run(10);
        rig.tick(|audio| _ = audio.play(bank.global("high").unwrap()));
        assert!(rig.level(2000.0) > 0.12);
        rig
    });
    assert!(tight.level(334.0) < 0.001 && roomy.level(334.0) > 0.24);
    assert_eq!([&tight, &roomy].map(|rig| rig.mixer.virtual_voices()), [1, 0]);
    tight.run(20);
    roomy.run(20);
    let mut ends = tight.samples.iter().rev().zip(roomy.samples.iter().rev()).take(960);
    assert!(ends.all(|(one, other)| (one - other).abs() < 0.001));
}

#[test]
fn a_higher_limit_holds_for_a_bus_that_is_already_playing() {
    let bank = bank("cue.it = { kind = 'spatial', loop = true, sounds = '500' }");
    let mut rig = Rig::new(&bank);
    rig.tick(|audio| {
        for id in 10..710 {
            audio.spawn(EmitterId(id), Emitter::at([10, 0, 0]));
            audio.play(bank.spatial("it").unwrap().on(EmitterId(id)));
        }
    });
    assert_eq!(rig.mixer.virtual_voices(), 700 - 64);
    rig.mixer.set_max_voices(699);
    rig.run(1);
    assert_eq!(rig.mixer.virtual_voices(), 1);
}

#[test]
fn an_overload_is_turned_down_and_not_clipped() {
    let bank = bank(HUM);
    let (mut rig, hum) = (Rig::new(&bank), bank.global("hum").unwrap());
    rig.tick(|audio| _ = (audio.set_volume_db(None, 24.0), audio.play(hum)));
    assert!(rig.level(500.0) > 0.95 && rig.level(1500.0) < 0.005);
    assert!(rig.samples.iter().all(|it| it.abs() < 0.99));
    rig.tick(|audio| _ = audio.set_volume_db(None, 0.0));
    rig.run(30);
    assert!((rig.level(500.0) - 0.25).abs() < 0.001);
}

#[test]
fn a_games_effect_acts_on_one_group_even_after_it_is_rerouted() {
    let first = bank(&format!(
        "{HUM}group.g = {{ parent = 'effects' }}
        cue.it = {{ kind = 'global', loop = true, sounds = '2000', group = 'g' }}"
    ));
    let mut rig = Rig::new(&first);
    rig.tick(|audio| _ = audio.play(first.global("hum").unwrap()));
    rig.audio.play(first.global("it").unwrap());
    while let Some(command) = rig.audio.poll_command() {
        if let Command::Start(_, start) = &command {
            let quieter = || TrackBuilder::new().with_effect(VolumeControlBuilder::new(-20.0));
            rig.mixer.set_bus_track(start.bus, quieter);
        }
        rig.mixer.handle(command);
    }
    for _ in 0..2 {
        assert!((rig.level(2000.0) - 0.025).abs() < 0.001 && rig.level(500.0) > 0.249);
        rig.audio.add_bank(&bank("group.g = { parent = 'music' }"));
    }
}

#[test]
fn clearing_ends_one_machines_sounds_and_volumes_before_the_next() {
    let bank = bank(&format!("{HUM}cue.next = {{ kind = 'global', sounds = '2000' }}"));
    let mut rig = Rig::new(&bank);
    // A second voice, since the next machine's first takes the first id.
    rig.tick(|audio| _ = audio.play(bank.global("next").unwrap()));
    rig.tick(|audio| _ = audio.play(bank.global("hum").unwrap()));
    rig.tick(|audio| _ = audio.set_volume_db(Group::Effects, -6.0));
    assert!(rig.level(500.0) > 0.1);
    (rig.audio, rig.now) = (rig::solo(&bank, Output::Commands), Default::default());
    rig.mixer.clear();
    rig.tick(|audio| _ = audio.play(bank.global("next").unwrap()));
    assert!(rig.level(2000.0) > 0.249 && rig.level(500.0) < 1e-4);
}

#[test]
fn a_mixer_can_be_shared_between_threads() {
    fn assert_shareable<T: Send + Sync>() {}
    assert_shareable::<cuecast_kira::Mixer>();
}
