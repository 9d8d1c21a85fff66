//! A run of samples, and the ways to shape and layer it. Times are in seconds.

use std::f32::consts::PI;

use super::SAMPLE_RATE;
use super::filter::{Filter, Pass};

pub const RATE: f32 = SAMPLE_RATE as f32;

/// -3 dBFS, which leaves room for the overshoot of resampling.
const PEAK: f32 = 0.708;

/// -60 dBFS.
const INAUDIBLE: f32 = 0.001;

fn frames(seconds: f32) -> usize {
    (seconds * RATE).round() as usize
}

/// A smooth step from 0 to 1 as `progress` goes from 0 to 1.
pub fn ease(progress: f32) -> f32 {
    0.5 - 0.5 * (PI * progress.clamp(0.0, 1.0)).cos()
}

/// A value that falls from `from` towards `to` with a time constant.
pub fn glide(from: f32, to: f32, constant_s: f32) -> impl Fn(f32) -> f32 {
    move |t| to + (from - to) * (-t / constant_s).exp()
}

#[derive(Clone)]
pub struct Signal(Vec<f32>);

impl Signal {
    pub fn silence(seconds: f32) -> Self {
        Self(vec![0.0; frames(seconds)])
    }

    pub fn from_fn(seconds: f32, mut sample_at: impl FnMut(f32) -> f32) -> Self {
        Self::silence(seconds).map(|t, _| sample_at(t))
    }

    /// Replaces each sample by a function of its time and value.
    pub fn map(mut self, mut shape: impl FnMut(f32, f32) -> f32) -> Self {
        for (frame, sample) in self.0.iter_mut().enumerate() {
            *sample = shape(frame as f32 / RATE, *sample);
        }
        self
    }

    pub fn seconds(&self) -> f32 {
        self.0.len() as f32 / RATE
    }

    /// Rises over `attack_s`, then dies away by 60 dB over the rest of its length.
    pub fn struck(self, attack_s: f32) -> Self {
        let rate = 6.9 / (self.seconds() - attack_s);
        self.map(|t, x| x * ease(t / attack_s) * (-rate * (t - attack_s).max(0.0)).exp())
    }

    /// Fades in at the start and out at the end.
    pub fn faded(self, in_s: f32, out_s: f32) -> Self {
        let end = self.seconds();
        self.map(|t, x| x * ease(t / in_s) * ease((end - t) / out_s))
    }

    pub fn swept(self, pass: Pass, q: f32, cutoff_hz: impl Fn(f32) -> f32) -> Self {
        let mut filter = Filter::default();
        self.map(|t, x| filter.step(x, pass, cutoff_hz(t), q))
    }

    pub fn filtered(self, pass: Pass, cutoff_hz: f32) -> Self {
        self.swept(pass, 0.7, |_| cutoff_hz)
    }

    /// Rounds off the peaks, which makes a sound denser and louder. A `drive` of 1 is gentle.
    pub fn saturated(self, drive: f32) -> Self {
        self.peaking_at(drive).map(|_, x| x.tanh())
    }

    fn peaking_at(self, level: f32) -> Self {
        let peak = self.0.iter().fold(f32::MIN_POSITIVE, |peak, x| x.abs().max(peak));
        self.map(|_, x| x / peak * level)
    }

    /// Mixes in a layer that starts at `at_s` and peaks at `level`, growing to fit it.
    pub fn layer(mut self, at_s: f32, level: f32, layer: Signal) -> Self {
        let start = frames(at_s);
        self.0.resize(self.0.len().max(start + layer.0.len()), 0.0);
        for (sum, sample) in self.0[start..].iter_mut().zip(layer.peaking_at(level).0) {
            *sum += sample;
        }
        self
    }

    /// Adds a diffuse tail that peaks at `share` of the sound and dies away over `decay_s`.
    pub fn reverberant(self, decay_s: f32, share: f32) -> Self {
        let mut input = self.clone().filtered(Pass::Low, 5000.0).0;
        input.resize(input.len() + frames(decay_s * 0.7), 0.0);
        let mut tail = vec![0.0; input.len()];
        // Prime lengths, so that no two delays reinforce one pitch.
        for delay in [1117, 1361, 1559, 1801, 2063, 2311] {
            let feedback = 0.001_f32.powf(delay as f32 / RATE / decay_s);
            let mut line = vec![0.0; delay];
            for (frame, (sum, sample)) in tail.iter_mut().zip(&input).enumerate() {
                let slot = &mut line[frame % delay];
                *sum += *slot;
                *slot = sample + *slot * feedback;
            }
        }
        for delay in [557, 241, 89] {
            let mut line = vec![0.0; delay];
            for (frame, sample) in tail.iter_mut().enumerate() {
                let slot = &mut line[frame % delay];
                let stored = *sample + 0.6 * *slot;
                *sample = *slot - 0.6 * stored;
                *slot = stored;
            }
        }
        self.peaking_at(1.0).layer(0.0, share, Self(tail))
    }

    /// Ends the making of a one-shot: no DC, silent ends, and the common peak.
    pub fn one_shot(self) -> Vec<f32> {
        const FADE_S: f32 = 0.03;
        let mut sound = self.filtered(Pass::High, 25.0).peaking_at(PEAK);
        // A tail too quiet to hear would still hold a voice in the mixer.
        let audible = sound.0.iter().rposition(|x| x.abs() > INAUDIBLE).unwrap_or(0);
        sound.0.truncate(audible + frames(FADE_S));
        sound.faded(0.0003, FADE_S).peaking_at(PEAK).0
    }

    /// Ends the making of a loop, from a signal that repeats every `period_s`. It keeps the last
    /// period, by which time the filters have settled and so repeat too.
    pub fn looped(self, period_s: f32) -> Vec<f32> {
        let mut samples = self.filtered(Pass::High, 25.0).0;
        Self(samples.split_off(samples.len() - frames(period_s))).peaking_at(PEAK).0
    }

    /// Folds whatever rings on past `period_s` back over the start, to make one turn of a loop.
    pub fn wrapped(self, period_s: f32) -> Self {
        let mut turn = vec![0.0; frames(period_s)];
        for lap in self.0.chunks(turn.len()) {
            turn.iter_mut().zip(lap).for_each(|(sum, sample)| *sum += sample);
        }
        Self(turn)
    }

    /// This signal, then itself again.
    pub fn twice(self) -> Self {
        Self(self.0.repeat(2))
    }
}
