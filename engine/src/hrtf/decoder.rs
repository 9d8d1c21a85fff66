//! The filters that turn a third-order ambisonic field into two ears.

use std::f32::consts::TAU;

use glam::Vec3;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

use super::table::{area, direction, taps_at};
use crate::kernels::{HARMONICS, TAP_MULTIPLE};

/// The first this many harmonics are the same on the left as on the right. The rest change sign, so
/// one filter for each serves both ears.
pub(super) const SYMMETRIC: usize = 10;

/// Above this, people hear level and not timing, and third order could not follow the timing
/// anyway. Holding the phase still from here keeps the treble that it would otherwise cancel.
const TIMING_HZ: f32 = 1400.0;
/// Room for the ringing that holding the phase puts before the onset.
const LEAD_S: f32 = 0.000_17;

pub(super) struct Decoder {
    pub taps: usize,
    /// The left ear's filter for each harmonic.
    pub filters: Vec<f32>,
}

/// The real spherical harmonics of a unit vector, each with a mean square of 1.
#[inline]
pub(super) fn harmonics(Vec3 { x, y, z }: Vec3) -> [f32; HARMONICS] {
    // Their pole is the axis through the ears, so a mirror only changes the sign of `x`.
    let (xx, ring, twist) = (x * x, y * y - z * z, 2.0 * y * z);
    let [first, second, third] = [3_f32.sqrt(), 15_f32.sqrt() / 2.0, (35_f32 / 8.0).sqrt()];
    let (lobe, band) = ((21_f32 / 8.0).sqrt() * (5.0 * xx - 1.0), 105_f32.sqrt() / 2.0 * x);
    [
        1.0,
        first * y,
        first * z,
        5_f32.sqrt() / 2.0 * (3.0 * xx - 1.0),
        second * ring,
        second * twist,
        lobe * y,
        lobe * z,
        third * (y * ring - z * twist),
        third * (z * ring + y * twist),
        first * x,
        2.0 * second * x * y,
        2.0 * second * x * z,
        7_f32.sqrt() / 2.0 * x * (5.0 * xx - 3.0),
        band * ring,
        band * twist,
    ]
}

impl Decoder {
    /// The length of each filter for a lag in frames. An ear filter's second half is next to silent.
    pub fn taps(longest_lag: f32, rate_hz: f64) -> usize {
        let delay = longest_lag + LEAD_S * rate_hz as f32;
        (taps_at(rate_hz) / 2 + delay.ceil() as usize).next_multiple_of(TAP_MULTIPLE)
    }

    /// Projects the left ear's filters and lags onto the harmonics.
    pub fn new(filters: &[f32], lags: &[f32], rate_hz: f64) -> Self {
        let taps = Self::taps(lags.iter().copied().fold(0.0, f32::max), rate_hz);
        let taps = taps.max(taps_at(rate_hz));
        let mut planner = RealFftPlanner::<f32>::new();
        let (forward, inverse) = (planner.plan_fft_forward(taps), planner.plan_fft_inverse(taps));
        let (mut padded, mut spectrum) = (forward.make_input_vec(), forward.make_output_vec());
        let mut sums = vec![[Complex32::ZERO; HARMONICS]; spectrum.len()];
        let mut powers = vec![0.0; spectrum.len()];
        let timing = TIMING_HZ / rate_hz as f32;
        const SIZED: &str = "the buffers are those that the transform made";

        for (entry, (filter, lag)) in filters.chunks(taps_at(rate_hz)).zip(lags).enumerate() {
            padded.fill(0.0);
            padded[..filter.len()].copy_from_slice(filter);
            forward.process(&mut padded, &mut spectrum).expect(SIZED);
            let (area, harmonics) = (area(entry), harmonics(direction(entry)));
            let turn = |cycles: f32| Complex32::cis(-TAU * cycles * lag.max(0.0));
            let held = turn(timing);
            for (bin, value) in spectrum.iter().enumerate() {
                let cycles = bin as f32 / taps as f32;
                let share = value * area * if cycles < timing { turn(cycles) } else { held };
                sums[bin].iter_mut().zip(harmonics).for_each(|(sum, it)| *sum += share * it);
                powers[bin] += value.norm_sqr() * area;
            }
        }

        // What third order cannot hold is lost, so each frequency is brought back to its level.
        let lead = (LEAD_S * rate_hz as f32).round();
        for (bin, (sums, power)) in sums.iter_mut().zip(powers).enumerate() {
            let kept: f32 = sums.iter().map(Complex32::norm_sqr).sum();
            let gain = (power / kept.max(1e-20)).sqrt().min(2.0) / taps as f32;
            let factor = Complex32::from_polar(gain, -TAU * lead * bin as f32 / taps as f32);
            sums.iter_mut().for_each(|sum| *sum *= factor);
        }
        let mut filters = vec![0.0; HARMONICS * taps];
        for (harmonic, filter) in filters.chunks_mut(taps).enumerate() {
            spectrum.iter_mut().zip(&sums).for_each(|(value, sums)| *value = sums[harmonic]);
            (spectrum[0].im, spectrum[taps / 2].im) = (0.0, 0.0);
            inverse.process(&mut spectrum, filter).expect(SIZED);
        }
        Self { taps, filters }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hrtf::table::DIRECTIONS;

    #[test]
    fn the_harmonics_are_orthonormal_and_mirror_as_declared() {
        for (one, other) in (0..HARMONICS * HARMONICS).map(|at| (at / HARMONICS, at % HARMONICS)) {
            let product = |entry| {
                let harmonics = harmonics(direction(entry));
                harmonics[one] * harmonics[other] * area(entry)
            };
            let mean: f32 = (0..DIRECTIONS).map(product).sum();
            assert!((mean - f32::from(one == other)).abs() < 0.02, "{one} and {other}: {mean}");
        }
        let [left, right] = [-0.48, 0.48].map(|x| harmonics(Vec3::new(x, 0.6, 0.64)));
        assert_eq!(left[..SYMMETRIC], right[..SYMMETRIC]);
        assert_eq!(left[SYMMETRIC..], right.map(|it| -it)[SYMMETRIC..]);
    }
}
