//! The format that an effect runs in, and the arithmetic on chunks that several effects share.

use crate::CHUNK;
use crate::kernels::{Block, Glide};

pub(super) const MAX_CHANNELS: usize = 8;
/// -120 dBFS. A tail under this has died away.
pub(super) const INAUDIBLE: f32 = 1e-6;
/// Anything smaller becomes 0, so that even the product of two samples is not denormal.
const TINY: f32 = 1e-15;
/// Input is clamped to this, so that no gain or resonance can take it to infinity.
const HUGE: f32 = 1e6;

#[derive(Clone, Copy)]
pub(super) struct Format {
    pub rate_hz: f32,
    pub channels: usize,
}

/// Where a channel's speaker stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
    Centre,
    /// The low-frequency channel, which neither feeds a reverb nor carries its tail.
    Bass,
}

impl Format {
    pub fn new(rate_hz: f64, channels: usize) -> Option<Self> {
        ((1000.0..=768_000.0).contains(&rate_hz) && (1..=MAX_CHANNELS).contains(&channels))
            .then_some(Self { rate_hz: rate_hz as f32, channels })
    }

    pub fn frames(self, seconds: f32) -> usize {
        (seconds * self.rate_hz).round() as usize
    }

    pub fn chunk_s(self) -> f32 {
        CHUNK as f32 / self.rate_hz
    }

    pub fn side(self, channel: usize) -> Side {
        match (self.channels, channel) {
            (1, _) | (3 | 5.., 2) => Side::Centre,
            (6.., 3) => Side::Bass,
            (5, 3) => Side::Left,
            (5, 4) => Side::Right,
            _ if channel.is_multiple_of(2) => Side::Left,
            _ => Side::Right,
        }
    }
}

/// Ends a decay before it reaches the slow denormal numbers.
#[inline]
pub(super) fn flush(sample: f32) -> f32 {
    if sample.abs() > TINY { sample } else { 0.0 }
}

/// Makes any number safe to feed back.
#[inline]
pub(super) fn clean(sample: f32) -> f32 {
    if sample.is_finite() { flush(sample).clamp(-HUGE, HUGE) } else { 0.0 }
}

pub(super) fn sounds(block: &Block) -> bool {
    // Without an early exit, this vectorises.
    block.iter().fold(false, |sounds, sample| sounds | (sample.abs() > INAUDIBLE))
}

/// The size of the largest finite sample in each frame.
pub(super) fn levels(channels: &[Block]) -> Block {
    let mut levels = Block::SILENT;
    for channel in channels {
        for (level, &sample) in levels.iter_mut().zip(channel.iter()) {
            *level = level.max(if sample.is_finite() { sample.abs() } else { 0.0 });
        }
    }
    levels
}

pub(super) fn peak(channels: &[Block]) -> f32 {
    // Numbers that are not negative sort as their bits do, and integers vectorise.
    f32::from_bits(levels(channels).iter().fold(0, |peak, level| peak.max(level.to_bits())))
}

/// A glide's value at each frame of its chunk.
#[inline]
pub(super) fn ramp(glide: Glide) -> Block {
    let step = (glide.to - glide.from) / CHUNK as f32;
    let mut values = Block::SILENT;
    for (frame, value) in values.iter_mut().enumerate() {
        *value = glide.from + step * f32::from(frame as u16);
    }
    values
}

#[inline]
pub(super) fn scale(samples: &mut Block, gains: &Block) {
    for frame in 0..CHUNK {
        samples[frame] *= gains[frame];
    }
}

#[inline]
pub(super) fn add_scaled(sum: &mut Block, samples: &Block, gains: &Block) {
    for frame in 0..CHUNK {
        sum[frame] += samples[frame] * gains[frame];
    }
}

/// Replaces each frame's `share` of `samples` with `other`.
#[inline]
pub(super) fn blend(samples: &mut Block, other: &Block, share: &Block) {
    for frame in 0..CHUNK {
        samples[frame] = samples[frame] * (1.0 - share[frame]) + other[frame] * share[frame];
    }
}
