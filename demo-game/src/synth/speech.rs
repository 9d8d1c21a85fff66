//! A robot's voice: a buzz through moving resonances, and a hiss.
//!
//! Words are spelt in ARPAbet, with a space between sounds and `_` for a pause.

use std::f32::consts::{PI, TAU};

use super::filter::{Filter, Pass};
use super::signal::{RATE, Signal};
use super::sources::burst;
use crate::random::Random;

/// A position of the mouth, held for a time.
#[derive(Clone, Copy, Default)]
struct Pose {
    seconds: f32,
    formants_hz: [f32; 3],
    buzz: f32,
    /// Noise through the formants, as in "h".
    breath: f32,
    /// Noise at the lips or teeth, as in "s".
    hiss: f32,
    hiss_hz: f32,
}

fn poses(sound: &str) -> Option<Vec<Pose>> {
    let voiced =
        |seconds, buzz, formants_hz| Pose { seconds, buzz, formants_hz, ..Pose::default() };
    let vowel = |seconds, formants_hz| voiced(seconds, 1.0, formants_hz);
    let hissed = |hiss, hiss_hz, pose: Pose| Pose { hiss, hiss_hz, ..pose };
    let (lips, teeth) = ([250.0, 900.0, 2200.0], [250.0, 1700.0, 2650.0]);
    let stop = |place, hiss_hz, is_voiced: bool| {
        let release = hissed(0.5, hiss_hz, voiced(0.015, 0.0, place));
        let puff = Pose { breath: 0.5, ..hissed(0.15, hiss_hz, voiced(0.05, 0.0, place)) };
        let closed = voiced(0.06, if is_voiced { 0.12 } else { 0.0 }, place);
        if is_voiced { vec![closed, release] } else { vec![closed, release, puff] }
    };
    Some(match sound {
        "IY" => vec![vowel(0.17, [280.0, 2250.0, 2950.0])],
        "IH" => vec![vowel(0.13, [400.0, 1920.0, 2560.0])],
        "EH" => vec![vowel(0.14, [560.0, 1780.0, 2480.0])],
        "AH" => vec![vowel(0.07, [520.0, 1400.0, 2500.0])],
        "AO" => vec![vowel(0.3, [600.0, 900.0, 2500.0])],
        "UW" => vec![vowel(0.2, [310.0, 900.0, 2250.0])],
        "AY" => vec![vowel(0.15, [730.0, 1200.0, 2500.0]), vowel(0.08, [380.0, 2000.0, 2600.0])],
        "R" => vec![voiced(0.1, 0.7, [340.0, 1060.0, 1380.0])],
        "L" => vec![voiced(0.09, 0.6, [340.0, 950.0, 2850.0])],
        "W" => vec![voiced(0.1, 0.6, [290.0, 620.0, 2150.0])],
        "N" => vec![voiced(0.09, 0.4, [230.0, 1550.0, 2700.0])],
        "M" => vec![voiced(0.09, 0.4, [230.0, 1000.0, 2200.0])],
        "HH" => vec![Pose { breath: 0.6, ..voiced(0.1, 0.0, [500.0, 1850.0, 2550.0]) }],
        "F" => vec![hissed(0.14, 5000.0, voiced(0.13, 0.0, [340.0, 1100.0, 2100.0]))],
        "Z" => vec![hissed(0.3, 6000.0, voiced(0.14, 0.15, teeth))],
        "B" => stop(lips, 900.0, true),
        "P" => stop(lips, 900.0, false),
        "D" => stop(teeth, 3800.0, true),
        "T" => stop(teeth, 4500.0, false),
        "_" => vec![voiced(0.05, 0.0, [400.0, 1400.0, 2400.0])],
        _ => return None,
    })
}

pub fn can_say(words: &str) -> bool {
    words.len() < 200 && words.split(' ').all(|sound| poses(sound).is_some())
}

fn speak(words: &str, pitch_hz: f32) -> Signal {
    let poses: Vec<Pose> = words.split(' ').chain(["_"]).filter_map(poses).flatten().collect();
    let seconds: f32 = poses.iter().map(|pose| pose.seconds).sum();
    let (mut random, mut teeth) = (Random::new(words, 0), Filter::default());
    let mut mouth = Pose { formants_hz: poses[0].formants_hz, ..Pose::default() };
    let (mut throat, mut turns) = ([[0.0_f32; 2]; 5], 0.0_f32);
    let (mut index, mut began_s) = (0, 0.0);
    Signal::from_fn(seconds, |t| {
        if t - began_s > poses[index].seconds && index + 1 < poses.len() {
            (index, began_s) = (index + 1, began_s + poses[index].seconds);
        }
        let approach = |value: &mut f32, to: f32, constant_s: f32| {
            *value += (to - *value) / (constant_s * RATE);
        };
        let aim = poses[index];
        (0..3).for_each(|n| approach(&mut mouth.formants_hz[n], aim.formants_hz[n], 0.022));
        approach(&mut mouth.buzz, aim.buzz, 0.008);
        approach(&mut mouth.breath, aim.breath, 0.008);
        approach(&mut mouth.hiss, aim.hiss, 0.004);
        mouth.hiss_hz = if aim.hiss > 0.0 { aim.hiss_hz } else { mouth.hiss_hz.max(900.0) };

        // The pitch falls through the phrase, as a statement's does.
        turns = (turns + pitch_hz * (1.15 - 0.35 * t / seconds) / RATE).fract();
        let open = turns / 0.6;
        let pulse = if open < 1.0 { open * (2.0 - 3.0 * open) } else { 0.0 };
        let air = random.between(-1.0, 1.0);
        let mut sample = mouth.buzz * pulse + 0.25 * mouth.breath * air;
        let [first, second, third] = mouth.formants_hz;
        let formants =
            [(first, 80.0), (second, 100.0), (third, 150.0), (3400.0, 250.0), (4300.0, 300.0)];
        for (past, (hz, width_hz)) in throat.iter_mut().zip(formants) {
            let radius = 1.0 - PI * width_hz / RATE;
            let (b, c) = (2.0 * radius * (TAU * hz / RATE).cos(), -radius * radius);
            sample = (1.0 - b - c) * sample + b * past[0] + c * past[1];
            *past = [sample, past[0]];
        }
        // Lifting the treble stands in for the higher formants, and makes the vowels distinct.
        let [latest, previous] = throat[4];
        sample += 9.0 * (latest - previous);
        sample + 2.0 * mouth.hiss * teeth.step(air, Pass::Band, mouth.hiss_hz, 1.5)
    })
}

/// Words from the arena's loudspeakers.
pub fn announce(words: &str) -> Vec<f32> {
    speak(words, 95.0).saturated(1.5).reverberant(0.7, 0.12).one_shot()
}

/// Words over a thin radio, between two bursts of static.
pub fn radio(words: &str) -> Vec<f32> {
    let random = &mut Random::new(words, 1);
    let voice = speak(words, 135.0).filtered(Pass::High, 450.0).saturated(2.5);
    let end_s = 0.1 + voice.seconds();
    Signal::silence(0.0)
        .layer(0.0, 0.5, burst(random, 0.1, 2500.0))
        .layer(0.1, 1.0, voice)
        .layer(end_s, 0.5, burst(random, 0.2, 2500.0))
        .filtered(Pass::Low, 4000.0)
        .one_shot()
}
