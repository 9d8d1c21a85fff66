//! Short finite filters, with time in the lanes.

use super::lanes::Lanes;
use super::mix::gain_at;
use super::{Block, Glide};
use crate::CHUNK;

/// A filter's length must be a multiple of this.
pub(crate) const TAP_MULTIPLE: usize = 32;

/// How many vectors of output stay in registers.
const SUMS: usize = 8;

/// Adds a filtered signal to `out`. The signal holds as many frames of history as there are taps,
/// then the chunk.
///
/// Taps that lie a vector apart want the same unaligned loads for neighbouring outputs, so up to
/// four such taps go together, and 11 loads feed 32 multiplications.
#[inline(always)]
pub(super) fn convolve<const W: usize, V: Lanes<W>>(
    signal: &[f32],
    taps: &[f32],
    gain: Glide,
    out: &mut Block,
) {
    if 4 * W <= TAP_MULTIPLE {
        convolve_by::<W, V, 4>(signal, taps, gain, out);
    } else {
        convolve_by::<W, V, 2>(signal, taps, gain, out);
    }
}

#[inline(always)]
fn convolve_by<const W: usize, V: Lanes<W>, const PARTS: usize>(
    signal: &[f32],
    taps: &[f32],
    gain: Glide,
    out: &mut Block,
) {
    for tile in 0..CHUNK / (SUMS * W) {
        let first = tile * SUMS * W;
        let mut sums = [V::splat(0.0); SUMS];
        for (index, group) in taps.chunks_exact(PARTS * W).enumerate() {
            let oldest = first + taps.len() - (index + 1) * PARTS * W;
            let span = &signal[oldest..][..(SUMS + PARTS) * W];
            for lag in 0..W {
                let window = &span[W - lag..][..(SUMS + PARTS - 1) * W];
                let mut weights = [V::splat(0.0); PARTS];
                for (part, weight) in weights.iter_mut().enumerate() {
                    *weight = V::splat(group[(PARTS - 1 - part) * W + lag]);
                }
                // Written out, because a loop here would keep the sums in memory.
                macro_rules! each_load {
                    ($($load:literal)*) => {
                        $(accumulate::<W, V, PARTS, $load>(window, weights, &mut sums);)*
                    };
                }
                each_load!(0 1 2 3 4 5 6 7 8 9 10);
            }
        }
        for (index, sum) in sums.iter().enumerate() {
            let at = first + index * W;
            sum.mul_add(gain_at(gain, at), V::load(&**out, at)).store(&mut **out, at);
        }
    }
}

/// Adds one vector of the window to the sums that use it.
#[inline(always)]
fn accumulate<const W: usize, V: Lanes<W>, const PARTS: usize, const LOAD: usize>(
    window: &[f32],
    weights: [V; PARTS],
    sums: &mut [V; SUMS],
) {
    for (part, weight) in weights.into_iter().enumerate() {
        if let Some(sum) = sums.get_mut(LOAD.wrapping_sub(part)) {
            *sum = V::load(window, LOAD * W).mul_add(weight, *sum);
        }
    }
}

/// Writes the weighed sum of four filters.
#[inline(always)]
pub(super) fn blend<const W: usize, V: Lanes<W>>(
    filters: [&[f32]; 4],
    weights: [f32; 4],
    out: &mut [f32],
) {
    for (index, vector) in out.as_chunks_mut::<W>().0.iter_mut().enumerate() {
        let mut sum = V::splat(0.0);
        for corner in 0..4 {
            sum = V::load(filters[corner], index * W).mul_add(V::splat(weights[corner]), sum);
        }
        *vector = sum.to_array();
    }
}
