//! What one ear hears from each direction.
//!
//! The built-in head is derived by `tools/kemar_table.py`, which describes the file, from the KEMAR measurements of Bill
//! Gardner and Keith Martin, MIT Media Lab, 1994.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use cuecast_shared::Decibels;
use cuecast_shared::command::{Head, Hrtf};
use glam::Vec3;

use super::decoder::Decoder;
use crate::kernels::{Kernels, STEREO_WIDTH, TAP_MULTIPLE};

const ELEVATIONS: usize = 19;
const AZIMUTHS: usize = 72;
pub(super) const DIRECTIONS: usize = ELEVATIONS * AZIMUTHS;
/// Each direction is stored as this many taps, followed by its lag in seconds.
pub(super) const STORED_TAPS: usize = 32;
pub(super) const STORED_RATE_HZ: f64 = 48_000.0;
const TAP_UNIT: f32 = 8192.0;
static KEMAR: &[u8; DIRECTIONS * (STORED_TAPS + 1) * 2] = include_bytes!("kemar.bin");

/// The longest lag, which leaves room for half as much again as a large head has.
pub(super) const MAX_LAG_S: f32 = 0.0013;
/// Half way up the treble shelf.
const TREBLE_HZ: f32 = 4000.0;

/// Enough for the whole response at 192 kHz. At higher rates its end is lost.
pub(super) const MAX_TAPS: usize = 128;
/// How many stored taps either side go into one at another rate. The filters are delayed by this
/// much less one, to make room for the ringing before their onset.
const SINC_RADIUS: f32 = 4.0;

/// One head, at the output's rate.
pub(crate) struct Table {
    /// The length of each filter.
    pub taps: usize,
    filters: Vec<f32>,
    /// How many frames this ear trails the other, or leads it if negative.
    lags: Vec<f32>,
    pub(super) decoder: Decoder,
    /// How many voices have filters of their own.
    pub own_filters: usize,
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

/// Where an entry of the table lies for the left ear, on the listener's axes.
pub(super) fn direction(entry: usize) -> Vec3 {
    let elevation = (entry / AZIMUTHS) as f32 / (ELEVATIONS - 1) as f32 * PI - FRAC_PI_2;
    let (left, ahead) = ((entry % AZIMUTHS) as f32 / AZIMUTHS as f32 * TAU).sin_cos();
    Vec3::new(-left, 0.0, -ahead) * elevation.cos() + Vec3::Y * elevation.sin()
}

/// The entry for the same direction as the other ear hears it.
pub(super) fn mirror(entry: usize) -> usize {
    entry - entry % AZIMUTHS + (AZIMUTHS - entry % AZIMUTHS) % AZIMUTHS
}

/// The share of the sphere that an entry stands for.
pub(super) fn area(entry: usize) -> f32 {
    let (y, half_step) = (direction(entry).y, FRAC_PI_2 / (ELEVATIONS - 1) as f32);
    let edge = |step: f32| (y.clamp(-1.0, 1.0).asin() + step).clamp(-FRAC_PI_2, FRAC_PI_2).sin();
    (edge(half_step) - edge(-half_step)) / (2 * AZIMUTHS) as f32
}

/// The length of each filter at a rate.
pub(super) fn taps_at(rate_hz: f64) -> usize {
    let taps = (STORED_TAPS as f64 * rate_hz / STORED_RATE_HZ) as usize;
    taps.next_multiple_of(TAP_MULTIPLE).clamp(TAP_MULTIPLE, MAX_TAPS)
}

fn kemar() -> Vec<f32> {
    let numbers = KEMAR.as_chunks().0.iter().map(|&bytes| f32::from(i16::from_le_bytes(bytes)));
    let is_lag = |index| index % (STORED_TAPS + 1) == STORED_TAPS;
    numbers.enumerate().map(|(at, it)| if is_lag(at) { it * 1e-6 } else { it / TAP_UNIT }).collect()
}

/// Runs a filter's taps through a first-order shelf.
fn shelve(taps: &mut [f32], treble: f32) {
    let corner = (PI * TREBLE_HZ / STORED_RATE_HZ as f32).tan() * treble.sqrt();
    let mut state = 0.0;
    for tap in taps {
        let step = (*tap - state) * corner / (1.0 + corner);
        let bass = state + step;
        (state, *tap) = (bass + step, bass + (*tap - bass) * treble);
    }
}

impl Table {
    /// `None` if a measured head is not of the stored form. This takes a few milliseconds.
    pub fn new(head: Head, measured: Option<&Hrtf>, rate_hz: f64) -> Option<Box<Self>> {
        let stored = measured.map_or_else(kemar, |measured| measured.0.to_vec());
        let is_sane = stored.iter().all(|number| number.abs() < 100.0);
        let entries = stored.as_chunks::<{ STORED_TAPS + 1 }>().0;
        (is_sane && entries.len() == DIRECTIONS).then(|| Self::fitted(head, entries, rate_hz))
    }

    pub fn kemar(rate_hz: f64) -> Box<Self> {
        Self::fitted(Head::default(), kemar().as_chunks().0, rate_hz)
    }

    fn fitted(head: Head, entries: &[[f32; STORED_TAPS + 1]], rate_hz: f64) -> Box<Self> {
        let Head { strength, size, treble_db, .. } = head.clamped();
        let treble = Decibels(treble_db).gain();
        let lag_factor = size * if head.ear_delay { 1.0 } else { strength };

        // A larger head is the same one measured at a higher rate.
        let (ratio, taps) = ((rate_hz / STORED_RATE_HZ) as f32 * size, taps_at(rate_hz));
        let conversion = (ratio != 1.0).then(|| conversion(ratio, taps));
        let (mut filters, mut lags) = (Vec::with_capacity(DIRECTIONS * taps), Vec::new());
        for (entry, [stored @ .., lag_s]) in entries.iter().enumerate() {
            let mut stored = stored.map(|tap| tap * strength);
            stored[0] += (1.0 - strength) * (0.5 - 0.5 * STEREO_WIDTH * direction(entry).x).sqrt();
            if treble != 1.0 {
                shelve(&mut stored, treble);
            }
            match &conversion {
                None => filters.extend(stored),
                Some(rows) => filters.extend(rows.iter().map(|weights| {
                    weights.iter().zip(stored).map(|(weight, tap)| weight * tap).sum::<f32>()
                })),
            }
            lags.push((lag_s * lag_factor).clamp(-MAX_LAG_S, MAX_LAG_S) * rate_hz as f32);
        }
        let decoder = Decoder::new(&filters, &lags, rate_hz);
        Box::new(Self { taps, filters, lags, decoder, own_filters: head.own_filters as usize })
    }

    /// Interpolates both ears' filters for a direction on the listener's axes.
    pub(super) fn fit(&self, kernels: &Kernels, [x, y, z]: [f32; 3], fit: &mut Fit) {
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
