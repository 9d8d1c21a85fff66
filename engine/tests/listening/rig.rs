//! An engine to play with, sounds to play, and ways to measure the result.

use std::f64::consts::TAU;

use cuecast_engine::{Config, Engine, Renderer};
use cuecast_shared::command::{Command, Parameter, Placement, Source, Start, VoiceId};
use cuecast_shared::{Clip, Falloff, Pose};

pub const RATE: f64 = 48_000.0;

pub struct Rig {
    pub engine: Engine,
    pub renderer: Renderer,
    config: Config,
    next_voice: u64,
}

impl Rig {
    /// Stereo, with a listener at the origin.
    pub fn new() -> Self {
        Self::with(Config::default())
    }

    pub fn with(config: Config) -> Self {
        let (mut engine, renderer) = Engine::offline(config.clone());
        engine.send(Command::Listener(Some(Pose::at([0, 0, 0]))));
        Self { engine, renderer, config, next_voice: 0 }
    }

    pub fn send(&mut self, command: Command) {
        self.engine.send(command);
    }

    pub fn start(&mut self, start: Start) -> VoiceId {
        self.next_voice += 1;
        self.send(Command::Start(VoiceId(self.next_voice), start));
        VoiceId(self.next_voice)
    }

    pub fn ramp(&mut self, voice: VoiceId, parameter: Parameter, to: f32, over_s: f32) {
        self.send(Command::Ramp { voice, parameter, to, over_s });
    }

    pub fn now_s(&self) -> f64 {
        self.renderer.frames_rendered() as f64 / f64::from(self.config.sample_rate_hz)
    }

    pub fn interleaved(&mut self, seconds: f64) -> Vec<f32> {
        let frames = (seconds * f64::from(self.config.sample_rate_hz)).round() as usize;
        let mut samples = vec![f32::NAN; frames * self.config.channels];
        self.renderer.render(&mut samples);
        self.engine.update(self.now_s());
        samples
    }

    pub fn render<const CHANNELS: usize>(&mut self, seconds: f64) -> [Vec<f32>; CHANNELS] {
        assert_eq!(CHANNELS, self.config.channels);
        split(&self.interleaved(seconds))
    }

    pub fn left(&mut self, seconds: f64) -> Vec<f32> {
        let [left, _] = self.render(seconds);
        left
    }

    /// Renders while a game loop runs at a frame rate.
    pub fn play(
        &mut self,
        seconds: f64,
        hz: f64,
        mut frame: impl FnMut(&mut Self),
    ) -> [Vec<f32>; 2] {
        let mut samples = Vec::new();
        for _ in 0..(seconds * hz).round() as usize {
            frame(self);
            samples.extend(self.interleaved(1.0 / hz));
        }
        split(&samples)
    }
}

fn split<const CHANNELS: usize>(samples: &[f32]) -> [Vec<f32>; CHANNELS] {
    std::array::from_fn(|channel| samples.iter().skip(channel).step_by(CHANNELS).copied().collect())
}

pub fn once(samples: &[f32]) -> Source {
    Source::Clip { clip: Clip::new(RATE, 1, samples).unwrap(), looped: false }
}

pub fn looped(samples: &[f32]) -> Source {
    Source::Clip { clip: Clip::new(RATE, 1, samples).unwrap(), looped: true }
}

/// A steady level, which makes the output read as the voice's gain.
pub fn level(value: f32) -> Start {
    Start::new(looped(&[value; 1000]), 0.0)
}

/// A tone at a quarter of full scale.
pub fn tone(hz: f32) -> Start {
    Start { gain: 0.25, ..Start::new(Source::Sine { hz }, 0.0) }
}

pub fn at(position: [f64; 3], start: Start) -> Start {
    Start { placement: Placement::Placed { position, falloff: Falloff::default() }, ..start }
}

pub fn sine(hz: f64, rate_hz: f64, frames: usize) -> Vec<f32> {
    (0..frames).map(|frame| 0.25 * (TAU * hz * frame as f64 / rate_hz).sin() as f32).collect()
}

pub fn noise(frames: usize) -> Vec<f32> {
    let mut state = 1_u64;
    let mut next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 40) as f32 / (1 << 25) as f32 - 0.25
    };
    (0..frames).map(|_| next()).collect()
}

pub fn peak(samples: &[f32]) -> f32 {
    assert!(samples.iter().all(|sample| sample.is_finite()));
    samples.iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}

pub fn rms(samples: &[f32]) -> f32 {
    let energy: f64 = samples.iter().map(|&sample| f64::from(sample).powi(2)).sum();
    (energy / samples.len() as f64).sqrt() as f32
}

pub fn decibels(ratio: f32) -> f32 {
    20.0 * ratio.log10()
}

pub fn worst_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    peak(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>())
}

pub fn largest_step(samples: &[f32]) -> f32 {
    worst_difference(&samples[1..], &samples[..samples.len() - 1])
}

/// The amplitude of one frequency.
pub fn amplitude(samples: &[f32], hz: f64) -> f32 {
    (4.0 * windowed_power(samples, hz / RATE).sqrt() / samples.len() as f64) as f32
}

/// Decibels of everything over 400 Hz from a tone, relative to the whole: clicks and distortion.
pub fn impurity(channels: &[&[f32]], hz: f64) -> f32 {
    let (mut whole, mut near) = (0.0, 0.0);
    for samples in channels {
        let count = samples.len() as f64;
        let bins = ((hz - 400.0) / RATE * count) as usize..=((hz + 400.0) / RATE * count) as usize;
        let windowed: Vec<f64> = hann(samples).collect();
        whole += windowed.iter().map(|sample| sample * sample).sum::<f64>() * count / 2.0;
        near += bins.map(|bin| power(&windowed, bin as f64 / count)).sum::<f64>();
    }
    (10.0 * (1.0 - near / whole).max(1e-12).log10()) as f32
}

fn hann(samples: &[f32]) -> impl Iterator<Item = f64> {
    let weight = |index: usize| 0.5 - 0.5 * (TAU * index as f64 / samples.len() as f64).cos();
    samples.iter().enumerate().map(move |(index, &sample)| f64::from(sample) * weight(index))
}

fn windowed_power(samples: &[f32], cycles_per_frame: f64) -> f64 {
    power(&hann(samples).collect::<Vec<_>>(), cycles_per_frame)
}

/// One bin of a Fourier transform, by Goertzel's recurrence.
fn power(samples: &[f64], cycles_per_frame: f64) -> f64 {
    let turn = 2.0 * (TAU * cycles_per_frame).cos();
    let (a, b) = samples.iter().fold((0.0, 0.0), |(a, b), sample| (sample - b + turn * a, a));
    a * a + b * b - turn * a * b
}

#[track_caller]
pub fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected} ± {tolerance}");
}

#[track_caller]
pub fn assert_below(value: f32, limit: f32) {
    assert!(value < limit, "{value} is not below {limit}");
}
