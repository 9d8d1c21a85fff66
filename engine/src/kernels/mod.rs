//! The loops that take the time, each written once over [`lanes::Lanes`] and compiled for every
//! instruction set.
//!
//! Resampling, mixing and convolution put time in the lanes. Filters, whose every sample depends on
//! the last, and the geometry put voices in the lanes.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod convolve;
mod encode;
mod filter;
mod fleet;
mod lanes;
mod level;
mod locate;
mod mix;
mod portable;
mod prefetch;
mod resample;
mod strip;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::{Deref, DerefMut};

pub(crate) use convolve::TAP_MULTIPLE;
pub(crate) use encode::HARMONICS;
pub(crate) use filter::{BandLanes, FILTER_LANES, LowpassLanes, Rows};
pub(crate) use fleet::{Fleet, Playhead};
pub(crate) use level::{INAUDIBLE, Levels};
pub(crate) use locate::{Hearing, PLACE_LANES, Places, ROLLOFFS, STEREO_WIDTH};
pub(crate) use mix::{Gains, Tap};
pub(crate) use prefetch::prefetch;
pub(crate) use resample::{PHASE_BITS, PHASE_ONE};
pub(crate) use strip::{LaneSums, Strip};

use crate::{CHUNK, Instructions};

/// One channel of one chunk, aligned so that no vector straddles two cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Block(pub [f32; CHUNK]);

impl Block {
    pub const SILENT: Self = Self([0.0; CHUNK]);
}

impl Deref for Block {
    type Target = [f32; CHUNK];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Block {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// A gain at a chunk's first frame and at the next chunk's, with a straight line between.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Glide {
    pub from: f32,
    pub to: f32,
}

impl Glide {
    pub const SILENT: Self = Self::steady(0.0);
    pub const UNITY: Self = Self::steady(1.0);
    pub const RISE: Self = Self { from: 0.0, to: 1.0 };
    pub const FALL: Self = Self { from: 1.0, to: 0.0 };

    pub const fn steady(gain: f32) -> Self {
        Self { from: gain, to: gain }
    }

    /// What is left of a signal when this share is taken.
    pub fn complement(self) -> Self {
        Self { from: 1.0 - self.from, to: 1.0 - self.to }
    }

    pub fn is_silent(self) -> bool {
        self == Self::SILENT
    }
}

impl std::ops::Mul for Glide {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self { from: self.from * other.from, to: self.to * other.to }
    }
}

/// How far through its chunk each frame is.
const PROGRESS: Block = {
    let mut progress = Block::SILENT;
    let mut frame = 0;
    while frame < CHUNK {
        progress.0[frame] = frame as f32 / CHUNK as f32;
        frame += 1;
    }
    progress
};

/// Declares [`Kernels`], and a macro with which an instruction set's module fills one in.
macro_rules! declare_kernels {
    ($($module:ident::$name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        /// The kernels for one instruction set.
        pub(crate) struct Kernels {
            $(pub $name: fn($($type),*) $(-> $result)?,)*
        }

        macro_rules! compile_kernels {
            ($wrap:ident) => {
                Kernels { $($name: $wrap!($module::$name($($argument: $type),*) $(-> $result)?),)* }
            };
        }
        use compile_kernels;
    };
}

declare_kernels! {
    resample::resample(source: &[f32], phase: u64, step: u64, out: &mut [f32]);
    filter::lowpass(rows: &mut Rows, lanes: &mut LowpassLanes);
    filter::bands(rows: &mut Rows, lanes: &mut BandLanes);
    strip::resample_rows(fleet: &Fleet<'_>, slots: &[u32], rows: &mut Rows);
    strip::lowpass_and_pan(rows: &Rows, fleet: &Fleet<'_>, slots: &[u32], strips: &mut [Strip], sums: &mut LaneSums);
    strip::drain(sums: &mut LaneSums, out: &mut [Block; 2]);
    mix::mix_pair(taps: &[Tap<'_>], out: &mut [Block; 2]);
    mix::mix_fleet(fleet: &Fleet<'_>, slots: &[u32], out: &mut [Block; 2]);
    mix::scale(samples: &Block, gain: Glide, out: &mut [f32; CHUNK]);
    mix::peak(blocks: &[Block]) -> f32;
    convolve::convolve(signal: &[f32], taps: &[f32], gain: Glide, out: &mut Block);
    convolve::blend(filters: [&[f32]; 4], weights: [f32; 4], out: &mut [f32]);
    encode::encode(signals: &[Block], gains: &[[f32; HARMONICS]], field: &mut [Block; HARMONICS]);
    level::level(places: &Places, levels: &mut Levels, gains: &mut [Gains; PLACE_LANES]) -> u16;
    locate::aim(places: &mut Places, listener: &[f64; 3]);
    locate::locate(places: &mut Places, hearing: &Hearing<'_>);
}

impl Kernels {
    /// Those for an instruction set, if this processor has it.
    pub fn with(instructions: Instructions) -> Option<&'static Self> {
        match instructions {
            Instructions::Portable => Some(&portable::KERNELS),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => avx2::detect(),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => avx512::detect(),
            #[cfg(not(target_arch = "x86_64"))]
            _ => None,
        }
    }

    /// The fastest that this processor runs, up to an instruction set.
    pub fn select(widest: Instructions) -> &'static Self {
        let allowed = Instructions::ALL.into_iter().filter(|&set| set <= widest);
        allowed.rev().find_map(Self::with).unwrap_or(&portable::KERNELS)
    }
}
