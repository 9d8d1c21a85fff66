//! The ambisonic bus. A voice costs it sixteen gains, and all the voices of one bus share sixteen
//! filters.

use super::decoder::{Decoder, SYMMETRIC};
use super::table::MAX_LAG_S;
use crate::CHUNK;
use crate::kernels::{Block, Glide, HARMONICS, Kernels};

/// How many signals are summed in registers before the field is touched.
const BATCH: usize = 16;

pub(super) struct Crowd {
    signals: Box<[Block; BATCH]>,
    gains: [[f32; HARMONICS]; BATCH],
    waiting: usize,
    /// The field of the bus being mixed. It is stale unless `sounds`.
    field: Box<[Block; HARMONICS]>,
    sounds: bool,
    /// How many past frames the longest decoder reaches back.
    pub history: usize,
    /// For each bus, the history of each harmonic.
    memory: Vec<f32>,
    /// One harmonic's history, followed by its chunk.
    signal: Vec<f32>,
}

impl Crowd {
    pub fn new(buses: usize, ear_taps: usize, rate_hz: f64) -> Self {
        let history = Decoder::taps(MAX_LAG_S * rate_hz as f32, rate_hz).max(ear_taps);
        Self {
            signals: Box::new([Block::SILENT; _]),
            gains: [[0.0; _]; _],
            waiting: 0,
            field: Box::new([Block::SILENT; _]),
            sounds: false,
            history,
            memory: vec![0.0; buses * HARMONICS * history],
            signal: vec![0.0; history + CHUNK],
        }
    }

    #[inline]
    pub fn add(&mut self, kernels: &Kernels, samples: &Block, gain: Glide, at: &[f32; HARMONICS]) {
        if self.waiting == BATCH {
            self.encode(kernels);
        }
        (kernels.scale)(samples, gain, &mut self.signals[self.waiting]);
        self.gains[self.waiting] = *at;
        self.waiting += 1;
    }

    pub fn is_empty(&self) -> bool {
        self.waiting == 0
    }

    /// Adds the field to a bus's two ears, through each decoder at its gain, and empties it.
    pub fn decode<'a>(
        &mut self,
        kernels: &Kernels,
        bus: usize,
        decoders: impl Iterator<Item = (&'a Decoder, Glide)> + Clone,
        [left, right]: &mut [Block; 2],
    ) {
        self.encode(kernels);
        self.sounds = false;
        let mut sums = [Block::SILENT; 2];
        let memory = self.memory[bus * HARMONICS * self.history..].chunks_mut(self.history);
        for (harmonic, (chunk, history)) in self.field.iter().zip(memory).enumerate() {
            self.signal[..self.history].copy_from_slice(history);
            self.signal[self.history..].copy_from_slice(&**chunk);
            history.copy_from_slice(&self.signal[CHUNK..]);
            for (Decoder { taps, filters }, gain) in decoders.clone() {
                let (signal, filter) =
                    (&self.signal[self.history - taps..], &filters[harmonic * taps..]);
                let sum = &mut sums[usize::from(harmonic >= SYMMETRIC)];
                (kernels.convolve)(signal, &filter[..*taps], gain, sum);
            }
        }
        let [mid, side] = &sums;
        for frame in 0..CHUNK {
            left[frame] += mid[frame] + side[frame];
            right[frame] += mid[frame] - side[frame];
        }
    }

    fn encode(&mut self, kernels: &Kernels) {
        if !std::mem::replace(&mut self.sounds, true) {
            self.field.fill(Block::SILENT);
        }
        let waiting = std::mem::take(&mut self.waiting);
        (kernels.encode)(&self.signals[..waiting], &self.gains[..waiting], &mut self.field);
    }
}
