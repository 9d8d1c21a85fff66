//! Oscillators and noise, as looped clips that are made when a bank loads. Any mixer can play them.

use std::f64::consts::{PI, TAU};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::{Clip, hash};

const RATE_HZ: f64 = 48_000.0;
/// A sine's peak: 12 dB below full scale, so that several can be layered.
const AMPLITUDE: f64 = 0.25;
/// Partials stop here, which leaves room to raise the pitch by an octave before any folds back.
const TOP_HZ: f64 = 12_000.0;
/// Long enough that its repeats are not heard as a rhythm.
const NOISE_FRAMES: usize = 1 << 18;

/// The shape of an oscillator's cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Wave {
    Sine,
    Triangle,
    Square,
    Saw,
}

/// A source with no file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Synth {
    /// A wave, and its frequency.
    Oscillator(Wave, f32),
    /// Equal power in each hertz.
    White,
    /// Equal power in each octave.
    Pink,
    /// Falling by 6 dB an octave.
    Brown,
}

impl Synth {
    pub(super) fn clip(self) -> Clip {
        static NOISES: [OnceLock<Clip>; 3] = [const { OnceLock::new() }; 3];
        // Each noise is a sum of one-pole filters on white noise: their poles, and their weights.
        let (index, poles): (usize, &[[f64; 2]]) = match self {
            Self::Oscillator(wave, hz) => return oscillator(wave, hz.into()),
            Self::White => (0, &[[0.0, 1.0]]),
            Self::Pink => (1, &[[0.9974, 0.051], [0.9742, 0.112], [0.77, 0.35], [0.0, 0.5]]),
            Self::Brown => (2, &[[0.9974, 1.0]]),
        };
        NOISES[index].get_or_init(|| noise(poles)).clone()
    }
}

/// Whole cycles, at whatever rate near the mixer's makes them fit exactly.
fn oscillator(wave: Wave, hz: f64) -> Clip {
    let cycles = (hz / 20.0).ceil();
    let frames = (RATE_HZ * cycles / hz).round();
    let partials = if wave == Wave::Sine { 1 } else { (TOP_HZ / hz).max(1.0) as u32 };
    let weight = |partial: u32| match (wave, partial % 2 == 1, f64::from(partial)) {
        (Wave::Sine, ..) => 1.0,
        (Wave::Saw, is_odd, number) => (if is_odd { 2.0 } else { -2.0 }) / PI / number,
        (Wave::Square, true, number) => 4.0 / PI / number,
        (Wave::Triangle, true, number) => (number * PI / 2.0).sin() * 8.0 / (PI * number).powi(2),
        _ => 0.0,
    };
    let weights: Vec<f64> = (1..=partials).map(weight).collect();
    let sample = |frame: u32| {
        let phase = TAU * cycles * f64::from(frame) / frames;
        // Each partial's sine follows from the two before it.
        let (twice_cos, mut sines) = (2.0 * phase.cos(), [0.0, phase.sin()]);
        let each = weights.iter().map(|weight| {
            sines = [sines[1], twice_cos * sines[1] - sines[0]];
            weight * sines[0]
        });
        (AMPLITUDE * each.sum::<f64>()) as f32
    };
    let samples: Vec<f32> = (0..frames as u32).map(sample).collect();
    Clip::new(frames * hz / cycles, 1, &samples).expect("the frequency has been checked")
}

fn noise(poles: &[[f64; 2]]) -> Clip {
    let mut states = vec![0.0; poles.len()];
    let mut sample = |frame: usize| {
        let white = hash::unit(hash::mix((frame % NOISE_FRAMES) as u64)) - 0.5;
        let each = states.iter_mut().zip(poles).map(|(state, [pole, weight])| {
            *state = pole * *state + weight * white;
            *state
        });
        each.sum::<f64>()
    };
    // The filters start as the end leaves them, so that it loops with no seam.
    (NOISE_FRAMES - 8192..NOISE_FRAMES).for_each(|frame| _ = sample(frame));
    let samples: Vec<f64> = (0..NOISE_FRAMES).map(sample).collect();
    let rms = (samples.iter().map(|it| it * it).sum::<f64>() / NOISE_FRAMES as f64).sqrt();
    let samples: Vec<f32> = samples.iter().map(|it| (it / rms * AMPLITUDE / 2.0) as f32).collect();
    Clip::new(RATE_HZ, 1, &samples).expect("it is mono, and short")
}
