//! What an instruction set must supply.
//!
//! Code that is generic over [`Lanes`] is `#[inline(always)]` and avoids closures. Anything left
//! out of line would be compiled without the instruction set, and call each intrinsic as a function.

use std::ops::{Add, Div, Mul, Sub};

/// A vector of `W` samples.
pub(super) trait Lanes<const W: usize>:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// `W` wrapping 32-bit fractions.
    type Phases: Copy;

    /// How many vectors the processor can hold.
    const REGISTERS: usize = 16;

    fn splat(value: f32) -> Self;
    fn from_array(values: [f32; W]) -> Self;
    fn to_array(self) -> [f32; W];
    /// `self * factor + term`, fused where that is faster.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    /// `self * factor - term`, likewise.
    fn mul_sub(self, factor: Self, term: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn sqrt(self) -> Self;
    /// `then` in the lanes where `self < limit`, and `otherwise` in the rest.
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self;
    /// A bit for each lane in which `self < limit`.
    fn bits_below(self, limit: Self) -> u16;
    /// Transposes four adjacent samples for each lane into four vectors.
    fn from_quads(quads: [&[f32; 4]; W]) -> [Self; 4];
    /// The reverse of [`Lanes::from_quads`].
    fn to_quads(vectors: [Self; 4]) -> [[f32; 4]; W];
    fn phases(values: [u32; W]) -> Self::Phases;
    fn advance(phases: Self::Phases, by: u32) -> Self::Phases;
    /// Each phase as a number from 0 up to 1.
    fn fractions(phases: Self::Phases) -> Self;

    /// Resamples the first vectors of `out`, if there is a faster way than loading a quad for each
    /// lane, and returns how many.
    #[inline(always)]
    fn resample_from_windows(_: &[f32], _phase: u64, _step: u64, _out: &mut [[f32; W]]) -> usize {
        0
    }

    #[inline(always)]
    fn load(samples: &[f32], at: usize) -> Self {
        let mut values = [0.0; W];
        values.copy_from_slice(&samples[at..at + W]);
        Self::from_array(values)
    }

    #[inline(always)]
    fn store(self, samples: &mut [f32], at: usize) {
        samples[at..at + W].copy_from_slice(&self.to_array());
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.max(Self::splat(0.0) - self)
    }
}
