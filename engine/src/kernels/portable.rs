//! Four lanes on whatever every processor of the target has: SSE2, NEON, or plain numbers.

use wide::bytemuck::cast;
use wide::{f32x4, u32x4};

use super::lanes::Lanes;
use super::*;

macro_rules! portable {
    ($module:ident::$name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?) => {
        $module::$name::<4, f32x4>
    };
}

pub(super) static KERNELS: Kernels = compile_kernels!(portable);

impl Lanes<4> for f32x4 {
    type Phases = u32x4;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        cast([value; 4])
    }

    #[inline(always)]
    fn from_array(values: [f32; 4]) -> Self {
        cast(values)
    }

    #[inline(always)]
    fn to_array(self) -> [f32; 4] {
        cast(self)
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        f32x4::mul_add(self, factor, term)
    }

    #[inline(always)]
    fn mul_sub(self, factor: Self, term: Self) -> Self {
        f32x4::mul_sub(self, factor, term)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.fast_min(other)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.fast_max(other)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32x4::sqrt(self)
    }

    #[inline(always)]
    fn bits_below(self, limit: Self) -> u16 {
        self.simd_lt(limit).to_bitmask() as u16
    }

    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        let below = self.simd_lt(limit);
        (below & then) | (!below & otherwise)
    }

    #[inline(always)]
    fn from_quads([a, b, c, d]: [&[f32; 4]; 4]) -> [Self; 4] {
        Self::transpose(cast([*a, *b, *c, *d]))
    }

    #[inline(always)]
    fn to_quads(vectors: [Self; 4]) -> [[f32; 4]; 4] {
        cast(Self::transpose(vectors))
    }

    #[inline(always)]
    fn phases(values: [u32; 4]) -> u32x4 {
        u32x4::from_array(values)
    }

    #[inline(always)]
    fn advance(phases: u32x4, by: u32) -> u32x4 {
        phases + u32x4::splat(by)
    }

    #[inline(always)]
    fn fractions(phases: u32x4) -> Self {
        // The top 23 bits become the mantissa of a number from 1 up to 2.
        cast::<u32x4, Self>((phases >> 9_u32) | u32x4::splat(1_f32.to_bits())) - Self::ONE
    }
}
