//! State-variable filters, with voices in the lanes.
//!
//! They use the trapezoidal form, whose state keeps its meaning when the cutoff changes.

use super::lanes::Lanes;
use super::{Block, PROGRESS};
use crate::CHUNK;

/// How many rows are filtered at once: two AVX2 vectors, so that one runs while the other waits.
pub(crate) const FILTER_LANES: usize = 16;

/// The signals to filter in place. The last row is silent, and is where unused lanes point.
pub(crate) type Rows = [Block; FILTER_LANES + 1];

/// A filter in each lane, and the row that it works on.
pub(crate) struct LowpassLanes {
    used: usize,
    rows: [usize; FILTER_LANES],
    coefficients: [[f32; FILTER_LANES]; 3],
    state: [[f32; FILTER_LANES]; 2],
}

impl LowpassLanes {
    pub fn new() -> Self {
        Self {
            used: 0,
            rows: [FILTER_LANES; FILTER_LANES],
            coefficients: [[0.0; FILTER_LANES]; 3],
            state: [[0.0; FILTER_LANES]; 2],
        }
    }

    /// The coefficients for a cutoff, as a share of the sample rate, and a damping of 1/Q.
    pub fn design(cutoff: f32, damping: f32) -> [f32; 3] {
        let g = (std::f32::consts::PI * cutoff).tan();
        let a = 2.0 / (1.0 + g * (g + damping));
        [a - 1.0, a * g, a * g * g]
    }

    pub fn is_empty(&self) -> bool {
        self.used == 0
    }

    /// Fills the next lane, and returns its number.
    pub fn push(&mut self, row: usize, coefficients: [f32; 3], state: [f32; 2]) -> usize {
        let lane = self.used;
        self.rows[lane] = row;
        for (lanes, value) in self.coefficients.iter_mut().zip(coefficients) {
            lanes[lane] = value;
        }
        [self.state[0][lane], self.state[1][lane]] = state;
        self.used += 1;
        lane
    }

    pub fn state(&self, lane: usize) -> [f32; 2] {
        [self.state[0][lane], self.state[1][lane]]
    }
}

/// Filters whose low-pass, band-pass and high-pass outputs are weighed and summed.
pub(crate) struct BandLanes {
    pub filters: LowpassLanes,
    /// The factors on the input, the band-pass and the low-pass, at the chunk's two ends.
    pub weights: [[[f32; FILTER_LANES]; 3]; 2],
}

/// One vector of filters.
#[derive(Clone, Copy)]
struct Filter<V> {
    coefficients: [V; 3],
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
        Self { coefficients, band: V::load(band, first), low: V::load(low, first) }
    }

    /// Returns the band-pass and low-pass outputs.
    #[inline(always)]
    fn step<const W: usize>(&mut self, input: V) -> [V; 2]
    where
        V: Lanes<W>,
    {
        let Self { coefficients: [a, b, c], band, low } = *self;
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
fn row_numbers<const W: usize>(lanes: &LowpassLanes, first: usize) -> [usize; W] {
    let mut numbers = [0; W];
    for (number, row) in numbers.iter_mut().zip(&lanes.rows[first..first + W]) {
        *number = (*row).min(FILTER_LANES);
    }
    numbers
}

#[inline(always)]
fn read<const W: usize, V: Lanes<W>>(rows: &Rows, numbers: [usize; W], quad: usize) -> [V; 4] {
    let mut quads = [&[0.0; 4]; W];
    for lane in 0..W {
        quads[lane] = &rows[numbers[lane]].as_chunks().0[quad];
    }
    V::from_quads(quads)
}

#[inline(always)]
fn write<const W: usize, V: Lanes<W>>(
    rows: &mut Rows,
    numbers: [usize; W],
    quad: usize,
    frames: [V; 4],
) {
    let quads = V::to_quads(frames);
    for lane in 0..W {
        rows[numbers[lane]].as_chunks_mut().0[quad] = quads[lane];
    }
}

/// Replaces each lane's row with its low-pass output.
#[inline(always)]
pub(super) fn lowpass<const W: usize, V: Lanes<W>>(rows: &mut Rows, lanes: &mut LowpassLanes) {
    for first in (0..lanes.used).step_by(2 * W) {
        let numbers = [row_numbers::<W>(lanes, first), row_numbers::<W>(lanes, first + W)];
        let mut filters = [Filter::<V>::load(lanes, first), Filter::load(lanes, first + W)];
        for quad in 0..CHUNK / 4 {
            let mut one = read::<W, V>(rows, numbers[0], quad);
            let mut other = read::<W, V>(rows, numbers[1], quad);
            for frame in 0..4 {
                one[frame] = filters[0].step(one[frame])[1];
                other[frame] = filters[1].step(other[frame])[1];
            }
            write(rows, numbers[0], quad, one);
            write(rows, numbers[1], quad, other);
        }
        filters[0].save(lanes, first);
        filters[1].save(lanes, first + W);
    }
}

/// Replaces each lane's row with the weighed sum of its bands.
#[inline(always)]
pub(super) fn bands<const W: usize, V: Lanes<W>>(rows: &mut Rows, lanes: &mut BandLanes) {
    for first in (0..lanes.filters.used).step_by(W) {
        let numbers = row_numbers::<W>(&lanes.filters, first);
        let mut filter = Filter::<V>::load(&lanes.filters, first);
        let (mut from, mut change) = ([V::splat(0.0); 3], [V::splat(0.0); 3]);
        for part in 0..3 {
            from[part] = V::load(&lanes.weights[0][part], first);
            change[part] = V::load(&lanes.weights[1][part], first) - from[part];
        }
        for quad in 0..CHUNK / 4 {
            let mut frames = read::<W, V>(rows, numbers, quad);
            for (frame, sample) in frames.iter_mut().enumerate() {
                let progress = V::splat(PROGRESS[4 * quad + frame]);
                let [band, low] = filter.step(*sample);
                let sum = *sample * change[0].mul_add(progress, from[0]);
                let sum = band.mul_add(change[1].mul_add(progress, from[1]), sum);
                *sample = low.mul_add(change[2].mul_add(progress, from[2]), sum);
            }
            write(rows, numbers, quad, frames);
        }
        filter.save(&mut lanes.filters, first);
    }
}
