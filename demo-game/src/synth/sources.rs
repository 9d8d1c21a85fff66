//! The raw materials that sounds are layered from.

use std::f32::consts::TAU;

use super::filter::Pass;
use super::signal::{RATE, Signal, glide};
use crate::random::Random;

/// White noise.
pub fn noise(random: &mut Random, seconds: f32) -> Signal {
    Signal::from_fn(seconds, |_| random.between(-1.0, 1.0))
}

/// Sparse clicks of uneven strength, as of grit or debris.
pub fn crackle(random: &mut Random, seconds: f32, clicks_per_s: f32) -> Signal {
    Signal::from_fn(seconds, |_| {
        let clicks = random.between(0.0, RATE) < clicks_per_s;
        if clicks { random.between(-1.0, 1.0).powi(3) } else { 0.0 }
    })
}

/// A wave whose pitch follows `hz`, with harmonics of the given strengths from the first up.
pub fn tone(seconds: f32, harmonics: &[f32], hz: impl Fn(f32) -> f32) -> Signal {
    let mut turns = 0.0_f32;
    Signal::from_fn(seconds, |t| {
        let phase = TAU * turns;
        turns = (turns + hz(t) / RATE).fract();
        harmonics.iter().zip(1_u8..).map(|(level, n)| level * (phase * f32::from(n)).sin()).sum()
    })
}

/// A falling sine: the weight of an impact.
pub fn thump(seconds: f32, from_hz: f32, to_hz: f32) -> Signal {
    tone(seconds, &[1.0], glide(from_hz, to_hz, seconds / 10.0)).struck(0.001)
}

/// A short burst of noise around a frequency.
pub fn burst(random: &mut Random, seconds: f32, centre_hz: f32) -> Signal {
    noise(random, seconds).filtered(Pass::Band, centre_hz).struck(0.0004)
}

/// Struck metal: a click, then inharmonic modes of which the higher die sooner.
pub fn clank(random: &mut Random, seconds: f32, lowest_hz: f32) -> Signal {
    const MODES: [f32; 9] = [1.0, 1.47, 2.09, 2.56, 3.31, 4.18, 5.4, 6.73, 8.2];
    let mut sound = burst(random, 0.02, (lowest_hz * 3.0).min(7000.0)).saturated(1.5);
    for ratio in MODES {
        let hz = random.around(lowest_hz * ratio, 0.03);
        if hz < 15_000.0 {
            let mode = tone(seconds / ratio.sqrt(), &[1.0], |_| hz).struck(0.0003);
            sound = sound.layer(0.0, random.around(0.3, 0.5) / ratio.sqrt(), mode);
        }
    }
    sound
}

/// Friction or rushing air: a swell of noise whose resonance moves between two frequencies.
pub fn swish(random: &mut Random, seconds: f32, from_hz: f32, to_hz: f32) -> Signal {
    noise(random, seconds)
        .swept(Pass::Band, 2.0, |t| from_hz * (to_hz / from_hz).powf(t / seconds))
        .filtered(Pass::Low, 3.0 * from_hz.max(to_hz))
        .faded(seconds * 0.6, seconds * 0.4)
}
