use cuecast_engine::{Config, Engine};
use cuecast_shared::command::{Command, Start, VoiceId};

use crate::rig::*;

/// The game's clock has nothing to do with the device's.
const EPOCH_S: f64 = 5000.0;

/// Runs a 60 Hz game that clicks ten times a second beside a jittery callback, and returns the
/// frame of each click, and the true time at which its callback ran.
fn clicks(seconds: f64, device_speed: f64, suspended: std::ops::Range<f64>) -> Vec<(usize, f64)> {
    let (mut engine, mut renderer) = Engine::paced(Config::default());
    let click = once(&[0.5]);
    let (mut heard, mut tick, mut out) = (Vec::new(), 0, [0.0; 1024]);
    for (callback, jitter) in noise((seconds * RATE / 512.0) as usize).into_iter().enumerate() {
        let due_s = callback as f64 * 512.0 / RATE / device_speed;
        let time_s = due_s + 0.008 * f64::from(jitter + 0.25);
        while tick as f64 / 60.0 < time_s {
            let now_s = EPOCH_S + tick as f64 / 60.0;
            engine.update(now_s);
            if tick % 6 == 0 {
                engine.send(Command::Start(VoiceId(tick), Start::new(click.clone(), now_s)));
            }
            tick += 1;
        }
        if !suspended.contains(&due_s) {
            let first = renderer.frames_rendered() as usize;
            renderer.render(&mut out);
            heard.extend((0..512).filter(|at| out[2 * at] != 0.0).map(|at| (first + at, time_s)));
        }
    }
    heard
}

fn assert_steady(clicks: &[(usize, f64)]) {
    for pair in clicks.windows(2) {
        assert_near((pair[1].0 - pair[0].0) as f32, 4800.0, 3.0);
    }
}

#[test]
fn rhythm_stays_steady_and_prompt_through_jitter_and_drift() {
    for device_speed in [1.0, 1.0003, 0.9997] {
        let heard = clicks(200.05, device_speed, 0.0..0.0);
        assert_steady(&heard[15..]);
        for (index, &(_, time_s)) in heard.iter().enumerate() {
            assert_near((time_s - index as f64 / 10.0) as f32, 0.015, 0.02);
        }
        assert!(heard.len() >= 2000);
    }
}

#[test]
fn suspended_device_comes_back_in_time_and_without_the_sounds_it_missed() {
    let heard = clicks(20.0, 1.0, 5.0..15.0);
    let on_return = heard.iter().filter(|(_, time_s)| (15.0..16.0).contains(time_s)).count();
    assert!((10..=12).contains(&on_return), "{on_return}");
    assert_steady(&heard[heard.len() - 30..]);
    assert_near(heard[heard.len() - 1].1 as f32, 19.915, 0.02);
}

#[test]
fn loop_keeps_to_the_callers_clock_for_an_hour_without_a_step() {
    // A triangle with a period of a second: its height tells the place, and its slope the speed.
    let slope = 1.0 / RATE as f32;
    let triangle: Vec<f32> = (0..48_000).map(|at| at.min(48_000 - at) as f32 * slope).collect();
    for device_speed in [1.0001, 0.9999] {
        let (mut engine, mut renderer) = Engine::paced(Config { channels: 1, ..Config::default() });
        let (mut out, mut last, mut lags_s) = ([0.0; 1000], 0.0, Vec::new());
        for callback in 0..3600 * 48 {
            let time_s = f64::from(callback) / 48.0 / device_speed;
            engine.update(time_s);
            if callback == 96 {
                engine.send(Command::Start(VoiceId(1), Start::new(looped(&triangle), 3.0)));
            }
            renderer.render(&mut out);
            let mut samples = std::iter::once(&last).chain(&out).zip(&out);
            // Interpolation steepens the corners by up to a third. A skipped frame would double it.
            assert!(samples.all(|(a, b)| (a - b).abs() < 1.4 * slope), "at {time_s} s");
            last = out[999];
            if time_s > 4.0 && (0.2..0.3).contains(&time_s.fract()) {
                lags_s.push(time_s.fract() as f32 - out[0]);
            }
        }
        let wander_s = peak(&lags_s.iter().map(|lag_s| lag_s - lags_s[0]).collect::<Vec<_>>());
        assert_below(wander_s, 0.002);
    }
}
