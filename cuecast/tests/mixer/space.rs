use cuecast::{Emitter, EmitterId, Pose};

use crate::rig::*;

fn with_attenuation(keys: &str) -> Rig {
    Rig::new(&format!(
        "attenuation.default = {{ min_distance = 300, max_distance = 400, {keys} }}
         cue.low = {{ kind = 'spatial', sounds = '500.wav', loop = true }}
         cue.high = {{ kind = 'spatial', sounds = '8000.wav', loop = true }}"
    ))
}

#[test]
fn air_takes_treble_with_distance_and_gives_it_back() {
    let mut rig = with_attenuation("air_absorption = true");
    rig.play_at("low", [0.0, 0.0, -200.0]);
    rig.play_at("high", [0.0, 0.0, -200.0]);
    let far = rig.settle();
    assert_near(far.placed_db(500.0), 0.0, 0.1);
    // ISO 9613-1 gives about 0.1 dB a metre at 8 kHz.
    assert_near(far.placed_db(8000.0), -20.0, 3.0);
    rig.listen_from(Pose::at([0, 0, -198]));
    assert_near(rig.settle().placed_db(8000.0), 0.0, 0.01);
}

#[test]
fn focus_follows_the_listeners_gaze_without_a_click() {
    let mut rig = with_attenuation("focus = { inner = 60, outer = 180, outer_db = -12 }");
    rig.play_at("low", [0.0, 0.0, -10.0]);
    assert_near(rig.settle().placed_db(500.0), 0.0, 0.05);
    for (yaw, db) in [(60.0, -6.0), (170.0, -12.0), (25.0, 0.0)] {
        rig.listen_from(Pose::at([0, 0, 0]).with_yaw_deg(yaw));
        assert_below(rig.run(0.2).roughness(500.0), 1e-3);
        assert_near(rig.run(0.1).placed_db(500.0), db, 0.05);
    }
}

#[test]
fn cone_turns_with_its_emitter() {
    let mut rig = with_attenuation("cone = { inner = 60, outer = 180, outer_db = -12 }");
    let (horn, behind) = (EmitterId(1), Pose::at([0, 0, 10]));
    rig.audio.spawn(horn, Emitter::at(behind));
    rig.audio.play(rig.bank.spatial("low").unwrap().on(horn));
    for (yaw, db) in [(0.0, 0.0), (60.0, -6.0), (180.0, -12.0)] {
        rig.audio.move_emitter(horn, behind.with_yaw_deg(yaw));
        rig.run(0.2);
        assert_near(rig.settle().placed_db(500.0), db, 0.3);
    }
}

#[test]
fn doppler_raises_what_comes_and_lowers_what_goes() {
    for (strength, speed) in [(1.0, 30.0), (1.0, -30.0), (0.5, 30.0), (0.0, 30.0)] {
        let mut rig = with_attenuation(&format!("doppler = {strength}"));
        let car = EmitterId(1);
        rig.audio.spawn(car, Emitter::at([0, 0, 100]));
        rig.audio.play(rig.bank.spatial("low").unwrap().on(car));
        let drive = |rig: &mut Rig| {
            rig.audio.move_emitter(car, [0.0, 0.0, 100.0 + speed * rig.now().as_secs_f32()]);
        };
        rig.run_with(1.0, drive);
        assert_near(rig.run_with(0.3, drive).hz(), 500.0 * 343.0 / (343.0 + strength * speed), 0.5);
    }
}

#[test]
fn spread_brings_a_near_source_to_both_ears() {
    let balance_db = |keys| {
        let mut rig = with_attenuation(keys);
        rig.play_at("low", [1.0, 0.0, 0.0]);
        let [left, right] = rig.settle().ears(500.0);
        decibels(right / left)
    };
    assert_near(balance_db("spread = 0"), 15.9, 0.1);
    assert_near(balance_db("spread = 5"), 1.6, 0.1);
}

#[test]
fn impossible_cone_is_refused_at_its_line() {
    let error = load("[attenuation.horn]\ncone = { inner = 90, outer = 60, outer_db = -6 }");
    assert_eq!(error.unwrap_err().line(), Some(3));
}
