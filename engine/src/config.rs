//! The sizes that an engine is built with.

use crate::kernels::Kernels;

/// The output format and the fixed capacities. A value outside its range is clamped to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Config {
    /// Output frames a second, from 1,000 to 768,000. For a device that will not take it, the
    /// mix is converted.
    pub sample_rate_hz: u32,
    /// Output channels, 1 or more, in WAV order. Those past the eighth are silent. For a device
    /// that will not take them, they are folded down or padded.
    pub channels: usize,
    /// How many voices can play at once, from 1 to 16,384. With every one busy, the least important
    /// fades out, or goes virtual if it lasts, and [`Counters::stolen`](crate::Counters::stolen) goes up.
    pub max_voices: usize,
    /// How many buses there are, counting the master, from 1 to 1,024.
    pub buses: usize,
    /// The widest vectors to use, if the processor has them. Narrowing it is for comparisons.
    pub instructions: Instructions,
}

/// An instruction set that the mixer's kernels are compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Instructions {
    /// Four lanes on any processor: SSE2, NEON, or plain numbers.
    Portable,
    /// Eight lanes.
    Avx2,
    /// Sixteen lanes, from Ice Lake and Zen 4 on.
    Avx512,
}

impl Instructions {
    /// Every one, from the narrowest.
    pub const ALL: [Self; 3] = [Self::Portable, Self::Avx2, Self::Avx512];

    /// Whether this processor has it.
    pub fn is_available(self) -> bool {
        Kernels::with(self).is_some()
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            sample_rate_hz: 48_000,
            channels: 2,
            max_voices: 256,
            buses: 64,
            instructions: Instructions::Avx512,
        }
    }
}

impl Config {
    pub(crate) fn clamped(self) -> Self {
        Self {
            sample_rate_hz: self.sample_rate_hz.clamp(1000, 768_000),
            channels: self.channels.clamp(1, usize::from(u16::MAX)),
            max_voices: self.max_voices.clamp(1, 16_384),
            buses: self.buses.clamp(1, 1024),
            ..self
        }
    }

    /// Room for the playing voices, and for those that wait for their time or are being stolen.
    pub(crate) fn slots(&self) -> usize {
        2 * self.max_voices + 256
    }

    /// Room for several game frames that each move every voice.
    pub(crate) fn queue_capacity(&self) -> usize {
        4 * self.max_voices + 1024
    }
}
