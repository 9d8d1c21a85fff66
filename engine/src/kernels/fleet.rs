//! The tables from which kernels play voices by slot, with no list of work to be made first.

use std::sync::Arc;

use super::{Gains, PHASE_BITS, PHASE_ONE, Tap};
use crate::CHUNK;

/// A mono clip that is being played at a steady pitch.
#[derive(Clone, Default)]
#[repr(align(32))]
pub(crate) struct Playhead {
    pub samples: Arc<[f32]>,
    /// The phase that it would have had on output frame 0, wrapped.
    pub origin: u64,
    pub step: u64,
}

impl Playhead {
    #[inline(always)]
    pub fn phase(&self, frame: u64) -> u64 {
        self.origin.wrapping_add(self.step.wrapping_mul(frame))
    }
}

/// Every slot's playhead and gains, for the chunk that begins on `frame`.
#[derive(Clone, Copy)]
pub(crate) struct Fleet<'a> {
    playheads: &'a [Playhead],
    gains: &'a [Gains],
    frame: u64,
}

impl<'a> Fleet<'a> {
    #[inline]
    pub fn new(playheads: &'a [Playhead], gains: &'a [Gains], frame: u64) -> Self {
        Self { playheads, gains, frame }
    }

    /// A copy whose tables the compiler knows to be as long as each other.
    #[inline(always)]
    pub(super) fn levelled(&self) -> Self {
        Self { gains: &self.gains[..self.playheads.len()], ..*self }
    }

    #[inline(always)]
    pub fn gains(&self, slot: u32) -> &'a Gains {
        &self.gains[slot as usize]
    }

    /// A slot's source, phase and step, as the resampler takes them.
    #[inline(always)]
    pub(super) fn stretch(&self, slot: u32) -> (&'a [f32], u64, u64) {
        let playhead = &self.playheads[slot as usize];
        (&playhead.samples, playhead.phase(self.frame) - PHASE_ONE, playhead.step)
    }

    /// The chunk of a slot whose samples need no resampling.
    #[inline(always)]
    pub(super) fn tap(&self, slot: u32) -> Tap<'a> {
        let (samples, first) = self.position(slot);
        let samples = samples[first..first + CHUNK].try_into().expect("it is a chunk long");
        Tap { samples, gains: *self.gains(slot) }
    }

    /// Where a slot's next sample is, for prefetching.
    #[inline(always)]
    pub(super) fn address(&self, slot: u32) -> usize {
        let (samples, first) = self.position(slot);
        samples.as_ptr().addr() + first * size_of::<f32>()
    }

    #[inline(always)]
    fn position(&self, slot: u32) -> (&'a [f32], usize) {
        let playhead = &self.playheads[slot as usize];
        (&playhead.samples, (playhead.phase(self.frame) >> PHASE_BITS) as usize)
    }
}
