//! Hides the edges of the silence that is left when a feed runs dry.
//!
//! Nothing warns of a gap, so there are no samples left to fade out. The last one is held and faded
//! instead, and those that follow the gap fade in.

use std::ops::Range;

use cuecast_shared::Clip;

use crate::CHUNK;
use crate::kernels::Block;
use crate::speakers::MAX_SPEAKERS;
use crate::time::DECLICK_S;

pub(super) struct Gap {
    /// For each row, the end of the latest chunk.
    last: [f32; MAX_SPEAKERS],
    /// For each row, what was played just before the latest gap.
    held: [f32; MAX_SPEAKERS],
    held_gain: f32,
    fresh_gain: f32,
}

impl Gap {
    pub fn new() -> Self {
        Self { last: [0.0; _], held: [0.0; _], held_gain: 0.0, fresh_gain: 1.0 }
    }

    /// Whether the sound from before the gap has yet to die away.
    pub fn rings(&self) -> bool {
        self.held_gain > 0.0
    }

    /// Whether samples can pass unchanged.
    pub fn has_healed(&self) -> bool {
        !self.rings() && self.fresh_gain == 1.0
    }

    /// Smooths a chunk, in which samples go missing at frame `opens_at`, if they do.
    pub fn smooth(&mut self, rows: &mut [Block], opens_at: Option<usize>, rate_hz: f64) {
        let step = 1.0 / (DECLICK_S * rate_hz as f32);
        self.blend(rows, 0..opens_at.unwrap_or(CHUNK), step);
        if let Some(frame) = opens_at {
            (self.held, self.held_gain) = (self.last.map(Clip::clean), 1.0);
            self.blend(rows, frame..CHUNK, step);
        }
    }

    /// Makes the next samples fade in.
    pub fn interrupt(&mut self) {
        self.fresh_gain = 0.0;
    }

    fn blend(&mut self, rows: &mut [Block], frames: Range<usize>, step: f32) {
        let Some(last) = frames.clone().last() else { return };
        let gains_after = |frames: usize| {
            let change = frames as f32 * step;
            ((self.held_gain - change).max(0.0), (self.fresh_gain + change).min(1.0))
        };
        if !self.has_healed() {
            for (row, held) in rows.iter_mut().zip(self.held) {
                for (before, sample) in row[frames.clone()].iter_mut().enumerate() {
                    let (held_gain, fresh_gain) = gains_after(before + 1);
                    *sample = held * held_gain + *sample * fresh_gain;
                }
            }
        }
        (self.held_gain, self.fresh_gain) = gains_after(frames.len());
        self.last = std::array::from_fn(|row| rows.get(row).map_or(0.0, |row| row[last]));
    }
}
