//! Gains and sums, with time in the lanes.

use super::lanes::Lanes;
use super::{Block, Fleet, Glide, PROGRESS, prefetch};
use crate::CHUNK;

/// How many taps ahead samples are asked for.
const AHEAD: usize = 6;
/// The first of them is asked for sooner, because its page may have to be looked up.
const FAR_AHEAD: usize = 16;

/// The samples in a cache line.
const LINE: usize = 16;
/// The frames of the widest vector, whose gains can then be stepped with no multiplication.
pub(super) const STRIDE: usize = 16;
pub(super) const STRIDE_SHARE: f32 = STRIDE as f32 / CHUNK as f32;
/// Where there are several passes, this many taps go together, to stay in the nearest cache.
const TOGETHER: usize = 32;

/// Each of two channels' first gain, and then the change in each over [`STRIDE`] frames.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gains(pub(super) [f32; 4]);

/// A signal and its gains into a pair of channels.
#[derive(Clone, Copy)]
pub(crate) struct Tap<'a> {
    pub samples: &'a [f32; CHUNK],
    pub gains: Gains,
}

impl<'a> Tap<'a> {
    #[inline]
    pub fn new(samples: &'a [f32; CHUNK], [left, right]: [Glide; 2]) -> Self {
        let change = |glide: Glide| (glide.to - glide.from) * STRIDE_SHARE;
        Self { samples, gains: Gains([left.from, right.from, change(left), change(right)]) }
    }
}

/// Finds the tap that each item of a list stands for.
trait Source<'a, Item> {
    fn tap(&self, item: &Item) -> Tap<'a>;
    fn address(&self, item: &Item) -> usize;
}

/// The items are the taps.
struct Listed;

impl<'a> Source<'a, Tap<'a>> for Listed {
    #[inline(always)]
    fn tap(&self, tap: &Tap<'a>) -> Tap<'a> {
        *tap
    }

    #[inline(always)]
    fn address(&self, tap: &Tap<'a>) -> usize {
        tap.samples.as_ptr().addr()
    }
}

impl<'a> Source<'a, u32> for Fleet<'a> {
    #[inline(always)]
    fn tap(&self, &slot: &u32) -> Tap<'a> {
        Fleet::tap(self, slot)
    }

    #[inline(always)]
    fn address(&self, &slot: &u32) -> usize {
        Fleet::address(self, slot)
    }
}

/// Adds every tap to a pair of channels, with the sums in half of the registers.
#[inline(always)]
pub(super) fn mix_pair<const W: usize, V: Lanes<W>>(taps: &[Tap<'_>], out: &mut [Block; 2]) {
    if V::REGISTERS >= 32 {
        mix_tiles::<W, V, 8, _>(&Listed, taps, out);
    } else {
        for taps in taps.chunks(TOGETHER) {
            mix_tiles::<W, V, 4, _>(&Listed, taps, out);
        }
    }
}

/// The same for slots whose samples need no resampling.
#[inline(always)]
pub(super) fn mix_fleet<const W: usize, V: Lanes<W>>(
    fleet: &Fleet<'_>,
    slots: &[u32],
    out: &mut [Block; 2],
) {
    let fleet = fleet.levelled();
    if V::REGISTERS >= 32 {
        // In a single pass, looking each up hides in the wait for its samples.
        mix_tiles::<W, V, 8, _>(&fleet, slots, out);
    } else {
        let mut taps = [Tap { samples: &Block::SILENT.0, gains: Gains::default() }; TOGETHER];
        for slots in slots.chunks(TOGETHER) {
            for (tap, &slot) in taps.iter_mut().zip(slots) {
                *tap = fleet.tap(slot);
            }
            mix_tiles::<W, V, 4, _>(&Listed, &taps[..slots.len()], out);
        }
    }
}

/// A gain is stepped from one vector to the next by adding, which on most processors runs beside
/// the multiplications.
#[inline(always)]
fn mix_tiles<'a, const W: usize, V: Lanes<W>, const TILE: usize, Item>(
    source: &impl Source<'a, Item>,
    items: &[Item],
    out: &mut [Block; 2],
) {
    // If the compiler knew that its lanes are equal, it would multiply first and then shuffle.
    let stride = std::hint::black_box(V::splat(W as f32 / STRIDE as f32));
    for item in items.iter().take(AHEAD) {
        prefetch(source.address(item), CHUNK / LINE + 1);
    }
    for item in items.iter().take(FAR_AHEAD).skip(AHEAD) {
        prefetch(source.address(item), 1);
    }
    for tile in 0..CHUNK / (TILE * W) {
        let first = tile * TILE * W;
        let progress = V::load(&*PROGRESS, first) * V::splat(1.0 / STRIDE_SHARE);
        let mut sums = [[V::splat(0.0); 2]; TILE];
        for (index, item) in items.iter().enumerate() {
            if tile == 0
                && let Some(far) = items.get(index + FAR_AHEAD)
            {
                prefetch(source.address(far), 1);
            }
            let later = source.address(items.get(index + AHEAD).unwrap_or(item));
            let tap = source.tap(item);
            let (mut gains, mut steps) = ([progress; 2], [progress; 2]);
            for channel in 0..2 {
                let change = V::splat(tap.gains.0[2 + channel]);
                gains[channel] = progress.mul_add(change, V::splat(tap.gains.0[channel]));
                steps[channel] = if W == STRIDE { change } else { change * stride };
            }
            for (index, sums) in sums.iter_mut().enumerate() {
                // Asking for them all at once would hold up the loads.
                if (index * W).is_multiple_of(LINE) {
                    prefetch(later + (first + index * W + LINE) * size_of::<f32>(), 1);
                }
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
