//! From a distance gain and speaker gains to a voice's gains, with voices in the lanes.

use super::lanes::Lanes;
use super::mix::STRIDE_SHARE;
use super::{Gains, PLACE_LANES, Places};

/// -120 dB. A quieter voice is not mixed, and only keeps its place.
pub(crate) const INAUDIBLE: f32 = 1e-6;

/// The levels of the voices of one [`Places`].
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(crate) struct Levels {
    /// Each voice's own gain.
    volume: [f32; PLACE_LANES],
    /// That times its gain for distance, a chunk ago and now.
    level: [[f32; PLACE_LANES]; 2],
    /// For how many more chunks each can go on.
    chunks: [f32; PLACE_LANES],
}

impl Levels {
    pub fn set(&mut self, lane: usize, volume: f32, level: f32, chunks: u32) {
        // Past this a float could not count down.
        self.chunks[lane] = chunks.min(1 << f32::MANTISSA_DIGITS) as f32;
        (self.volume[lane], self.level[1][lane]) = (volume, level);
    }

    /// A voice's level at the start of this chunk.
    pub fn before(&self, lane: usize) -> f32 {
        self.level[0][lane]
    }
}

/// Advances sixteen voices by one chunk, into the first pair of speakers. Returns a bit for each
/// that is silent or out of chunks.
#[inline(always)]
pub(super) fn level<const W: usize, V: Lanes<W>>(
    places: &Places,
    levels: &mut Levels,
    out: &mut [Gains; PLACE_LANES],
) -> u16 {
    let mut stopped = 0;
    for vector in 0..PLACE_LANES / W {
        let at = vector * W;
        let before = V::load(&levels.level[1], at);
        let now = V::load(&levels.volume, at) * V::load(&places.reach, at);
        let now = now.abs().if_below(V::splat(INAUDIBLE), V::splat(0.0), now);
        before.store(&mut levels.level[0], at);
        now.store(&mut levels.level[1], at);
        let chunks = V::load(&levels.chunks, at);
        (chunks - V::splat(1.0)).store(&mut levels.chunks, at);
        stopped |= chunks.min(before.abs().max(now.abs())).bits_below(V::splat(INAUDIBLE)) << at;
        let mut gains = [now; 4];
        for channel in 0..2 {
            let [pan_before, pan_now] = &places.pan[channel];
            gains[channel] = before * V::load(pan_before, at);
            gains[2 + channel] =
                (now * V::load(pan_now, at) - gains[channel]) * V::splat(STRIDE_SHARE);
        }
        for (lane, gains) in V::to_quads(gains).into_iter().enumerate() {
            out[at + lane] = Gains(gains);
        }
    }
    stopped
}
