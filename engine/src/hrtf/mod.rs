//! Headphone 3D: a delay and a short filter for each ear of each voice.

mod table;

use glam::Vec3;

use crate::CHUNK;
use crate::kernels::{Block, Glide, Kernels};
use table::{Fit, Table};

/// New filters double a voice's cost for a chunk, because old and new are crossfaded. So a voice
/// gets them at once only if it has turned by 2 degrees, and for a smaller turn waits a few chunks.
/// With larger steps a passing sound would flutter.
const LARGE_TURN_RAD: f32 = 0.035;
const SMALL_TURN_RAD: f32 = 0.002;
const SMALL_TURN_CHUNKS: u8 = 4;

/// What a voice's filters were made for.
#[derive(Clone, Default)]
struct Aim {
    direction: Vec3,
    delays: [usize; 2],
    age_chunks: u8,
}

/// The ear filters of every slot.
pub(crate) struct Ears {
    table: Table,
    /// How many past frames the longest delay and a filter reach back.
    history: usize,
    aims: Vec<Aim>,
    /// For each slot, its history and then its two filters.
    memory: Vec<f32>,
    /// One voice's history, followed by its chunk.
    signal: Vec<f32>,
    fit: Fit,
}

/// The ear filters of one voice.
pub(crate) struct Head<'a> {
    kernels: &'a Kernels,
    table: &'a Table,
    aim: &'a mut Aim,
    history: &'a mut [f32],
    filters: &'a mut [f32],
    signal: &'a mut [f32],
    fit: &'a mut Fit,
}

impl Ears {
    pub fn new(slots: usize, rate_hz: f64) -> Self {
        let table = Table::kemar(rate_hz);
        let history = (table.taps + table.longest_delay()).next_multiple_of(16);
        Self {
            aims: vec![Aim::default(); slots],
            memory: vec![0.0; slots * (history + 2 * table.taps)],
            signal: vec![0.0; history + CHUNK],
            fit: Fit::new(),
            history,
            table,
        }
    }

    pub fn head<'a>(&'a mut self, slot: usize, kernels: &'a Kernels) -> Head<'a> {
        let size = self.history + 2 * self.table.taps;
        let (history, filters) = self.memory[slot * size..][..size].split_at_mut(self.history);
        let Self { table, aims, signal, fit, .. } = self;
        Head { kernels, table, aim: &mut aims[slot], history, filters, signal, fit }
    }
}

impl Head<'_> {
    /// Adds a chunk to both ears. `tail` counts the chunks for which the filters still hold sound,
    /// and at 0 they start afresh.
    pub fn render(
        &mut self,
        samples: &Block,
        gain: Glide,
        direction: [f32; 3],
        tail: &mut u8,
        out: &mut [Block; 2],
    ) {
        let afresh = *tail == 0;
        *tail = if gain.is_silent() {
            tail.saturating_sub(1)
        } else {
            self.history.len().div_ceil(CHUNK) as u8
        };
        if afresh {
            self.history.fill(0.0);
        }
        let Some((past, chunk)) = self.signal.split_last_chunk_mut() else { return };
        past.copy_from_slice(self.history);
        (self.kernels.scale)(samples, gain, chunk);
        self.history.copy_from_slice(&self.signal[CHUNK..]);

        let direction = out_of_head(direction.into());
        let gain = if afresh {
            self.refit(direction);
            Glide::UNITY
        } else if self.has_turned(direction) {
            self.convolve(Glide { from: 1.0, to: 0.0 }, out);
            self.refit(direction);
            Glide { from: 0.0, to: 1.0 }
        } else {
            Glide::UNITY
        };
        self.convolve(gain, out);
    }

    fn has_turned(&mut self, direction: Vec3) -> bool {
        self.aim.age_chunks = self.aim.age_chunks.saturating_add(1);
        let waited = self.aim.age_chunks >= SMALL_TURN_CHUNKS;
        let limit = if waited { SMALL_TURN_RAD } else { LARGE_TURN_RAD };
        direction.distance_squared(self.aim.direction) > limit * limit
    }

    fn refit(&mut self, direction: Vec3) {
        self.table.fit(self.kernels, direction.into(), self.fit);
        for (kept, new) in self.filters.chunks_exact_mut(self.table.taps).zip(&self.fit.filters) {
            kept.copy_from_slice(&new[..kept.len()]);
        }
        *self.aim = Aim { direction, delays: self.fit.delays, age_chunks: 0 };
    }

    fn convolve(&self, gain: Glide, out: &mut [Block; 2]) {
        let taps = self.table.taps;
        for (ear, out) in out.iter_mut().enumerate() {
            let signal = &self.signal[self.history.len() - taps - self.aim.delays[ear]..];
            (self.kernels.convolve)(signal, &self.filters[ear * taps..][..taps], gain, out);
        }
    }
}

/// Nothing was measured inside the head, so a sound there drifts to straight ahead.
fn out_of_head(direction: Vec3) -> Vec3 {
    direction + Vec3::NEG_Z * (1.0 - direction.length_squared())
}
