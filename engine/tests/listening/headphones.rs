use cuecast_engine::Config;
use cuecast_shared::command::{Command, Head, Start};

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

/// Every voice in the ambisonic bus.
fn crowded() -> Head {
    Head { own_filters: 0, ..Head::default() }
}

fn with_head(head: Head) -> Rig {
    let mut rig = Rig::new();
    rig.send(Command::Headphones(true));
    rig.send(Command::Head(head, None));
    rig
}

/// The decibels of a tone in each ear.
fn levels(head: Head, position: [f64; 3], hz: f32) -> [f32; 2] {
    let mut rig = with_head(head);
    rig.start(at(position, Start { gain: 0.05, ..tone(hz) }));
    rig.render(0.05).map(|ear| decibels(amplitude(&ear[200..], hz.into()) / 0.05))
}

/// How many milliseconds the left ear trails the right by, for a low tone on the right.
fn lag_ms(head: Head) -> f32 {
    let mut rig = with_head(head);
    rig.start(at([3.0, 0.0, 0.0], tone(400.0)));
    let [left, right] = rig.render(0.1);
    let likeness = |lag: usize| {
        left[lag + 480..].iter().zip(&right[480..4080]).map(|(a, b)| a * b).sum::<f32>()
    };
    (0..70).max_by(|&a, &b| likeness(a).total_cmp(&likeness(b))).unwrap() as f32 / 48.0
}

#[test]
fn no_strength_is_plain_panning_with_or_without_ear_delay() {
    let plain = Head { strength: -3.0, ..Head::default() };
    for (head, expected_ms) in [(plain, 0.0), (Head { ear_delay: true, ..plain }, 0.65)] {
        assert_near(lag_ms(head), expected_ms, 0.08);
        for hz in [300.0, 6000.0] {
            let [left, right] = levels(head, [3.0, 0.0, 0.0], hz);
            assert_near(left, -16.02, 0.1);
            assert_near(right, -0.11, 0.1);
        }
    }
}

#[test]
fn head_size_scales_the_lag_and_the_colour_and_is_clamped() {
    let sized = |size| Head { size, ..Head::default() };
    for (size, factor) in [(0.0, 0.5), (1.25, 1.25), (9.0, 1.5), (f32::NAN, 1.0)] {
        assert_near(lag_ms(sized(size)), factor * lag_ms(sized(1.0)), 0.06);
    }
    let behind = [1.0, 0.0, 2.0];
    for hz in [2000.0, 5000.0, 8000.0] {
        let small = levels(sized(0.8), behind, hz / 0.8);
        assert_near(small[1], levels(sized(1.0), behind, hz)[1], 0.5);
    }
}

#[test]
fn treble_is_a_shelf_of_up_to_twelve_decibels() {
    for (treble_db, expected) in [(6.0, 6.0), (40.0, 12.0), (-40.0, -12.0)] {
        let head = Head { treble_db, ..Head::default() };
        let change = |hz| {
            levels(head, [2.0, 0.0, 0.0], hz)[1] - levels(Head::default(), [2.0, 0.0, 0.0], hz)[1]
        };
        assert_near(change(100.0), 0.0, 0.3);
        assert_near(change(4000.0), expected / 2.0, 0.5);
        assert_near(change(16_000.0), expected, 0.7);
    }
}

#[test]
fn crowd_keeps_timing_sides_and_loudness() {
    assert_near(lag_ms(crowded()), lag_ms(Head::default()), 0.1);
    for position in [[3.0, 0.0, 0.0], [-2.0, 1.0, -2.0], [1.0, -1.0, 3.0], [0.0, 0.0, -3.0]] {
        let [own, shared] = [Head::default(), crowded()].map(|head| levels(head, position, 600.0));
        assert_below(worst_difference(&own, &shared), 1.5);
    }
    for hz in [2000.0, 5000.0, 10_000.0] {
        let [left, right] = levels(crowded(), [3.0, 0.0, 0.0], hz);
        assert_below(left + 5.0, right);
        assert_near(right, levels(Head::default(), [3.0, 0.0, 0.0], hz)[1], 3.0);
    }
}

#[test]
fn loudest_voice_keeps_its_own_filters_and_the_other_joins_the_crowd() {
    let voices = [([2.0, 0.0, 1.0], 0.1), ([-1.0, 1.0, 2.0], 0.5)];
    let mix = |own_filters, voices: &[([f64; 3], f32)]| {
        let mut rig = with_head(Head { own_filters, ..Head::default() });
        for &(position, gain) in voices {
            rig.start(at(position, Start { gain, ..Start::new(once(&noise(1000)), 0.0) }));
        }
        rig.left(0.03)
    };
    let (quiet, loud) = (mix(0, &voices[..1]), mix(1, &voices[1..]));
    let expected: Vec<f32> = quiet.iter().zip(loud).map(|(a, b)| a + b).collect();
    assert_below(worst_difference(&mix(1, &voices), &expected), 1e-6);
    assert_below(1e-3, worst_difference(&mix(2, &voices), &expected));
    assert!(peak(&quiet[1000..1020]) > 1e-4 && peak(&quiet[1200..]) == 0.0);
}

#[test]
fn moving_through_the_crowd_and_changing_heads_does_not_click() {
    let mut rig = with_head(crowded());
    let voice = rig.start(at([-2.0, 0.0, -2.0], tone(1000.0)));
    let mut tick = 0;
    let [left, right] = rig.play(1.0, 60.0, |rig| {
        tick += 1;
        let position = [f64::from(tick) / 15.0 - 2.0, 0.0, -2.0];
        rig.send(Command::Move { voice, position, teleport: false });
        let (own_filters, size) = (tick / 20 % 2, 1.0 + tick as f32 / 600.0);
        if tick % 10 == 0 {
            rig.send(Command::Head(Head { own_filters, size, ..Head::default() }, None));
        }
    });
    assert_below(impurity(&[&left, &right], 1000.0), -45.0);
}
