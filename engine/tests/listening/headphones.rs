use cuecast_engine::Config;
use cuecast_shared::command::{Command, Start};

use crate::rig::*;
use crate::space::passing_impurity;

fn on_headphones(sample_rate_hz: u32, start: Start, seconds: f64) -> [Vec<f32>; 2] {
    let mut rig = Rig::with(Config { sample_rate_hz, ..Config::default() });
    rig.send(Command::Headphones(true));
    rig.start(start);
    rig.render(seconds)
}

fn power(position: [f64; 3], hz: f32) -> f32 {
    let ears = on_headphones(48_000, at(position, tone(hz)), 0.05);
    ears.iter().map(|ear| (amplitude(&ear[200..], hz.into()) / 0.25).powi(2)).sum()
}

#[test]
fn near_ear_is_first_and_louder_at_any_output_rate() {
    let rumble: Vec<f32> =
        noise(9000).windows(16).map(|span| span.iter().sum::<f32>() / 4.0).collect();
    let mut levels = Vec::new();
    for rate_hz in [48_000, 22_050, 44_100, 96_000, 192_000] {
        let [left, right] =
            on_headphones(rate_hz, at([3.0, 0.0, 0.0], Start::new(once(&rumble), 0.0)), 0.15);
        let likeness = |lag: usize| left[lag..].iter().zip(&right).map(|(a, b)| a * b).sum::<f32>();
        let lag = (0..rate_hz as usize / 500).max_by(|&a, &b| likeness(a).total_cmp(&likeness(b)));
        assert_near(lag.unwrap() as f32 / rate_hz as f32, 0.7e-3, 0.12e-3);
        assert_below(1.45 * rms(&left), rms(&right));
        levels.push(rms(&right));
    }
    levels.iter().for_each(|level| assert_near(decibels(level / levels[0]), 0.0, 0.5));
}

#[test]
fn click_begins_on_its_frame_and_still_reaches_the_far_ear_after_it_ends() {
    let click = Start::new(once(&[0.5]), 127.0 / RATE);
    let [left, right] = on_headphones(48_000, at([-3.0, 0.0, 0.0], click), 0.02);
    assert_eq!(left.iter().position(|&sample| sample != 0.0), Some(127));
    assert!(peak(&right[..150]) == 0.0 && peak(&right[150..]) > 0.01);
}

#[test]
fn over_all_directions_every_frequency_is_as_loud_as_with_panning() {
    let direction = |index: u32| {
        let (y, turn) = ((f64::from(index) + 0.5) / 30.0 - 1.0, f64::from(index) * 2.399_963);
        [(1.0 - y * y).sqrt() * turn.sin(), y, (1.0 - y * y).sqrt() * turn.cos()]
    };
    for hz in [100.0, 500.0, 2000.0, 4000.0, 8000.0, 13_000.0] {
        let mean = (0..60).map(|index| power(direction(index), hz)).sum::<f32>() / 60.0;
        assert_near(decibels(mean.sqrt()), 0.0, 1.0);
    }
}

#[test]
fn front_back_above_and_below_sound_different() {
    let places = [[0.0, 0.0, -2.0], [0.0, 0.0, 2.0], [0.0, 2.0, 0.0], [0.0, -2.0, 0.0]];
    let colours =
        places.map(|place| [1e3, 4e3, 8e3, 12e3].map(|hz| decibels(power(place, hz).sqrt())));
    for (index, one) in colours.iter().enumerate() {
        colours[..index].iter().for_each(|other| assert_below(2.0, worst_difference(one, other)));
    }
}

#[test]
fn flat_voices_bypass_the_ears_and_a_sound_in_the_head_is_centred() {
    assert_eq!(on_headphones(48_000, level(0.5), 0.01), [[0.5; 480]; 2]);
    let [left, right] = on_headphones(48_000, at([0.0; 3], tone(1000.0)), 0.05);
    assert!(left == right && peak(&left) > 0.1);
}

#[test]
fn passing_sound_does_not_click_on_headphones() {
    for updates_hz in [20.0, 60.0, 144.0] {
        assert_below(passing_impurity(true, updates_hz), -50.0);
    }
}

#[test]
fn switching_headphones_does_not_click() {
    let mut rig = Rig::new();
    rig.start(at([2.0, 0.0, -1.0], tone(1000.0)));
    let mut on = true;
    let [left, right] = rig.play(0.5, 10.0, |rig| {
        on = !on;
        rig.send(Command::Headphones(on));
    });
    assert_below(0.01, worst_difference(&left[2400..4800], &left[7200..9600]));
    assert_below(impurity(&[&left, &right], 1000.0), -50.0);
}
