//! The starter's sounds. They are all in C major, so that they sit well together.

use std::f64::consts::TAU;
use std::io::Cursor;

use hound::{SampleFormat, WavSpec, WavWriter};

const RATE_HZ: u32 = 48_000;
/// Leaves room for several to play at once before the limiter acts.
const PEAK: f64 = 0.4;

const C5_HZ: f64 = 523.25;
const E5_HZ: f64 = 659.26;
const G5_HZ: f64 = 783.99;

/// Each file's name and bytes.
pub fn sounds() -> [(&'static str, Vec<u8>); 6] {
    let fanfare = [C5_HZ, E5_HZ, G5_HZ, 2.0 * C5_HZ];
    [
        ("sounds/shot_1.wav", one_shot(0.25, |t| zap(t, C5_HZ))),
        ("sounds/shot_2.wav", one_shot(0.25, |t| zap(t, E5_HZ))),
        ("sounds/shot_first_person.wav", one_shot(0.3, |t| zap(t, C5_HZ) + zap(t, C5_HZ / 4.0))),
        ("sounds/drone_hum.wav", wav(0.5, hum)),
        ("sounds/pickup.wav", one_shot(0.5, |t| chime(t, &[G5_HZ, 2.0 * C5_HZ], 0.07, 0.1))),
        ("sounds/round_start.wav", one_shot(1.3, |t| chime(t, &fanfare, 0.13, 0.25))),
    ]
}

/// A tone that falls two octaves onto `hz`.
fn zap(t: f64, hz: f64) -> f64 {
    const FALL_S: f64 = 0.025;
    let phase = TAU * hz * (t + 3.0 * FALL_S * (1.0 - (-t / FALL_S).exp()));
    (phase.sin() + 0.2 * (2.0 * phase).sin()) * strike(t, 0.05)
}

/// Bell-like notes, one every `step_s`. The overtones die first, as in a struck bar.
fn chime(t: f64, notes_hz: &[f64], step_s: f64, decay_s: f64) -> f64 {
    let note = |(index, &hz): (usize, &f64)| {
        let t = t - index as f64 * step_s;
        let partial = |n: f64| (TAU * n * hz * t).sin() * strike(t, decay_s / n) / (n * n);
        partial(1.0) + partial(2.0) + partial(3.0)
    };
    notes_hz.iter().enumerate().map(note).sum()
}

/// Every frequency is an even number of hertz, so half a second loops without a click.
fn hum(t: f64) -> f64 {
    let tone: f64 = (1..=8).map(f64::from).map(|n| (TAU * 130.0 * n * t).sin() / n.powf(1.5)).sum();
    tone * (1.0 + 0.2 * (TAU * 8.0 * t).sin())
}

/// An envelope that rises over 3 ms, since a faster one clicks.
fn strike(t: f64, decay_s: f64) -> f64 {
    (t / 0.003).clamp(0.0, 1.0) * (-t.max(0.0) / decay_s).exp()
}

fn one_shot(seconds: f64, signal: impl Fn(f64) -> f64) -> Vec<u8> {
    const FADE_S: f64 = 0.05;
    wav(seconds, |t| signal(t) * ((seconds - t) / FADE_S).min(1.0))
}

fn wav(seconds: f64, signal: impl Fn(f64) -> f64) -> Vec<u8> {
    let frames = (seconds * f64::from(RATE_HZ)).round() as u32;
    let samples: Vec<f64> =
        (0..frames).map(|n| signal(f64::from(n) / f64::from(RATE_HZ))).collect();
    let gain = PEAK * f64::from(i16::MAX) / samples.iter().fold(0.0, |peak, s| s.abs().max(peak));
    let (sample_rate, sample_format) = (RATE_HZ, SampleFormat::Int);
    let spec = WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format };
    let mut bytes = Cursor::new(Vec::new());
    let written = WavWriter::new(&mut bytes, spec).and_then(|mut writer| {
        samples
            .iter()
            .try_for_each(|sample| writer.write_sample((sample * gain).round() as i16))?;
        writer.finalize()
    });
    written.expect("writing to memory does not fail");
    bytes.into_inner()
}
