//! Eight lanes on x86 processors with AVX2 and FMA.
//!
//! The intrinsics are sound wherever the processor has them. [`Vector`] and [`KERNELS`] are private,
//! so the only way to reach one is through [`detect`].
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::lanes::Lanes;
use super::x86::{detected, operators};
use super::*;

/// These kernels, if the processor can run them.
pub(super) fn detect() -> Option<&'static Kernels> {
    (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(&KERNELS)
}

macro_rules! with_avx2 {
    ($module:ident::$name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?) => {{
        #[target_feature(enable = "avx2,fma")]
        fn $name($($argument: $type),*) $(-> $result)? {
            $module::$name::<8, Vector>($($argument),*)
        }
        |$($argument),*| detected!($name($($argument),*))
    }};
}

static KERNELS: Kernels = compile_kernels!(with_avx2);

#[derive(Clone, Copy)]
struct Vector(__m256);

operators!(
    Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps
);

/// Transposes the four lower halves, and the four upper ones. Staying within halves is what makes
/// this three times as fast as a hardware gather.
#[inline(always)]
fn transpose_halves([a, b, c, d]: [Vector; 4]) -> [Vector; 4] {
    detected!({
        let (ab_low, ab_high) = (_mm256_unpacklo_ps(a.0, b.0), _mm256_unpackhi_ps(a.0, b.0));
        let (cd_low, cd_high) = (_mm256_unpacklo_ps(c.0, d.0), _mm256_unpackhi_ps(c.0, d.0));
        [
            Vector(_mm256_shuffle_ps::<0x44>(ab_low, cd_low)),
            Vector(_mm256_shuffle_ps::<0xee>(ab_low, cd_low)),
            Vector(_mm256_shuffle_ps::<0x44>(ab_high, cd_high)),
            Vector(_mm256_shuffle_ps::<0xee>(ab_high, cd_high)),
        ]
    })
}

impl Lanes<8> for Vector {
    type Phases = __m256i;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(detected!(_mm256_set1_ps(value)))
    }

    #[inline(always)]
    fn from_array(values: [f32; 8]) -> Self {
        // SAFETY: both are eight floats.
        Self(unsafe { transmute::<[f32; 8], __m256>(values) })
    }

    #[inline(always)]
    fn to_array(self) -> [f32; 8] {
        // SAFETY: both are eight floats.
        unsafe { transmute::<__m256, [f32; 8]>(self.0) }
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(detected!(_mm256_fmadd_ps(self.0, factor.0, term.0)))
    }

    #[inline(always)]
    fn mul_sub(self, factor: Self, term: Self) -> Self {
        Self(detected!(_mm256_fmsub_ps(self.0, factor.0, term.0)))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(detected!(_mm256_min_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(detected!(_mm256_max_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(detected!(_mm256_sqrt_ps(self.0)))
    }

    #[inline(always)]
    fn bits_below(self, limit: Self) -> u16 {
        detected!(_mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, limit.0))) as u16
    }

    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        let below = detected!(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, limit.0));
        Self(detected!(_mm256_blendv_ps(otherwise.0, then.0, below)))
    }

    #[inline(always)]
    fn from_quads(quads: [&[f32; 4]; 8]) -> [Self; 4] {
        let mut pairs = [Self::splat(0.0); 4];
        for lane in 0..4 {
            let (low, high) = (quads[lane].as_ptr(), quads[lane + 4].as_ptr());
            // SAFETY: each pointer is to four floats, and the load needs no alignment.
            pairs[lane] = Self(unsafe { _mm256_loadu2_m128(high, low) });
        }
        transpose_halves(pairs)
    }

    #[inline(always)]
    fn to_quads(vectors: [Self; 4]) -> [[f32; 4]; 8] {
        let pairs = transpose_halves(vectors);
        let mut quads = [[0.0; 4]; 8];
        for lane in 0..4 {
            let (mut low, mut high) = ([0.0; 4], [0.0; 4]);
            // SAFETY: each pointer is to four floats, and the store needs no alignment.
            unsafe { _mm256_storeu2_m128(high.as_mut_ptr(), low.as_mut_ptr(), pairs[lane].0) };
            (quads[lane], quads[lane + 4]) = (low, high);
        }
        quads
    }

    #[inline(always)]
    fn phases(values: [u32; 8]) -> __m256i {
        // SAFETY: both are 256 bits, any pattern of which is valid.
        unsafe { transmute::<[u32; 8], __m256i>(values) }
    }

    #[inline(always)]
    fn advance(phases: __m256i, by: u32) -> __m256i {
        detected!(_mm256_add_epi32(phases, _mm256_set1_epi32(by.cast_signed())))
    }

    #[inline(always)]
    fn fractions(phases: __m256i) -> Self {
        // The top 23 bits become the mantissa of a number from 1 up to 2.
        let one = Self::splat(1.0);
        Self(detected!(_mm256_or_ps(_mm256_castsi256_ps(_mm256_srli_epi32::<9>(phases)), one.0)))
            - one
    }
}
