//! The master limiter.
//!
//! It holds each chunk back until it has seen the next, so its gain can glide down ahead of a peak.

use crate::CHUNK;
use crate::kernels::{Block, Glide, Kernels};

/// -0.2 dBFS. A mix that stays under it passes bit for bit.
const CEILING: f32 = 0.98;
/// Longer than half a cycle of the lowest bass, which would otherwise be reshaped and buzz.
const HOLD_S: f32 = 0.03;
/// The time constant of the recovery, in decibels. Shorter pumps, and longer leaves a hole.
const RELEASE_S: f32 = 0.1;

pub(crate) struct Limiter {
    held: Vec<Block>,
    held_peak: f32,
    gain: f32,
    hold_chunks: u32,
    chunks_left_to_hold: u32,
    /// The share of the reduction, in decibels, that is left after a chunk.
    release: f32,
}

impl Limiter {
    pub fn new(channels: usize, rate_hz: f64) -> Self {
        let chunk_s = (CHUNK as f64 / rate_hz) as f32;
        Self {
            held: vec![Block::SILENT; channels],
            held_peak: 0.0,
            gain: 1.0,
            hold_chunks: (HOLD_S / chunk_s).ceil() as u32,
            chunks_left_to_hold: 0,
            release: (-chunk_s / RELEASE_S).exp(),
        }
    }

    /// Takes a chunk with its peak, and writes the one before. If that was silent, it returns
    /// false and writes nothing. A chunk whose peak is 0 is not read.
    pub fn process(
        &mut self,
        kernels: &Kernels,
        next: &[Block],
        next_peak: f32,
        out: &mut [Block],
    ) -> bool {
        let gain = self.follow(self.held_peak.max(next_peak));
        let sounds = self.held_peak > 0.0;
        if sounds {
            for (held, out) in self.held.iter().zip(out) {
                (kernels.scale)(held, gain, out);
            }
        }
        if next_peak > 0.0 {
            self.held.copy_from_slice(next);
        }
        self.held_peak = next_peak;
        sounds
    }

    /// Both ends of the glide suit the held chunk, so every gain between them does.
    fn follow(&mut self, peak: f32) -> Glide {
        let from = self.gain;
        let allowed = CEILING / peak.max(CEILING);
        if from < 1.0 || allowed < 1.0 {
            // A steady tone's sampled peaks differ a little, and must not count as quieter.
            if allowed < 1.0 && allowed < from * 1.02 {
                self.chunks_left_to_hold = self.hold_chunks;
            } else if self.chunks_left_to_hold > 0 {
                self.chunks_left_to_hold -= 1;
            } else {
                self.gain = if from > 0.9999 { 1.0 } else { from.powf(self.release) };
            }
            self.gain = self.gain.min(allowed);
        }
        Glide { from, to: self.gain }
    }
}
