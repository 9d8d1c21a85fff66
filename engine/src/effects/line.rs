//! Delay lines, written and read a chunk at a time.

use super::signal::{blend, flush, ramp, sounds};
use super::smooth::{Pace, Smooth};
use crate::CHUNK;
use crate::kernels::{Block, Glide};

/// The recent past of one signal.
#[derive(Clone)]
pub(super) struct Line {
    /// A ring of whole chunks, so that a write never wraps.
    samples: Vec<f32>,
    newest: usize,
    /// How many more frames must be written before the last sound is gone.
    sounding_frames: usize,
}

impl Line {
    pub fn new(max_delay_frames: usize) -> Self {
        let samples = vec![0.0; max_delay_frames.next_multiple_of(CHUNK) + CHUNK];
        Self { samples, newest: 0, sounding_frames: 0 }
    }

    pub fn push(&mut self, block: &Block) {
        self.newest = (self.newest + CHUNK) % self.samples.len();
        for (stored, &sample) in self.samples[self.newest..][..CHUNK].iter_mut().zip(block.iter()) {
            *stored = flush(sample);
        }
        self.sounding_frames = if sounds(block) {
            self.samples.len()
        } else {
            self.sounding_frames.saturating_sub(CHUNK)
        };
    }

    /// The chunk that starts `delay_frames` before the newest one does.
    pub fn read(&self, delay_frames: usize) -> Block {
        let length = self.samples.len();
        debug_assert!(delay_frames + CHUNK <= length);
        let start = (self.newest + length - delay_frames) % length;
        let mut block = Block::SILENT;
        let (before_wrap, after_wrap) = block.split_at_mut(CHUNK.min(length - start));
        before_wrap.copy_from_slice(&self.samples[start..][..before_wrap.len()]);
        after_wrap.copy_from_slice(&self.samples[..after_wrap.len()]);
        block
    }

    pub fn is_silent(&self) -> bool {
        self.sounding_frames == 0
    }
}

/// A delay at which lines are read. It changes by cross-fading, because sliding would bend the
/// pitch and interpolating would dull every pass round a loop.
#[derive(Clone, Copy, Default)]
pub(super) struct Head {
    former: usize,
    current: usize,
    /// Waits for the fade that is under way, since cutting that short would click.
    wanted: usize,
    pace: Pace,
    fade: Smooth,
    share: Glide,
}

impl Head {
    pub fn aim(&mut self, delay_frames: usize, pace: Pace) {
        (self.wanted, self.pace) = (delay_frames, pace);
        if pace == Pace::AT_ONCE {
            self.current = delay_frames;
            self.fade.aim(1.0, pace);
        }
    }

    /// Moves on by a chunk, which any number of lines can then be read for.
    pub fn advance(&mut self) {
        if self.fade.has_arrived() {
            self.former = std::mem::replace(&mut self.current, self.wanted);
            if self.former != self.current {
                self.fade.aim(0.0, Pace::AT_ONCE);
                self.fade.aim(1.0, self.pace);
            }
        }
        self.share = self.fade.advance();
    }

    pub fn read(&self, line: &Line) -> Block {
        let mut block = line.read(self.former);
        if self.former != self.current {
            blend(&mut block, &line.read(self.current), &ramp(self.share));
        }
        block
    }
}
