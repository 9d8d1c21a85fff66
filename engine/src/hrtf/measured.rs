//! Turns measurements of a head into a table like the built-in one: equalised, symmetric, and of
//! short minimum-phase filters with a separate lag.

use std::f32::consts::{FRAC_PI_2, TAU};

use cuecast_shared::command::Hrtf;
use glam::Vec3;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

use super::table::{DIRECTIONS, MAX_LAG_S, STORED_RATE_HZ, STORED_TAPS, area, direction, mirror};

const SIZE: usize = 256;
const BINS: usize = SIZE / 2 + 1;
const BIN_HZ: f32 = STORED_RATE_HZ as f32 / SIZE as f32;
/// Loudspeakers give out above this, so the response is held level from here.
const TOP_HZ: f32 = 18_000.0;
/// The bins in which people hear timing: 375 Hz to 1.5 kHz.
const TIMING_BINS: std::ops::RangeInclusive<usize> = 2..=8;
const LAG_STEP_S: f32 = 1e-5;
/// How many of the nearest measurements make up each entry.
const NEIGHBOURS: usize = 4;
/// The fractional delay lengthens a filter by three taps.
const USED_TAPS: usize = STORED_TAPS - 3;
const FADED_TAPS: f32 = 10.0;
const SIZED: &str = "the buffers are the transform's size, with real ends";

type Spectrum = [Complex32; BINS];

/// What reached the two ears from one direction.
pub struct Measurement<'a> {
    /// On the listener's axes, of any length.
    pub direction: [f32; 3],
    /// The impulse responses of the left ear and the right.
    pub ears: [&'a [f32]; 2],
    /// How much later than its response says the left ear is than the right.
    pub lag_s: f32,
}

/// One ear's measurement, mirrored if need be so that it is the left's.
struct Sample {
    direction: Vec3,
    log_gains: [f32; BINS],
    lag_s: f32,
}

/// Makes a head from finite measurements at 8 to 384 kHz. Directions that were not measured take
/// after the nearest that were.
pub fn derive_hrtf<'a>(rate_hz: f32, measurements: impl Iterator<Item = Measurement<'a>>) -> Hrtf {
    let mut tools = Tools::new();
    let mut samples = Vec::new();
    for Measurement { direction, ears, lag_s } in measurements {
        let [left, right] = ears.map(|ear| tools.spectrum(ear, rate_hz));
        let lag_s = lag_s + tools.lag_s(&left, &right);
        for (spectrum, side) in [(left, 1.0), (right, -1.0)] {
            let direction = Vec3::from(direction).normalize_or_zero() * Vec3::new(side, 1.0, 1.0);
            samples.push(Sample {
                direction,
                log_gains: log_gains(&spectrum),
                lag_s: side * lag_s,
            });
        }
    }
    let mut grid: Vec<Sample> = (0..DIRECTIONS).map(|at| blend(&samples, direction(at))).collect();

    // What all directions share is the loudspeaker and the ear canal, and would only colour the mix.
    // Shortening the filters colours them again, so their result is equalised in turn.
    let mut achieved: Vec<[f32; BINS]> = grid.iter().map(|entry| entry.log_gains).collect();
    let mut filters = Vec::new();
    for _ in 0..3 {
        for bin in 0..BINS {
            let powers =
                achieved.iter().enumerate().map(|(at, it)| area(at) * (2.0 * it[bin]).exp());
            let correction = (0.5 / powers.sum::<f32>()).ln() / 2.0;
            grid.iter_mut().for_each(|entry| entry.log_gains[bin] += correction);
        }
        // Loudspeakers have no bass to measure, and a head casts no shadow there.
        grid.iter_mut().for_each(|entry| entry.log_gains[..2].fill(0.5_f32.ln() / 2.0));
        filters = grid.iter().map(|entry| tools.short_filter(&entry.log_gains)).collect();
        let stored_rate_hz = STORED_RATE_HZ as f32;
        achieved =
            filters.iter().map(|it| log_gains(&tools.spectrum(it, stored_rate_hz))).collect();
    }

    // The filters have some lag of their own, and the delay supplies the rest.
    let mut stored = Vec::with_capacity(DIRECTIONS * (STORED_TAPS + 1));
    for (at, (entry, filter)) in grid.iter().zip(&filters).enumerate() {
        let ears = [filter, &filters[mirror(at)]];
        let [near, far] = ears.map(|ear| tools.spectrum(ear, STORED_RATE_HZ as f32));
        stored.extend(filter.iter().copied().chain([entry.lag_s - tools.lag_s(&near, &far)]));
    }
    Hrtf(stored.into())
}

fn log_gains(spectrum: &Spectrum) -> [f32; BINS] {
    spectrum.map(|value| value.norm().clamp(1e-9, 1e9).ln())
}

/// The mean of the nearest samples, each weighed by one over its squared distance.
fn blend(samples: &[Sample], direction: Vec3) -> Sample {
    let weight = |sample: &Sample| 1.0 / (sample.direction.distance_squared(direction) + 1e-5);
    let mut nearest: Vec<(f32, &Sample)> = samples.iter().map(|it| (weight(it), it)).collect();
    if nearest.len() > NEIGHBOURS {
        nearest.select_nth_unstable_by(NEIGHBOURS, |a, b| b.0.total_cmp(&a.0));
        nearest.truncate(NEIGHBOURS);
    }
    let total: f32 = nearest.iter().map(|(weight, _)| weight).sum();
    let mut mean = Sample { direction, log_gains: [0.0; BINS], lag_s: 0.0 };
    for (weight, sample) in nearest {
        let gains = mean.log_gains.iter_mut().zip(sample.log_gains);
        gains.for_each(|(mean, gain)| *mean += gain * weight / total);
        mean.lag_s += sample.lag_s * weight / total;
    }
    mean
}

struct Tools {
    planner: RealFftPlanner<f32>,
    /// Each lag that is tried, and its turn in each of the timing bins.
    lags: Vec<(f32, Vec<Complex32>)>,
}

impl Tools {
    fn new() -> Self {
        let steps = (MAX_LAG_S / LAG_STEP_S) as i32;
        let lag = |step: i32| {
            let lag_s = step as f32 * LAG_STEP_S;
            (
                lag_s,
                TIMING_BINS.map(|bin| Complex32::cis(TAU * BIN_HZ * bin as f32 * lag_s)).collect(),
            )
        };
        Self { planner: RealFftPlanner::new(), lags: (-steps..=steps).map(lag).collect() }
    }

    /// A response at the table's frequencies. Wrapping it round a shorter transform samples its
    /// spectrum exactly.
    fn spectrum(&mut self, response: &[f32], rate_hz: f32) -> Spectrum {
        let size = (rate_hz / BIN_HZ).round() as usize;
        let transform = self.planner.plan_fft_forward(size);
        let (mut wrapped, mut bins) = (transform.make_input_vec(), transform.make_output_vec());
        response.iter().enumerate().for_each(|(at, sample)| wrapped[at % size] += sample);
        transform.process(&mut wrapped, &mut bins).expect(SIZED);
        let top = (TOP_HZ.min(0.45 * rate_hz) / BIN_HZ) as usize;
        std::array::from_fn(|bin| bins[bin.min(top)])
    }

    /// How far one ear trails the other.
    fn lag_s(&self, ear: &Spectrum, other: &Spectrum) -> f32 {
        let cross: Vec<_> =
            TIMING_BINS.map(|at| Complex32::cis((ear[at] * other[at].conj()).arg())).collect();
        let likeness =
            |turns: &[Complex32]| turns.iter().zip(&cross).map(|(a, b)| (a * b).re).sum();
        let scored = self.lags.iter().map(|(lag_s, turns)| (likeness(turns), *lag_s));
        scored.max_by(|a: &(f32, f32), b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, lag_s)| lag_s)
    }

    /// The minimum-phase filter with these gains, faded out over its last taps.
    fn short_filter(&mut self, log_gains: &[f32; BINS]) -> [f32; STORED_TAPS] {
        let (forward, inverse) =
            (self.planner.plan_fft_forward(SIZE), self.planner.plan_fft_inverse(SIZE));
        let (mut bins, mut samples) = (log_gains.map(Complex32::from), [0.0; SIZE]);
        inverse.process(&mut bins, &mut samples).expect(SIZED);
        // Folding the cepstrum onto positive time gives the least delay that the gains allow.
        samples[1..SIZE / 2].iter_mut().for_each(|sample| *sample *= 2.0);
        samples[SIZE / 2 + 1..].fill(0.0);
        forward.process(&mut samples, &mut bins).expect(SIZED);
        bins = bins.map(|bin| (bin / SIZE as f32).exp());
        (bins[0].im, bins[BINS - 1].im) = (0.0, 0.0);
        inverse.process(&mut bins, &mut samples).expect(SIZED);
        std::array::from_fn(|tap| {
            let left = (USED_TAPS.saturating_sub(tap) as f32 / FADED_TAPS).min(1.0);
            samples[tap] / SIZE as f32 * (FRAC_PI_2 * left).sin().powi(2)
        })
    }
}
