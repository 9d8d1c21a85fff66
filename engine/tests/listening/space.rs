use cuecast_engine::Config;
use cuecast_shared::command::{Command, Path, Placement, Start};
use cuecast_shared::{Falloff, Pose, Rolloff};

use crate::rig::*;

fn gains(listener: Option<Pose>, start: Start) -> [f32; 2] {
    let mut rig = Rig::new();
    rig.send(Command::Listener(listener));
    rig.start(start);
    rig.render(0.2).map(|ear| ear[9000] / 0.5)
}

/// The impurity of a tone that passes 2 m in front at 8 m/s.
pub fn passing_impurity(headphones: bool, updates_hz: f64) -> f32 {
    let mut rig = Rig::new();
    rig.send(Command::Headphones(headphones));
    let voice = rig.start(at([-8.0, 0.0, -2.0], tone(1000.0)));
    let [left, right] = rig.play(2.0, updates_hz, |rig| {
        let position = [8.0 * rig.now_s() - 8.0, 0.0, -2.0];
        rig.send(Command::Move { voice, position, teleport: false });
    });
    assert!(rms(&left[..40_000]) > 1.3 * rms(&right[..40_000]));
    assert!(rms(&right[56_000..]) > 1.3 * rms(&left[56_000..]));
    impurity(&[&left, &right], 1000.0)
}

#[test]
fn panning_keeps_its_power_and_favours_the_near_ear() {
    let origin = Some(Pose::at([0, 0, 0]));
    for degrees in (0..360).step_by(15) {
        let (x, z) = f64::from(degrees).to_radians().sin_cos();
        let [left, right] = gains(origin, at([3.0 * x, 0.0, 3.0 * z], level(0.5)));
        assert_near(left.hypot(right), 1.0, 1e-5);
        assert!(x < 0.9 || right > 3.0 * left);
        assert!(x > -0.9 || left > 3.0 * right);
    }
}

#[test]
fn turning_left_puts_what_was_ahead_on_the_right_however_far_from_the_origin() {
    let listener = Pose::at([9e8, 0.0, 9e8]).with_yaw_deg(90.0);
    let [left, right] = gains(Some(listener), at([9e8, 0.0, 9e8 - 1.0], level(0.5)));
    assert!(right > 3.0 * left);
}

#[test]
fn only_flat_voices_sound_without_a_listener() {
    assert_eq!(gains(None, at([0.0; 3], level(0.5))), [0.0; 2]);
    assert_eq!(gains(None, level(0.5)), [1.0; 2]);
}

#[test]
fn sound_carried_by_a_running_listener_stays_centred() {
    let mut rig = Rig::new();
    let voice = rig.start(at([0.0; 3], level(0.5)));
    let [left, right] = rig.play(0.5, 60.0, |rig| {
        let position = [30.0 * rig.now_s(), 0.0, 0.0];
        rig.send(Command::Listener(Some(Pose::at(position))));
        rig.send(Command::Move { voice, position, teleport: false });
    });
    assert!(left == right && left[20_000] > 0.35);
}

#[test]
fn every_rolloff_matches_its_definition() {
    let curve = Rolloff::Curve([[4.0, 1.0], [10.0, 0.3], [30.0, 0.2]].into());
    for rolloff in
        [Rolloff::Natural, Rolloff::Inverse, Rolloff::Linear, Rolloff::Exponential, curve]
    {
        let falloff = Falloff { rolloff, ..Falloff::default() };
        for distance_m in [0.0, 4.0, 4.5, 11.0, 24.0, 43.0, 44.0, 900.0] {
            let position = [0.0, f64::from(distance_m), 0.0];
            let placement = Placement::Placed { position, falloff: falloff.clone() };
            let [left, right] = gains(Some(Pose::at([0, 0, 0])), Start { placement, ..level(0.5) });
            let expected = falloff.gain(distance_m);
            assert_near(left.hypot(right), expected, 1e-3 * expected);
        }
    }
}

#[test]
fn passing_sound_does_not_click_at_any_frame_rate() {
    for updates_hz in [20.0, 60.0, 144.0] {
        assert_below(passing_impurity(false, updates_hz), -70.0);
    }
}

#[test]
fn spinning_listener_does_not_click() {
    let mut rig = Rig::new();
    rig.start(at([0.0, 0.0, -2.0], tone(1000.0)));
    let [left, right] = rig.play(1.0, 60.0, |rig| {
        let pose = Pose::at([0, 0, 0]).with_yaw_deg((360.0 * rig.now_s() as f32 + 180.0) % 360.0);
        rig.send(Command::Listener(Some(pose)));
    });
    assert!(rms(&left[10_000..14_000]) > 3.0 * rms(&right[10_000..14_000]));
    assert_below(impurity(&[&left, &right], 1000.0), -60.0);
}

#[test]
fn teleports_do_not_glide() {
    let mut rig = Rig::new();
    let voice = rig.start(at([-3.0, 0.0, 0.0], level(0.5)));
    let [near, far] = rig.render(0.1).map(|ear| ear[4000]);
    rig.send(Command::Move { voice, position: [3.0, 0.0, 0.0], teleport: true });
    assert_eq!(rig.render(0.1).map(|ear| ear[400]), [far, near]);
    rig.send(Command::Listener(Some(Pose::at([500, 0, 0]))));
    assert_eq!(peak(&rig.left(0.1)[400..]), 0.0);
}

#[test]
fn path_overrides_direction_and_distance_until_it_is_removed() {
    let mut rig = Rig::new();
    let voice = rig.start(at([-3.0, 0.0, 0.0], level(0.5)));
    let path = Path { direction: [5.0, 0.0, 0.0], length_m: 20.0, band_gains: [1.0; 3] };
    rig.send(Command::Path(voice, Some(path)));
    let [left, right] = rig.render(0.1).map(|ear| ear[0] / 0.5);
    assert!(right > 3.0 * left);
    assert_near(left.hypot(right), Falloff::default().gain(20.0), 1e-4);
    rig.send(Command::Path(voice, None));
    let [left, right] = rig.render(0.3);
    assert!(left[14_000] > 0.49 && right[14_000] < 0.1 && largest_step(&left) < 0.001);
}

#[test]
fn surround_sound_comes_from_the_nearest_speaker() {
    let layouts: [(usize, &[(usize, f64)]); 3] = [
        (4, &[(0, -45.0), (1, 45.0), (2, -135.0), (3, 135.0)]),
        (6, &[(0, -30.0), (1, 30.0), (2, 0.0), (4, -110.0), (5, 110.0)]),
        (8, &[(2, 0.0), (4, -150.0), (5, 150.0), (6, -90.0), (7, 90.0)]),
    ];
    for (channels, speakers) in layouts {
        for &(channel, degrees) in speakers {
            let mut rig = Rig::with(Config { channels, ..Config::default() });
            let (x, ahead) = degrees.to_radians().sin_cos();
            rig.start(at([x, 0.0, -ahead], level(0.5)));
            let frame = rig.interleaved(1.0 / RATE);
            assert!(frame[channel] > 0.45 && (channels == 4 || frame[3] == 0.0), "{frame:?}");
            assert_near(rms(&frame) * (channels as f32).sqrt(), 0.5, 1e-5);
        }
    }
}

#[test]
fn wide_source_surrounds_a_near_listener_and_is_a_point_from_afar() {
    let balance_db = |metres: f64, spread_m: f32| {
        let start = at([metres, 0.0, 0.0], Start { spread_m, ..level(0.5) });
        let [left, right] = gains(Some(Pose::at([0, 0, 0])), start);
        decibels(right / left)
    };
    assert_below(balance_db(1.0, 4.0), 2.1);
    assert_near(balance_db(40.0, 4.0), balance_db(1.0, 0.0), 0.5);
}
