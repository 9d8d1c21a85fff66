//! Gains and sums, with time in the lanes.

use super::lanes::Lanes;
use super::{Block, Glide, PROGRESS, prefetch};
use crate::CHUNK;

/// How many taps ahead samples are asked for.
const AHEAD: usize = 4;
/// The first of them is asked for sooner, because its page may have to be looked up.
const FAR_AHEAD: usize = 10;

/// Each of two channels' first gain, and then the change in each over the chunk.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gains(pub(super) [f32; 4]);

impl Gains {
    #[inline]
    pub fn is_silent(&self) -> bool {
        let [first, change] = wide::bytemuck::cast::<_, [u64; 2]>(self.0);
        first | change == 0
    }
}

/// A signal and its gains into a pair of channels.
#[derive(Clone, Copy)]
pub(crate) struct Tap<'a> {
    pub samples: &'a [f32; CHUNK],
    pub gains: Gains,
}

impl<'a> Tap<'a> {
    #[inline]
    pub fn new(samples: &'a [f32; CHUNK], [left, right]: [Glide; 2]) -> Self {
        let gains = [left.from, right.from, left.to - left.from, right.to - right.from];
        Self { samples, gains: Gains(gains) }
    }
}

/// Adds every tap to a pair of channels, with the sums in half of the registers.
#[inline(always)]
pub(super) fn mix_pair<const W: usize, V: Lanes<W>>(taps: &[Tap<'_>], out: &mut [Block; 2]) {
    if V::REGISTERS >= 32 {
        mix_tiles::<W, V, 8>(taps, out);
    } else {
        // There are several passes, so few enough go together to stay in the nearest cache.
        for taps in taps.chunks(32) {
            mix_tiles::<W, V, 4>(taps, out);
        }
    }
}

/// A gain is stepped from one vector to the next by adding, which on most processors runs beside
/// the multiplications.
#[inline(always)]
fn mix_tiles<const W: usize, V: Lanes<W>, const TILE: usize>(
    taps: &[Tap<'_>],
    out: &mut [Block; 2],
) {
    // If the compiler knew that its lanes are equal, it would multiply first and then shuffle.
    let stride = std::hint::black_box(V::splat(W as f32 / CHUNK as f32));
    for tap in taps.iter().take(AHEAD) {
        prefetch(tap.samples.as_ptr().addr(), CHUNK / 16 + 1);
    }
    for tile in 0..CHUNK / (TILE * W) {
        let first = tile * TILE * W;
        let progress = V::load(&*PROGRESS, first);
        let mut sums = [[V::splat(0.0); 2]; TILE];
        for (index, tap) in taps.iter().enumerate() {
            if let Some(later) = taps.get(index + AHEAD) {
                prefetch(later.samples[first..].as_ptr().addr() + 64, TILE * W / 16);
            }
            if tile == 0
                && let Some(later) = taps.get(index + FAR_AHEAD)
            {
                prefetch(later.samples.as_ptr().addr(), 1);
            }
            let (mut gains, mut steps) = ([progress; 2], [progress; 2]);
            for channel in 0..2 {
                let change = V::splat(tap.gains.0[2 + channel]);
                gains[channel] = progress.mul_add(change, V::splat(tap.gains.0[channel]));
                steps[channel] = change * stride;
            }
            for (index, sums) in sums.iter_mut().enumerate() {
                let samples = V::load(tap.samples, first + index * W);
                for channel in 0..2 {
                    sums[channel] = samples.mul_add(gains[channel], sums[channel]);
                    gains[channel] = gains[channel] + steps[channel];
                }
            }
        }
        for (index, sums) in sums.iter().enumerate() {
            let at = first + index * W;
            for channel in 0..2 {
                (V::load(&*out[channel], at) + sums[channel]).store(&mut *out[channel], at);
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
