use cuecast::effect::{Effect, Filter, Limiter};
use cuecast::{Bank, Group, Outcome, Reason};

use crate::rig::*;

fn hum(group: &str) -> String {
    format!("cue.hum = {{ kind = 'global', sounds = '1000.wav', loop = true, group = '{group}' }}")
}

#[test]
fn volumes_multiply_up_the_tree_whatever_the_order_of_declaration() {
    let mut rig = Rig::new(&format!(
        "{}
         group.rifles = {{ parent = 'guns', volume_db = -3 }}
         group.guns = {{ volume_db = -4 }}
         group.master = {{ volume_db = -1 }}",
        hum("rifles")
    ));
    rig.play("hum");
    assert_near(rig.settle().db(1000.0), -8.0, 0.01);
    rig.audio.set_volume_db(Group::Effects, -2.0);
    rig.audio.set_volume_db(rig.bank.group("guns").unwrap(), -5.0);
    assert_near(rig.settle().db(1000.0), -15.0, 0.01);
}

#[test]
fn sends_from_groups_and_cues_reach_an_echo_that_outlasts_them() {
    for (on_group, on_cue) in [("sends = { echo = -6 }", ""), ("", ", sends = { echo = -6 }")] {
        let mut rig = Rig::new(&format!(
            "group.guns = {{ {on_group} }}
             group.echo.effects = [{{ type = 'delay', taps = [{{ time_s = 0.5 }}], mix = 1 }}]
             cue.shot = {{ kind = 'global', sounds = '1000.wav', group = 'guns' {on_cue} }}"
        ));
        rig.play("shot");
        assert_near(rig.settle().db(1000.0), 0.0, 0.01);
        rig.run(0.8);
        assert_near(rig.run(0.3).db(1000.0), -6.0, 0.05);
        assert_eq!(rig.settle().peak(), 0.0);
    }
}

#[test]
fn speech_ducks_music_unless_it_is_muted() {
    let mut rig = Rig::new(&format!(
        "{}
         group.music.duck = {{ by = 'voice', db = -12 }}
         cue.line = {{ kind = 'global', sounds = '3000.wav', group = 'voice' }}",
        hum("music")
    ));
    rig.play("hum");
    rig.play("line");
    rig.run(0.35);
    assert_near(rig.run(0.1).db(1000.0), -12.0, 0.5);
    rig.run(1.65);
    assert_near(rig.run(0.1).db(1000.0), 0.0, 0.5);
    rig.audio.set_volume_db(Group::Voice, f32::NEG_INFINITY);
    rig.run(1.0);
    rig.play("line");
    assert_near(rig.settle().db(1000.0), 0.0, 0.01);
}

#[test]
fn effects_are_added_tuned_replaced_and_removed_without_a_click() {
    let mut rig = Rig::new(&hum("effects"));
    rig.play("hum");
    rig.settle();
    let lowpass = |cutoff_hz| Effect::Filter(Filter { cutoff_hz, ..Filter::default() });
    let limiter = Effect::Limiter(Limiter { gain_db: -6.0, ..Limiter::default() });
    for (effects, db) in [
        (vec![lowpass(1000.0)], -3.0),
        (vec![lowpass(500.0)], -12.3),
        (vec![lowpass(1000.0), limiter], -9.0),
        (vec![], 0.0),
    ] {
        assert_eq!(rig.audio.set_effects(Group::Effects, effects), Outcome::Accepted);
        assert_below(rig.run(0.2).roughness(1000.0), 1e-3);
        assert_near(rig.run(0.1).db(1000.0), db, 0.1);
    }
    let refused = rig.audio.set_effects(Group::Effects, [lowpass(f32::NAN)]);
    assert_eq!(refused, Err(Reason::BadNumber).into());
}

#[test]
fn packed_bank_keeps_its_groups_and_finds_its_response() {
    let folder = project(&format!(
        "{}\n[[group.hall.effects]]
         type = 'convolution'\nresponse = 'hall.wav'\nnormalize = false\nmix = 1",
        hum("hall")
    ));
    write_wav(&folder.path().join("hall.wav"), RATE, &[0.0, 0.0, 0.5], &[]);
    Bank::pack(folder.path().join("bank.toml"), folder.path().join("out/bank.pack")).unwrap();
    let mut rig = Rig::open(folder, "out/bank.pack");
    rig.play("hum");
    assert_near(rig.settle().db(1000.0), -6.02, 0.01);
}

#[test]
fn later_bank_remixes_a_playing_group_until_it_is_unloaded() {
    let mut rig = Rig::new(&format!("{}\ngroup.guns.volume_db = -3", hum("guns")));
    rig.play("hum");
    rig.audio.add_bank(&load("[group.guns]").unwrap());
    assert_near(rig.settle().db(1000.0), -3.0, 0.01);
    let cave = load("group.cave.volume_db = -10\ngroup.guns.parent = 'cave'").unwrap();
    let layer = rig.audio.add_bank(&cave);
    assert_near(rig.settle().db(1000.0), -10.0, 0.01);
    rig.audio.remove_bank(layer);
    assert_near(rig.settle().db(1000.0), -3.0, 0.01);
}

#[test]
fn rings_and_unknown_names_are_refused_at_their_line() {
    for (bank, line, says) in [
        ("[group.a]\nparent = 'a'", 3, "feed itself"),
        ("[group.a]\n[group.effects]\nsends = { a = 0 }", 4, "feed itself"),
        ("[group.music]\nparent = 'voice'", 3, "built-in"),
        ("[group.a]\nduck = { by = 'vioce' }", 3, "`voice`"),
        ("[mix.a]\nset = { wrold = 0 }", 3, "`world`"),
        ("[control.a]\npitch = ['b']", 3, "unknown group `b`"),
    ] {
        let error = load(bank).unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().contains(says), "{error}");
    }
}
