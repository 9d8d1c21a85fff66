//! Four two-pole filters side by side.
//!
//! They are state-variable filters with trapezoidal integrators. These have a biquad's response,
//! but stay stable however fast the cutoff moves, and accurate when it is very low.

use std::f32::consts::PI;

use wide::f32x4;

use super::signal::{Format, INAUDIBLE, flush};
use crate::CHUNK;

pub(super) const LANES: usize = 4;
/// The highest cutoff, as a share of the sample rate. At a half, the filter would ring for ever.
const MAX_CUTOFF: f32 = 0.49;

/// How much of the input, the band-pass and the low-pass make up the output.
pub(super) type Weights = [f32; 3];

pub(super) const LOW_PASS: Weights = [0.0, 0.0, 1.0];
pub(super) const HIGH_PASS: Weights = [1.0, -1.0, -1.0];
pub(super) const BAND_PASS: Weights = [0.0, 1.0, 0.0];
pub(super) const BAND_STOP: Weights = [1.0, -1.0, 0.0];
pub(super) const ALL_PASS: Weights = [1.0, -2.0, 0.0];

/// A cutoff as octaves above 1 Hz, the scale on which a sweep sounds even.
pub(super) fn octaves(cutoff_hz: f32, format: Format) -> f32 {
    cutoff_hz.min(MAX_CUTOFF * format.rate_hz).log2()
}

/// The integrators' gain for a cutoff in [`octaves`].
pub(super) fn integrator_gain(octaves: f32, format: Format) -> f32 {
    (PI * octaves.exp2() / format.rate_hz).tan()
}

/// What each lane does at one instant.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    gain: f32x4,
    /// The reciprocal of Q.
    damping: f32x4,
    weights: [f32x4; 3],
}

impl Tuning {
    pub fn new(gains: [f32; LANES], damping: f32, weights: [Weights; LANES]) -> Self {
        Self {
            gain: gains.into(),
            damping: f32x4::splat(damping),
            weights: std::array::from_fn(|output| weights.map(|lane| lane[output]).into()),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Svf {
    state: [f32x4; 2],
}

impl Svf {
    /// Filters a chunk, retuning on every frame on the way from one tuning to the next.
    pub fn run(&mut self, frames: &mut [f32x4; CHUNK], from: &Tuning, to: &Tuning) {
        let [mut first, mut second] = self.state;
        for (index, frame) in frames.iter_mut().enumerate() {
            let progress = f32x4::splat(f32::from(index as u16) / CHUNK as f32);
            let between = |from: f32x4, to: f32x4| from + (to - from) * progress;
            let weight = |output: usize| between(from.weights[output], to.weights[output]);
            let (gain, damping) = (between(from.gain, to.gain), between(from.damping, to.damping));
            let scale = f32x4::ONE / (f32x4::ONE + gain * (gain + damping));

            let band = scale * first + (scale * gain) * (*frame - second);
            let low = second + gain * band;
            (first, second) = (band + band - first, low + low - second);
            *frame = weight(0) * *frame + weight(1) * damping * band + weight(2) * low;
        }
        self.state = [first, second].map(|state| state.to_array().map(flush).into());
    }

    pub fn is_at_rest(&self) -> bool {
        self.state.iter().flat_map(|state| state.to_array()).all(|state| state.abs() < INAUDIBLE)
    }
}
