//! State-variable filters, with voices in the lanes.
//!
//! They use the trapezoidal form, whose state keeps its meaning when the cutoff changes.

use super::lanes::Lanes;
use super::{Block, PROGRESS};
use crate::CHUNK;

/// How many rows are filtered at once: two AVX2 vectors, so that one runs while the other waits.
pub(crate) const FILTER_LANES: usize = 16;

/// The signals to filter in place, one for each lane.
pub(crate) type Rows = [Block; FILTER_LANES];

/// A filter for each row that wants one.
#[derive(Default)]
pub(crate) struct LowpassLanes {
    /// A bit for each lane in use. The others have no coefficients, so their outputs are 0.
    used: u32,
    coefficients: [[f32; FILTER_LANES]; 3],
    state: [[f32; FILTER_LANES]; 2],
}

impl LowpassLanes {
    /// The coefficients for a cutoff, as a share of the sample rate, and a damping of 1/Q.
    pub fn design(cutoff: f32, damping: f32) -> [f32; 3] {
        let g = (std::f32::consts::PI * cutoff).tan();
        let a = 2.0 / (1.0 + g * (g + damping));
        [a - 1.0, a * g, a * g * g]
    }

    pub fn is_empty(&self) -> bool {
        self.used == 0
    }

    /// Gives a row a filter.
    #[inline]
    pub fn set(&mut self, row: usize, coefficients: [f32; 3], state: [f32; 2]) {
        for (lanes, value) in self.coefficients.iter_mut().zip(coefficients) {
            lanes[row] = value;
        }
        [self.state[0][row], self.state[1][row]] = state;
        self.used |= 1 << row;
    }

    fn uses_any(&self, first: usize, count: usize) -> bool {
        (self.used >> first) & ((1 << count) - 1) != 0
    }

    #[inline]
    pub fn state(&self, lane: usize) -> [f32; 2] {
        [self.state[0][lane], self.state[1][lane]]
    }
}

/// Filters whose low-pass, band-pass and high-pass outputs are weighed and summed.
#[derive(Default)]
pub(crate) struct BandLanes {
    pub filters: LowpassLanes,
    /// The factors on the input, the band-pass and the low-pass, at the chunk's two ends.
    pub weights: [[[f32; FILTER_LANES]; 3]; 2],
}

/// One vector of filters.
#[derive(Clone, Copy)]
struct Filter<V> {
    coefficients: [V; 3],
    /// 1 in the unused lanes, whose rows must come through unchanged.
    bypass: V,
    band: V,
    low: V,
}

impl<V> Filter<V> {
    #[inline(always)]
    fn load<const W: usize>(lanes: &LowpassLanes, first: usize) -> Self
    where
        V: Lanes<W>,
    {
        let ([a, b, c], [band, low]) = (&lanes.coefficients, &lanes.state);
        let coefficients = [V::load(a, first), V::load(b, first), V::load(c, first)];
        let bypass = V::splat(0.0).if_below(coefficients[1], V::splat(0.0), V::splat(1.0));
        Self { coefficients, bypass, band: V::load(band, first), low: V::load(low, first) }
    }

    /// Returns the band-pass and low-pass outputs.
    #[inline(always)]
    fn step<const W: usize>(&mut self, input: V) -> [V; 2]
    where
        V: Lanes<W>,
    {
        let Self { coefficients: [a, b, c], band, low, .. } = *self;
        let error = input - low;
        self.band = b.mul_add(error, a * band);
        self.low = c.mul_add(error, b.mul_add(band, low));
        [(band + self.band) * V::splat(0.5), (low + self.low) * V::splat(0.5)]
    }

    /// Saves the state, ending any decay before it reaches the slow denormal numbers.
    #[inline(always)]
    fn save<const W: usize>(self, lanes: &mut LowpassLanes, first: usize)
    where
        V: Lanes<W>,
    {
        let (tiny, zero) = (V::splat(1e-12), V::splat(0.0));
        self.band.abs().if_below(tiny, zero, self.band).store(&mut lanes.state[0], first);
        self.low.abs().if_below(tiny, zero, self.low).store(&mut lanes.state[1], first);
    }
}

#[inline(always)]
fn read<const W: usize, V: Lanes<W>>(rows: &[Block], quad: usize) -> [V; 4] {
    let mut quads = [&[0.0; 4]; W];
    for lane in 0..W {
        quads[lane] = &rows[lane].as_chunks().0[quad];
    }
    V::from_quads(quads)
}

#[inline(always)]
fn write<const W: usize, V: Lanes<W>>(rows: &mut [Block], quad: usize, frames: [V; 4]) {
    let quads = V::to_quads(frames);
    for lane in 0..W {
        rows[lane].as_chunks_mut().0[quad] = quads[lane];
    }
}

/// Replaces each lane's row with its low-pass output.
#[inline(always)]
pub(super) fn lowpass<const W: usize, V: Lanes<W>>(rows: &mut Rows, lanes: &mut LowpassLanes) {
    for (pass, rows) in rows.chunks_exact_mut(2 * W).enumerate() {
        let first = pass * 2 * W;
        if !lanes.uses_any(first, 2 * W) {
            continue;
        }
        let (lower, upper) = rows.split_at_mut(W);
        let [mut a, mut b] = [Filter::<V>::load(lanes, first), Filter::load(lanes, first + W)];
        for quad in 0..CHUNK / 4 {
            let (mut one, mut other) = (read::<W, V>(lower, quad), read::<W, V>(upper, quad));
            for frame in 0..4 {
                one[frame] = one[frame].mul_add(a.bypass, a.step(one[frame])[1]);
                other[frame] = other[frame].mul_add(b.bypass, b.step(other[frame])[1]);
            }
            write(lower, quad, one);
            write(upper, quad, other);
        }
        a.save(lanes, first);
        b.save(lanes, first + W);
    }
}

/// Replaces each lane's row with the weighed sum of its bands.
#[inline(always)]
pub(super) fn bands<const W: usize, V: Lanes<W>>(rows: &mut Rows, lanes: &mut BandLanes) {
    for (pass, rows) in rows.chunks_exact_mut(W).enumerate() {
        let first = pass * W;
        if !lanes.filters.uses_any(first, W) {
            continue;
        }
        let mut filter = Filter::<V>::load(&lanes.filters, first);
        let (mut from, mut change) = ([V::splat(0.0); 3], [V::splat(0.0); 3]);
        for part in 0..3 {
            from[part] = V::load(&lanes.weights[0][part], first);
            change[part] = V::load(&lanes.weights[1][part], first) - from[part];
        }
        from[0] = from[0] + filter.bypass;
        for quad in 0..CHUNK / 4 {
            let mut frames = read::<W, V>(rows, quad);
            for (frame, sample) in frames.iter_mut().enumerate() {
                let progress = V::splat(PROGRESS[4 * quad + frame]);
                let [band, low] = filter.step(*sample);
                let sum = *sample * change[0].mul_add(progress, from[0]);
                let sum = band.mul_add(change[1].mul_add(progress, from[1]), sum);
                *sample = low.mul_add(change[2].mul_add(progress, from[2]), sum);
            }
            write(rows, quad, frames);
        }
        filter.save(&mut lanes.filters, first);
    }
}
