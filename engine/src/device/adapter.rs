//! Fits the renderer's rate and channels to a device that will not take them.
//!
//! The mix always runs in the format that it was configured with. So effects and ear filters can be
//! built before any device is open, and voices carry on from one device to the next.

use std::f64::consts::PI;

use crate::speakers::{Gains, MAX_SPEAKERS, Speakers, roles};
use crate::{CHUNK, Renderer};

/// The filter's length at the lower of the two rates. It is flat to 18 kHz at 44.1 kHz.
const TAPS: usize = 48;
/// Its cutoff, as a share of half the lower rate.
const BAND: f64 = 0.92;
/// The fractions of a frame that it is worked out for. Those between are interpolated.
const PHASES: usize = 256;

pub(super) struct Adapter {
    /// For each of the renderer's channels, its gains into the device's.
    matrix: Vec<Gains>,
    from_channels: usize,
    to_channels: usize,
    /// `PHASES + 1` filters, or none if the rates agree.
    filters: Vec<f32>,
    taps: usize,
    /// Rendered frames, interleaved, of which those from `first` on are still needed.
    held: Vec<f32>,
    first: usize,
    /// How far the next output is past `first`, in units of one over the device's rate.
    fraction: u64,
    rates_hz: [u64; 2],
}

impl Adapter {
    /// Each format is a rate and a channel count.
    pub fn new(from: (u32, usize), to: (u32, usize)) -> Self {
        let speakers = Speakers::new(to.1);
        let matrix = match from.1 {
            1 => vec![speakers.flat_mono],
            channels => roles(channels).iter().map(|&role| speakers.flat[role]).collect(),
        };
        let narrowing = (f64::from(to.0) / f64::from(from.0)).min(1.0);
        let taps = if from.0 == to.0 { 1 } else { 2 * (TAPS as f64 / narrowing / 2.0) as usize };
        let tap = |phase: usize, tap: usize| {
            let apart = tap as f64 + 1.0 - (taps / 2) as f64 - phase as f64 / PHASES as f64;
            let (angle, turn) = (PI * apart * BAND * narrowing, 2.0 * PI * apart / taps as f64);
            let sinc = if angle == 0.0 { 1.0 } else { angle.sin() / angle };
            let blackman = 0.42 + 0.5 * turn.cos() + 0.08 * (2.0 * turn).cos();
            (BAND * narrowing * sinc * blackman) as f32
        };
        let count = if from.0 == to.0 { 0 } else { (PHASES + 1) * taps };
        Self {
            matrix,
            from_channels: from.1,
            to_channels: to.1,
            filters: (0..count).map(|at| tap(at / taps, at % taps)).collect(),
            taps,
            held: vec![0.0; (taps + CHUNK) * from.1],
            first: taps + CHUNK,
            fraction: 0,
            rates_hz: [from.0.into(), to.0.into()],
        }
    }

    /// Overwrites whole frames in the device's format.
    pub fn render(&mut self, renderer: &mut Renderer, out: &mut [f32]) {
        if self.filters.is_empty() && self.from_channels == self.to_channels {
            return renderer.render(out);
        }
        for out in out.chunks_exact_mut(self.to_channels) {
            let frame = self.next_frame(renderer);
            out.fill(0.0);
            for (sample, gains) in frame.iter().zip(&self.matrix) {
                out.iter_mut().zip(gains).for_each(|(out, gain)| *out += sample * gain);
            }
            // Folding down, and the ripple between samples, can pass what the limiter allowed.
            out.iter_mut().for_each(|out| *out = out.clamp(-1.0, 1.0));
        }
    }

    fn next_frame(&mut self, renderer: &mut Renderer) -> [f32; MAX_SPEAKERS] {
        let (channels, [from_hz, to_hz]) = (self.from_channels, self.rates_hz);
        // A step is always shorter than the filter, so `first` never leaves what is held.
        if self.first > CHUNK {
            let kept = self.held.len() - self.first * channels;
            self.held.copy_within(self.first * channels.., 0);
            renderer.render(&mut self.held[kept..]);
            self.first = 0;
        }
        let frames = self.held[self.first * channels..].chunks_exact(channels).take(self.taps);
        let place = self.fraction * PHASES as u64;
        let (phase, along) = ((place / to_hz) as usize, (place % to_hz) as f32 / to_hz as f32);
        let mut sums = [0.0; MAX_SPEAKERS];
        for (tap, frame) in frames.enumerate() {
            let weight = |phase| self.filters.get(phase * self.taps + tap).unwrap_or(&1.0);
            let weight = weight(phase) + (weight(phase + 1) - weight(phase)) * along;
            sums.iter_mut().zip(frame).for_each(|(sum, sample)| *sum += sample * weight);
        }
        self.fraction += from_hz;
        self.first += (self.fraction / to_hz) as usize;
        self.fraction %= to_hz;
        sums
    }
}

#[cfg(test)]
mod tests {
    use cuecast_shared::command::{Command, Source, Start, VoiceId};

    use super::*;
    use crate::{Config, Engine};

    /// A fifth of a second of a half-scale tone from a stereo mix at 48 kHz, in ragged callbacks.
    fn adapted(hz: f32, rate_hz: u32, channels: usize) -> Vec<f32> {
        let (mut engine, mut renderer) = Engine::offline(Config::default());
        let tone = Start { gain: 0.5, ..Start::new(Source::Sine { hz }, 0.0) };
        engine.send(Command::Start(VoiceId(1), tone));
        let mut adapter = Adapter::new((48_000, 2), (rate_hz, channels));
        let mut out = vec![f32::NAN; rate_hz as usize / 5 * channels];
        out.chunks_mut(97 * channels).for_each(|out| adapter.render(&mut renderer, out));
        out
    }

    #[test]
    fn a_tone_keeps_its_pitch_level_and_purity_at_any_rate() {
        for rate_hz in [8000, 44_100, 48_000, 96_000, 192_000] {
            let out = adapted(3000.0, rate_hz, 1);
            let lead = if rate_hz == 48_000 {
                0
            } else {
                TAPS * 24_000 / rate_hz.min(48_000) as usize - 1
            };
            for (at, sample) in out.iter().enumerate() {
                let time_s = at as f64 / f64::from(rate_hz) + lead as f64 / 48_000.0;
                let ideal = 0.5 * (2.0 * PI * 3000.0 * time_s).sin() as f32;
                assert!((sample - ideal).abs() < 3e-4, "{rate_hz} Hz at {at}: {sample}, {ideal}");
            }
        }
    }

    #[test]
    fn treble_that_a_slow_device_cannot_carry_does_not_fold_back() {
        assert!(adapted(10_000.0, 16_000, 1).iter().all(|sample| sample.abs() < 1e-4));
    }

    #[test]
    fn stereo_plays_on_the_front_pair_of_a_surround_device() {
        let (stereo, surround) = (adapted(440.0, 48_000, 2), adapted(440.0, 48_000, 6));
        for (two, six) in stereo.chunks(2).zip(surround.chunks(6)) {
            assert_eq!(six, [two[0], two[1], 0.0, 0.0, 0.0, 0.0]);
        }
    }
}
