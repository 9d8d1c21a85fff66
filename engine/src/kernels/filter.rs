//! State-variable filters, with voices in the lanes.
//!
//! They use the trapezoidal form, whose state keeps its meaning when the cutoff changes.

use super::lanes::Lanes;
use super::{Block, PROGRESS};
use crate::CHUNK;

/// How many rows are filtered at once: two of the widest vectors, so that one runs while the other
/// waits.
pub(crate) const FILTER_LANES: usize = 32;

/// The signals to filter in place, one for each lane.
pub(crate) type Rows = [Block; FILTER_LANES];

/// A filter for each row that wants one.
#[derive(Default)]
pub(crate) struct LowpassLanes {
    /// A bit for each lane in use. The others have no coefficients, so their outputs are 0.
    used: u64,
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

/// One vector of filters. While it runs its state is scaled, which saves three multiplications.
#[derive(Clone, Copy)]
pub(super) struct Filter<V> {
    /// The band's factor on itself, and the factors with which it and the error move the low.
    factors: [V; 3],
    /// What `band` has been divided by. It is 0 in the unused lanes, whose rows must not change.
    scale: V,
    /// Half of each integrator.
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
        Self::new(coefficients, [V::load(band, first), V::load(low, first)])
    }

    #[inline(always)]
    pub fn new<const W: usize>([a, scale, c]: [V; 3], [band, low]: [V; 2]) -> Self
    where
        V: Lanes<W>,
    {
        let half = V::splat(0.5);
        let band = band * half / scale.max(V::splat(f32::MIN_POSITIVE));
        Self { factors: [a, scale * scale, c], scale, band, low: low * half }
    }

    /// Returns the band-pass output over `scale`, and the low-pass output.
    #[inline(always)]
    pub fn step<const W: usize>(&mut self, input: V) -> [V; 2]
    where
        V: Lanes<W>,
    {
        let Self { factors: [a, b, c], band, low, .. } = *self;
        let error = input.mul_sub(V::splat(0.5), low);
        self.band = a.mul_add(band, error);
        self.low = c.mul_add(error, b.mul_add(band, low));
        [band + self.band, low + self.low]
    }

    /// `output` in the lanes that are in use, and `input` in the rest.
    #[inline(always)]
    fn choose<const W: usize>(&self, output: V, input: V) -> V
    where
        V: Lanes<W>,
    {
        V::splat(0.0).if_below(self.scale, output, input)
    }

    /// The state to keep, with any decay ended before it reaches the slow denormal numbers.
    #[inline(always)]
    pub fn state<const W: usize>(&self) -> [V; 2]
    where
        V: Lanes<W>,
    {
        let mut state = [self.band * self.scale, self.low];
        for half in &mut state {
            *half = half.abs().if_below(V::splat(1e-12), V::splat(0.0), *half + *half);
        }
        state
    }

    #[inline(always)]
    fn save<const W: usize>(self, lanes: &mut LowpassLanes, first: usize)
    where
        V: Lanes<W>,
    {
        for (state, lanes) in self.state().into_iter().zip(&mut lanes.state) {
            state.store(lanes, first);
        }
    }
}

#[inline(always)]
pub(super) fn read<const W: usize, V: Lanes<W>>(rows: &[Block], quad: usize) -> [V; 4] {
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
        if lanes.uses_any(first + W, W) {
            lowpass_by::<W, V, 2>(rows, lanes, first);
        } else if lanes.uses_any(first, W) {
            lowpass_by::<W, V, 1>(rows, lanes, first);
        }
    }
}

#[inline(always)]
fn lowpass_by<const W: usize, V: Lanes<W>, const VECTORS: usize>(
    rows: &mut [Block],
    lanes: &mut LowpassLanes,
    first: usize,
) {
    let mut filters = [Filter::<V>::load(lanes, first); VECTORS];
    for (vector, filter) in filters.iter_mut().enumerate() {
        *filter = Filter::load(lanes, first + vector * W);
    }
    for quad in 0..CHUNK / 4 {
        let mut frames = [[V::splat(0.0); 4]; VECTORS];
        for (vector, frames) in frames.iter_mut().enumerate() {
            *frames = read::<W, V>(&rows[vector * W..], quad);
        }
        for frame in 0..4 {
            for (frames, filter) in frames.iter_mut().zip(&mut filters) {
                let [_, low] = filter.step(frames[frame]);
                frames[frame] = filter.choose(low, frames[frame]);
            }
        }
        for (vector, frames) in frames.iter().enumerate() {
            write(&mut rows[vector * W..], quad, *frames);
        }
    }
    for (vector, filter) in filters.iter().enumerate() {
        filter.save(lanes, first + vector * W);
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
        from[0] = filter.choose(from[0], V::splat(1.0));
        (from[1], change[1]) = (from[1] * filter.scale, change[1] * filter.scale);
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
