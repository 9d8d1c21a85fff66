use cuecast::{Control, DynamicRange, Mix, Reason, Settings};

use crate::rig::*;

const BANK: &str = "
    cue.hum = { kind = 'global', sounds = '1000.wav', loop = true, group = 'machines' }
    cue.tune = { kind = 'global', sounds = '300.wav', loop = true, group = 'music' }
    cue.line = { kind = 'global', sounds = '2000.wav', loop = true, group = 'voice' }
    cue.friend = { kind = 'global', sounds = '3000.wav', loop = true, group = 'chat' }
    group.machines = {}
    control.level.volume = 'effects'
    control.speed.pitch = 'effects'
    control.muffle.cutoff = 'effects'
    mix.underwater = { set = { level = 0.5, muffle = 0.05 }, fade_in = 0.1, fade_out = 0.1 }";

fn playing(cues: &[&str]) -> Rig {
    let mut rig = Rig::new(BANK);
    cues.iter().for_each(|cue| rig.play(cue));
    rig.settle();
    rig
}

#[test]
fn control_fades_a_volume_in_the_time_given() {
    let mut rig = playing(&["hum"]);
    rig.audio.set_control(rig.bank.control("level").unwrap(), 0.0, 1.0);
    assert_below(rig.run(0.45).roughness(1000.0), 1e-4);
    assert_near(rig.run(0.1).db(1000.0), -6.0, 0.3);
    rig.run(0.5);
    assert_eq!(rig.run(0.1).peak(), 0.0);
}

#[test]
fn control_fades_in_from_where_it_was_just_set() {
    let mut rig = playing(&["hum"]);
    let level = rig.bank.control("level").unwrap();
    rig.audio.set_control(level, 0.0, 0.0);
    rig.audio.set_control(level, 1.0, 2.0);
    assert_below(rig.run(0.45).roughness(1000.0), 3e-3);
    assert_near(rig.run(0.1).db(1000.0), -12.0, 0.5);
    rig.run(1.5);
    assert_near(rig.run(0.1).db(1000.0), 0.0, 0.01);
}

#[test]
fn settings_that_made_no_sense_can_be_saved_and_read_again() {
    let (mut rig, mut settings) = (playing(&[]), Settings::default());
    (settings.volumes.music, settings.volumes.effects) = (f32::NAN, -2.0);
    settings.head.size = f32::INFINITY;
    rig.audio.set_settings(settings);
    let saved = serde_json::to_string(&rig.audio.settings()).unwrap();
    let Settings { volumes, head, .. } = serde_json::from_str(&saved).unwrap();
    assert_eq!((volumes.music, volumes.effects, head.size), (1.0, 0.0, 1.5));
}

#[test]
fn control_bends_the_pitch_of_old_and_new_sounds() {
    for mut rig in [playing(&["hum"]), playing(&[])] {
        rig.audio.set_control(Control::named("speed"), 0.75, 0.1);
        if rig.settle().peak() == 0.0 {
            rig.play("hum");
        }
        assert_near(rig.settle().hz(), 750.0, 0.1);
    }
}

#[test]
fn mix_multiplies_with_controls_and_leaves_no_trace() {
    let mut rig = playing(&["hum", "tune"]);
    let underwater = rig.bank.mix("underwater").unwrap();
    rig.audio.set_control(Control::named("level"), 0.5, 0.0);
    rig.audio.set_mix(underwater, true);
    let under = rig.settle();
    assert_near(under.db(1000.0), -6.02 - 6.02 - 3.01, 0.05);
    assert_near(under.db(300.0), 0.0, 0.01);
    rig.audio.set_mix(underwater, false);
    assert_near(rig.settle().db(1000.0), -6.02, 0.01);
    assert_eq!(rig.audio.set_mix(Mix::named("space"), true), Err(Reason::UnknownName).into());
}

#[test]
fn loading_screen_silences_the_world_though_the_game_has_stopped_updating() {
    let mut rig = playing(&["hum", "tune"]);
    rig.audio.set_mix(Mix::loading_screen(), true);
    let mut samples = vec![0.0; RATE];
    rig.renderer.render(&mut samples);
    let [early, late] = [&samples[..9600], &samples[38_400..]].map(Heard::of);
    assert!(early.db(1000.0) > -3.0 && !late.has(1000.0));
    assert_near(late.db(300.0), 0.0, 0.01);
}

#[test]
fn saved_sliders_set_each_family_of_sounds() {
    let mut rig = playing(&["hum", "tune", "line", "friend"]);
    let saved =
        r#"{ "volumes": { "overall": 0.5, "music": 0.5, "dialogue": 7, "voice_chat": 0 } }"#;
    let mut settings: Settings = serde_json::from_str(saved).unwrap();
    settings.volumes.effects = 0.25;
    rig.audio.set_settings(settings.clone());
    let heard = rig.settle();
    for (hz, db) in [(300.0, -24.08), (1000.0, -36.12), (2000.0, -12.04)] {
        assert_near(heard.db(hz), db, 0.02);
    }
    assert_below(heard.db(3000.0), -100.0);
    let again = serde_json::to_string(&rig.audio.settings()).unwrap();
    let mut within_range = settings;
    within_range.volumes.dialogue = 1.0;
    assert_eq!(serde_json::from_str::<Settings>(&again).unwrap(), within_range);
}

#[test]
fn dynamic_range_switches_live_and_follows_its_curve() {
    // Decibels of full scale, in and out.
    for (range, input_db, output_db) in [
        (DynamicRange::Wide, -20.0, -30.0),
        (DynamicRange::Wide, 16.0, -4.0),
        (DynamicRange::Night, -40.0, -34.0),
        (DynamicRange::Night, -2.0, -17.0),
    ] {
        let mut rig = Rig::new(BANK);
        let full_scale_db = -decibels(LEVEL);
        let hum = rig.bank.global("hum").unwrap();
        rig.audio.play(hum.everywhere().volume_db(input_db + full_scale_db));
        rig.settle();
        let mut settings = Settings::default();
        settings.dynamic_range = range;
        rig.audio.set_settings(settings);
        assert_below(rig.run(0.5).roughness(1000.0), 0.01);
        assert_near(rig.run(0.1).db(1000.0) - full_scale_db, output_db, 0.5);
    }
}
