//! The limiter for a bus. Unlike the master's, its ceiling and release can be set.
//!
//! It holds each chunk back until it has seen the next, so its gain can glide down ahead of a peak.

use cuecast_shared::Decibels;
use cuecast_shared::effect::Settings;

use super::signal::{Format, INAUDIBLE, peak, ramp, scale};
use super::smooth::{Pace, Smooth};
use super::{ProcessorError, Unit};
use crate::kernels::{Block, Glide};

/// Longer than half a cycle of the lowest bass, which would otherwise be reshaped and buzz.
const HOLD_S: f32 = 0.03;
/// A steady tone's sampled peaks differ by less than this, and must not count as quieter.
const STEADY: f32 = 1.02;
/// Covers the rounding in a glide, which could leave a sample just over the ceiling.
const MARGIN: f32 = 0.9999;
/// A gain above this has recovered.
const RECOVERED: f32 = 0.999;

pub(super) struct Limiter {
    chunk_s: f32,
    input_gain: Smooth,
    ceiling: Smooth,
    /// The share of the reduction, in decibels, that is left after a chunk.
    release: f32,
    held: Vec<Block>,
    held_peak: f32,
    gain: f32,
    hold_left_s: f32,
}

impl Limiter {
    pub fn new(format: Format) -> Self {
        Self {
            chunk_s: format.chunk_s(),
            input_gain: Smooth::default(),
            ceiling: Smooth::default(),
            release: 0.0,
            held: vec![Block::SILENT; format.channels],
            held_peak: 0.0,
            gain: 1.0,
            hold_left_s: 0.0,
        }
    }

    /// Both ends of the glide suit the held chunk, so every gain between them does.
    fn follow(&mut self, peak: f32) -> Glide {
        let (from, ceiling) = (self.gain, self.ceiling.advance().to * MARGIN);
        let allowed = ceiling / peak.max(ceiling);
        if allowed < 1.0 && allowed < from * STEADY {
            self.hold_left_s = HOLD_S;
        } else if self.hold_left_s > 0.0 {
            self.hold_left_s -= self.chunk_s;
        } else {
            // The least step keeps a slow release from stalling where `f32` runs out of digits.
            self.gain =
                if from > RECOVERED { 1.0 } else { from.powf(self.release).max(from.next_up()) };
        }
        self.gain = self.gain.min(allowed);
        Glide { from, to: self.gain }
    }
}

impl Unit for Limiter {
    fn set(&mut self, settings: &Settings, pace: Pace) -> Result<(), ProcessorError> {
        let Settings::Limiter(limiter) = settings else { return Err(ProcessorError::Kind) };
        self.input_gain.aim(Decibels(limiter.gain_db).gain(), pace);
        self.ceiling.aim(Decibels(limiter.ceiling_db).gain(), pace);
        self.release = (-self.chunk_s / limiter.release_s).exp();
        Ok(())
    }

    fn process(&mut self, channels: &mut [Block], _: &[Block]) {
        let input_gain = ramp(self.input_gain.advance());
        channels.iter_mut().for_each(|channel| scale(channel, &input_gain));
        let next_peak = peak(channels);
        let gains = ramp(self.follow(self.held_peak.max(next_peak)));
        channels.swap_with_slice(&mut self.held);
        self.held_peak = next_peak;
        channels.iter_mut().for_each(|channel| scale(channel, &gains));
    }

    fn is_at_rest(&self) -> bool {
        self.gain == 1.0 && self.held_peak < INAUDIBLE
    }

    #[cfg(test)]
    fn latency_frames(&self) -> usize {
        crate::CHUNK
    }
}
