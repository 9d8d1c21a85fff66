//! Sums many signals into the channels of an ambisonic field, with time in the lanes.

use super::Block;
use super::lanes::Lanes;
use crate::CHUNK;

/// The channels of third-order ambisonics.
pub(crate) const HARMONICS: usize = 16;

/// Adds each signal to every channel, at its gain for that channel.
///
/// Four vectors of two channels stay in registers, so six loads feed eight multiplications.
#[inline(always)]
pub(super) fn encode<const W: usize, V: Lanes<W>>(
    signals: &[Block],
    gains: &[[f32; HARMONICS]],
    field: &mut [Block; HARMONICS],
) {
    for (pair, out) in field.as_chunks_mut::<2>().0.iter_mut().enumerate() {
        for tile in 0..CHUNK / (4 * W) {
            let first = tile * 4 * W;
            let mut sums = [[V::splat(0.0); 4]; 2];
            for channel in 0..2 {
                for (part, sum) in sums[channel].iter_mut().enumerate() {
                    *sum = V::load(&*out[channel], first + part * W);
                }
            }
            for (signal, gains) in signals.iter().zip(gains) {
                let gains = [V::splat(gains[2 * pair]), V::splat(gains[2 * pair + 1])];
                for part in 0..4 {
                    let samples = V::load(&**signal, first + part * W);
                    for (sums, gain) in sums.iter_mut().zip(gains) {
                        sums[part] = samples.mul_add(gain, sums[part]);
                    }
                }
            }
            for channel in 0..2 {
                for (part, sum) in sums[channel].iter().enumerate() {
                    sum.store(&mut *out[channel], first + part * W);
                }
            }
        }
    }
}
