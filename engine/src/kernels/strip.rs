//! Resampling, a low-pass and stereo panning for many voices in a row.
//!
//! The voices stay in the lanes from their filters on, and the lanes are summed once at the end.

use super::filter::{Filter, read};
use super::lanes::Lanes;
use super::mix::STRIDE;
use super::resample::resample;
use super::{Block, Fleet, Rows, prefetch};
use crate::CHUNK;

/// How many voices ahead samples are asked for.
const AHEAD: usize = 3;
/// The lanes of the widest vector.
const MAX_LANES: usize = 16;

/// One voice's low-pass, padded so that it can be transposed.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Strip {
    coefficients: [f32; 4],
    state: [f32; 4],
}

impl Strip {
    pub fn new([a, b, c]: [f32; 3], [band, low]: [f32; 2]) -> Self {
        Self { coefficients: [a, b, c, 0.0], state: [band, low, 0.0, 0.0] }
    }

    pub fn state(&self) -> [f32; 2] {
        [self.state[0], self.state[1]]
    }
}

/// For each frame, a vector for the left and one for the right, whose lanes are yet to be summed.
#[repr(align(64))]
pub(crate) struct LaneSums([f32; CHUNK * 2 * MAX_LANES]);

impl LaneSums {
    pub fn new() -> Self {
        Self([0.0; _])
    }
}

/// Resamples as many of the slots as there are rows.
#[inline(always)]
pub(super) fn resample_rows<const W: usize, V: Lanes<W>>(
    fleet: &Fleet<'_>,
    slots: &[u32],
    rows: &mut Rows,
) {
    for (index, (&slot, row)) in slots.iter().zip(rows).enumerate() {
        if let Some(&later) = slots.get(index + AHEAD) {
            // These cache lines hold a chunk at pitches up to about 1.4.
            prefetch(fleet.address(later) - size_of::<f32>(), 12);
        }
        let (source, phase, step) = fleet.stretch(slot);
        resample::<W, V>(source, phase, step, &mut **row);
    }
}

/// Filters each row that has a slot, and adds it to the sums at its gains.
#[inline(always)]
pub(super) fn lowpass_and_pan<const W: usize, V: Lanes<W>>(
    rows: &Rows,
    fleet: &Fleet<'_>,
    slots: &[u32],
    strips: &mut [Strip],
    sums: &mut LaneSums,
) {
    for (rows, slots) in rows.chunks_exact(2 * W).zip(slots.chunks(2 * W)) {
        if slots.len() > W {
            pan_by::<W, V, 2>(rows, fleet, slots, strips, sums);
        } else {
            pan_by::<W, V, 1>(rows, fleet, slots, strips, sums);
        }
    }
}

#[inline(always)]
fn pan_by<const W: usize, V: Lanes<W>, const VECTORS: usize>(
    rows: &[Block],
    fleet: &Fleet<'_>,
    slots: &[u32],
    strips: &mut [Strip],
    sums: &mut LaneSums,
) {
    let zero = V::splat(0.0);
    let mut filters = [Filter::new([zero; 3], [zero; 2]); VECTORS];
    let (mut gains, mut steps) = ([[zero; 2]; VECTORS], [[zero; 2]; VECTORS]);
    for vector in 0..VECTORS {
        // A lane with no voice has no gain, so whatever its row holds is not heard.
        let mut quads = [[&[0.0; 4]; W]; 3];
        for (lane, &slot) in slots[vector * W..].iter().take(W).enumerate() {
            let Strip { coefficients, state } = &strips[slot as usize];
            (quads[0][lane], quads[1][lane]) = (coefficients, state);
            quads[2][lane] = &fleet.gains(slot).0;
        }
        let ([a, b, c, _], [band, low, ..]) = (V::from_quads(quads[0]), V::from_quads(quads[1]));
        filters[vector] = Filter::new([a, b, c], [band, low]);
        let ([left, right, to_left, to_right], share) =
            (V::from_quads(quads[2]), V::splat(1.0 / STRIDE as f32));
        (gains[vector], steps[vector]) = ([left, right], [to_left * share, to_right * share]);
    }
    for (quad, sums) in sums.0.chunks_exact_mut(8 * W).take(CHUNK / 4).enumerate() {
        let mut frames = [[zero; 4]; VECTORS];
        for (vector, frames) in frames.iter_mut().enumerate() {
            *frames = read::<W, V>(&rows[vector * W..], quad);
        }
        for (frame, sums) in sums.chunks_exact_mut(2 * W).enumerate() {
            let mut pair = [V::load(sums, 0), V::load(sums, W)];
            for vector in 0..VECTORS {
                let [_, low] = filters[vector].step(frames[vector][frame]);
                for (channel, sum) in pair.iter_mut().enumerate() {
                    *sum = low.mul_add(gains[vector][channel], *sum);
                    gains[vector][channel] = gains[vector][channel] + steps[vector][channel];
                }
            }
            pair[0].store(sums, 0);
            pair[1].store(sums, W);
        }
    }
    for (filter, slots) in filters.iter().zip(slots.chunks(W)) {
        let [band, low] = filter.state();
        for (&slot, state) in slots.iter().zip(V::to_quads([band, low, zero, zero])) {
            strips[slot as usize].state = state;
        }
    }
}

/// Adds the sums to a pair of channels, and empties them.
#[inline(always)]
pub(super) fn drain<const W: usize, V: Lanes<W>>(sums: &mut LaneSums, out: &mut [Block; 2]) {
    for (tile, sums) in sums.0.chunks_exact_mut(2 * W * W).take(CHUNK / W).enumerate() {
        for (channel, out) in out.iter_mut().enumerate() {
            let mut sum = V::load(&**out, tile * W);
            for part in 0..W / 4 {
                let mut quads = [&[0.0; 4]; W];
                for (frame, quad) in quads.iter_mut().enumerate() {
                    *quad = &sums[(2 * frame + channel) * W..].as_chunks().0[part];
                }
                let [a, b, c, d] = V::from_quads(quads);
                sum = sum + ((a + b) + (c + d));
            }
            sum.store(&mut **out, tile * W);
        }
        sums.fill(0.0);
    }
}
