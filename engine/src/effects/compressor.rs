//! The compressor: it works out a gain in decibels from each frame's level, then smooths that.

use std::f32::consts::LN_10;

use cuecast_shared::effect::{self, Compression, Settings};
use wide::f32x4;

use super::line::Line;
use super::signal::{Format, INAUDIBLE, levels, ramp, scale};
use super::smooth::{Pace, Smooth};
use super::{ProcessorError, Unit};
use crate::CHUNK;
use crate::kernels::Block;

const DECIBELS_PER_NEPER: f32 = 20.0 / LN_10;
/// A hard knee is given this width, so that one formula serves.
const MIN_KNEE_DB: f32 = 1e-3;
/// A smaller reduction ends outright, before it can turn denormal.
const RECOVERED_DB: f64 = 1e-4;

/// Turns levels into gains.
#[derive(Default)]
pub(super) struct Follower {
    threshold_db: Smooth,
    /// The reduction for each decibel over the threshold.
    slope: Smooth,
    knee_db: Smooth,
    makeup_db: Smooth,
    /// The share of the way that is covered in a frame. A slow one would stall in `f32`.
    attack: f64,
    release: f64,
    /// The reduction with an instant attack, which rides the peaks of a wave and not its shape.
    held_db: f64,
    reduction_db: f64,
}

impl Follower {
    pub fn set(&mut self, compression: &Compression, format: Format, pace: Pace) {
        self.threshold_db.aim(compression.threshold_db, pace);
        self.slope.aim(1.0 - compression.ratio.recip(), pace);
        self.knee_db.aim(compression.knee_db.max(MIN_KNEE_DB), pace);
        self.makeup_db.aim(compression.makeup_db, pace);
        let share = |time_s: f32| 1.0 - (-1.0 / f64::from(time_s.abs() * format.rate_hz)).exp();
        (self.attack, self.release) = (share(compression.attack_s), share(compression.release_s));
    }

    /// The gain for each frame of a chunk with these levels.
    pub fn follow(&mut self, mut block: Block) -> Block {
        let [threshold, slope, knee, makeup] =
            [&mut self.threshold_db, &mut self.slope, &mut self.knee_db, &mut self.makeup_db]
                .map(|smooth| ramp(smooth.advance()));
        map_lanes(&mut block, |level| level.max(f32x4::splat(INAUDIBLE)).ln());
        for frame in 0..CHUNK {
            let over = block[frame] * DECIBELS_PER_NEPER - threshold[frame] + knee[frame] / 2.0;
            let bend = over.max(0.0).min(knee[frame]);
            let straight = (over - knee[frame]).max(0.0);
            block[frame] = slope[frame] * (bend * bend / (2.0 * knee[frame]) + straight);
        }
        for (value, makeup) in block.iter_mut().zip(makeup.iter()) {
            let wanted_db = f64::from(*value);
            self.held_db = wanted_db.max(self.held_db + (wanted_db - self.held_db) * self.release);
            self.reduction_db += (self.held_db - self.reduction_db) * self.attack;
            *value = (makeup - self.reduction_db as f32) / DECIBELS_PER_NEPER;
        }
        if self.held_db < RECOVERED_DB && self.reduction_db < RECOVERED_DB {
            (self.held_db, self.reduction_db) = (0.0, 0.0);
        }
        map_lanes(&mut block, f32x4::exp);
        block
    }

    pub fn has_recovered(&self) -> bool {
        self.reduction_db == 0.0
    }
}

fn map_lanes(block: &mut Block, function: impl Fn(f32x4) -> f32x4) {
    for lanes in block.as_chunks_mut::<4>().0 {
        *lanes = function(f32x4::from(*lanes)).to_array();
    }
}

pub(super) struct Compressor {
    format: Format,
    follower: Follower,
    has_side_chain: bool,
    lookahead_frames: usize,
    lines: Vec<Line>,
}

impl Compressor {
    pub fn new(effect: &effect::Compressor, format: Format) -> Self {
        let lookahead_frames = format.frames(effect.lookahead_s);
        Self {
            format,
            follower: Follower::default(),
            has_side_chain: effect.side_chain.is_some(),
            lookahead_frames,
            lines: vec![Line::new(lookahead_frames); format.channels],
        }
    }
}

impl Unit for Compressor {
    fn set(&mut self, settings: &Settings, pace: Pace) -> Result<(), ProcessorError> {
        let Settings::Compressor(compression) = settings else { return Err(ProcessorError::Kind) };
        self.follower.set(compression, self.format, pace);
        Ok(())
    }

    fn process(&mut self, channels: &mut [Block], side_chain: &[Block]) {
        let heard = if self.has_side_chain { side_chain } else { &*channels };
        let gains = self.follower.follow(levels(heard));
        for (channel, line) in channels.iter_mut().zip(&mut self.lines) {
            line.push(channel);
            *channel = line.read(self.lookahead_frames);
            scale(channel, &gains);
        }
    }

    fn is_at_rest(&self) -> bool {
        self.follower.has_recovered() && self.lines.iter().all(Line::is_silent)
    }

    #[cfg(test)]
    fn latency_frames(&self) -> usize {
        self.lookahead_frames
    }
}
