//! What one ear hears from each direction.
//!
//! Derived by `tools/kemar_table.py`, which describes the file, from the KEMAR measurements of Bill
//! Gardner and Keith Martin, MIT Media Lab, 1994.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use crate::kernels::{Kernels, TAP_MULTIPLE};

const ELEVATIONS: usize = 19;
const AZIMUTHS: usize = 72;
const STORED_TAPS: usize = 32;
const STORED_RATE_HZ: f64 = 48_000.0;
const TAP_UNIT: f32 = 8192.0;
static KEMAR: &[u8; ELEVATIONS * AZIMUTHS * (STORED_TAPS + 1) * 2] = include_bytes!("kemar.bin");

/// Enough for the whole response at 192 kHz. At higher rates its end is lost.
pub(super) const MAX_TAPS: usize = 128;
/// How many stored taps either side go into one at another rate. The filters are delayed by this
/// much less one, to make room for the ringing before their onset.
const SINC_RADIUS: f32 = 4.0;

pub(super) struct Table {
    /// The length of each filter.
    pub taps: usize,
    filters: Vec<f32>,
    /// How many frames this ear trails the other, or leads it if negative.
    lags: Vec<f32>,
}

/// The filters for one direction.
pub(super) struct Fit {
    pub filters: [[f32; MAX_TAPS]; 2],
    /// The whole frames by which each ear's signal is delayed. The filter holds the fraction.
    pub delays: [usize; 2],
    /// A filter before its fractional delay, with three zeros in front.
    undelayed: [f32; MAX_TAPS + 3],
}

impl Fit {
    pub fn new() -> Self {
        Self { filters: [[0.0; _]; 2], delays: [0; 2], undelayed: [0.0; _] }
    }
}

impl Table {
    pub fn kemar(rate_hz: f64) -> Self {
        let ratio = (rate_hz / STORED_RATE_HZ) as f32;
        let taps = ((STORED_TAPS as f32 * ratio) as usize).next_multiple_of(TAP_MULTIPLE);
        let taps = taps.clamp(TAP_MULTIPLE, MAX_TAPS);
        let conversion = (ratio != 1.0).then(|| conversion(ratio, taps));
        let mut table = Self { taps, filters: Vec::new(), lags: Vec::new() };
        table.filters.reserve_exact(ELEVATIONS * AZIMUTHS * taps);
        for entry in KEMAR.as_chunks::<2>().0.chunks_exact(STORED_TAPS + 1) {
            let number = |index: usize| f32::from(i16::from_le_bytes(entry[index]));
            let stored: [f32; STORED_TAPS] = std::array::from_fn(|tap| number(tap) / TAP_UNIT);
            match &conversion {
                None => table.filters.extend(stored),
                Some(rows) => table.filters.extend(rows.iter().map(|weights| {
                    weights.iter().zip(stored).map(|(weight, tap)| weight * tap).sum::<f32>()
                })),
            }
            table.lags.push(number(STORED_TAPS) * 1e-6 * rate_hz as f32);
        }
        table
    }

    pub fn longest_delay(&self) -> usize {
        self.lags.iter().copied().fold(0.0, f32::max).ceil() as usize
    }

    /// Interpolates both ears' filters for a direction on the listener's axes.
    pub fn fit(&self, kernels: &Kernels, [x, y, z]: [f32; 3], fit: &mut Fit) {
        let elevation = y.atan2((x * x + z * z).sqrt());
        let row = ((elevation + FRAC_PI_2) / PI).max(0.0) * (ELEVATIONS - 1) as f32;
        let lower = (row as usize).min(ELEVATIONS - 2);
        let up = row - lower as f32;
        let turns_right = x.atan2(-z) / TAU;
        for (ear, turns) in [-turns_right, turns_right].into_iter().enumerate() {
            let column = (turns + 1.0) * AZIMUTHS as f32;
            let along = column - column as usize as f32;
            let [near, far] = [0, 1].map(|next| (column as usize + next) % AZIMUTHS);
            let corners =
                [near, far, AZIMUTHS + near, AZIMUTHS + far].map(|at| lower * AZIMUTHS + at);
            let weights =
                [(1.0 - up) * (1.0 - along), (1.0 - up) * along, up * (1.0 - along), up * along];
            let filters = corners.map(|corner| &self.filters[corner * self.taps..][..self.taps]);
            let lag: f32 =
                corners.iter().zip(weights).map(|(&at, share)| self.lags[at] * share).sum();
            let out = &mut fit.filters[ear][..self.taps];
            if lag <= 0.0 {
                (kernels.blend)(filters, weights, out);
                fit.delays[ear] = 0;
                continue;
            }
            // Interpolation is flattest between its middle two points.
            fit.delays[ear] = (lag as usize).saturating_sub(1);
            (kernels.blend)(filters, weights, &mut fit.undelayed[3..][..self.taps]);
            let shifted = [3, 2, 1, 0].map(|start| &fit.undelayed[start..]);
            (kernels.blend)(shifted, lagrange(lag - fit.delays[ear] as f32), out);
        }
    }
}

/// The four taps that delay a signal by `d` frames.
fn lagrange(d: f32) -> [f32; 4] {
    let [a, b, c] = [d - 1.0, d - 2.0, d - 3.0];
    [a * b * c / -6.0, d * b * c / 2.0, d * a * c / -2.0, d * a * b / 6.0]
}

/// For each tap at `ratio` times the stored rate, its weights on the stored taps.
fn conversion(ratio: f32, taps: usize) -> Vec<[f32; STORED_TAPS]> {
    let sinc = |x: f32| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
    let band = ratio.min(1.0);
    let weight = |tap: usize, stored: usize| {
        let apart = (tap as f32 / ratio - stored as f32) * band - (SINC_RADIUS - 1.0);
        let window = if apart.abs() < SINC_RADIUS { sinc(apart / SINC_RADIUS) } else { 0.0 };
        sinc(apart) * window * band / ratio
    };
    (0..taps).map(|tap| std::array::from_fn(|stored| weight(tap, stored))).collect()
}
