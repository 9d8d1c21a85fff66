//! Gains and sums, with time in the lanes.

use super::lanes::Lanes;
use super::{Block, Glide, PROGRESS};
use crate::CHUNK;

/// A signal and its gains into a pair of channels.
#[derive(Clone, Copy)]
pub(crate) struct Tap<'a> {
    pub samples: &'a [f32; CHUNK],
    pub gains: [Glide; 2],
}

/// Adds every tap to a pair of channels.
///
/// The taps are summed once at their first gains and once at their last, in registers, and only the
/// two sums are crossfaded. So a gliding gain costs one more multiplication, and no more memory.
#[inline(always)]
pub(super) fn mix_pair<const W: usize, V: Lanes<W>>(taps: &[Tap<'_>], out: &mut [Block; 2]) {
    for tile in 0..CHUNK / (2 * W) {
        let at = [2 * W * tile, 2 * W * tile + W];
        let mut from = [[V::splat(0.0); 2]; 2];
        let mut to = from;
        for tap in taps {
            let samples = [V::load(tap.samples, at[0]), V::load(tap.samples, at[1])];
            for channel in 0..2 {
                let gain = tap.gains[channel];
                for half in 0..2 {
                    let (from, to) = (&mut from[channel][half], &mut to[channel][half]);
                    *from = samples[half].mul_add(V::splat(gain.from), *from);
                    *to = samples[half].mul_add(V::splat(gain.to), *to);
                }
            }
        }
        for channel in 0..2 {
            for half in 0..2 {
                let (from, to, at) = (from[channel][half], to[channel][half], at[half]);
                let sum = (to - from).mul_add(V::load(&*PROGRESS, at), from);
                (V::load(&*out[channel], at) + sum).store(&mut *out[channel], at);
            }
        }
    }
}

/// The gain at the frames from `at`.
#[inline(always)]
pub(super) fn gain_at<const W: usize, V: Lanes<W>>(gain: Glide, at: usize) -> V {
    V::load(&*PROGRESS, at).mul_add(V::splat(gain.to - gain.from), V::splat(gain.from))
}

/// Copies samples at a gain.
#[inline(always)]
pub(super) fn scale<const W: usize, V: Lanes<W>>(
    samples: &Block,
    gain: Glide,
    out: &mut [f32; CHUNK],
) {
    for vector in 0..CHUNK / W {
        let at = vector * W;
        (V::load(&**samples, at) * gain_at(gain, at)).store(out, at);
    }
}

/// The largest magnitude, or NaN if any sample is not finite.
#[inline(always)]
pub(super) fn peak<const W: usize, V: Lanes<W>>(blocks: &[Block]) -> f32 {
    let zero = V::splat(0.0);
    let (mut peak, mut poison) = (zero, zero);
    for block in blocks {
        for pair in 0..CHUNK / (2 * W) {
            let (a, b) = (V::load(&**block, 2 * W * pair), V::load(&**block, 2 * W * pair + W));
            peak = peak.max(a.abs().max(b.abs()));
            poison = poison + (a + b) * zero;
        }
    }
    peak.to_array().into_iter().fold(0.0, f32::max) + poison.to_array().into_iter().sum::<f32>()
}
