//! Sixteen lanes on x86 processors with AVX-512.
//!
//! The intrinsics are sound wherever the processor has them. [`Vector`] and [`KERNELS`] are private,
//! so the only way to reach one is through [`detect`].
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::lanes::Lanes;
use super::resample::cubics;
use super::x86::{detected, operators};
use super::*;

/// These kernels, if the processor can run them.
///
/// VBMI2 is not used. It marks Ice Lake, Zen 4 and later, which keep their clock speed up while
/// they run wide vectors. On earlier processors the game's other threads would pay for them.
pub(super) fn detect() -> Option<&'static Kernels> {
    let has_all = is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vbmi2");
    has_all.then_some(&KERNELS)
}

macro_rules! with_avx512 {
    ($module:ident::$name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?) => {{
        #[target_feature(enable = "avx512f,avx512vl,avx512dq")]
        fn $name($($argument: $type),*) $(-> $result)? {
            $module::$name::<16, Vector>($($argument),*)
        }
        |$($argument),*| detected!($name($($argument),*))
    }};
}

static KERNELS: Kernels = compile_kernels!(with_avx512);

/// The source frames that one permutation chooses between.
const WINDOW: usize = 32;
/// The largest step at which the four frames of each of 16 outputs lie in one window.
const MAX_WINDOW_STEP: u64 = (WINDOW as u64 - 4) * PHASE_ONE / 15;
/// How many vectors are resampled side by side. One alone would spend most of its time waiting.
const TOGETHER: usize = 4;
/// The bits of a float's mantissa.
const MANTISSA: u32 = 23;

#[derive(Clone, Copy)]
struct Vector(__m512);

operators!(
    Add add _mm512_add_ps, Sub sub _mm512_sub_ps, Mul mul _mm512_mul_ps, Div div _mm512_div_ps
);

/// Transposes within each quarter.
#[inline(always)]
fn transpose_quarters([a, b, c, d]: [Vector; 4]) -> [Vector; 4] {
    detected!({
        let (ab_low, ab_high) = (_mm512_unpacklo_ps(a.0, b.0), _mm512_unpackhi_ps(a.0, b.0));
        let (cd_low, cd_high) = (_mm512_unpacklo_ps(c.0, d.0), _mm512_unpackhi_ps(c.0, d.0));
        [
            Vector(_mm512_shuffle_ps::<0x44>(ab_low, cd_low)),
            Vector(_mm512_shuffle_ps::<0xee>(ab_low, cd_low)),
            Vector(_mm512_shuffle_ps::<0x44>(ab_high, cd_high)),
            Vector(_mm512_shuffle_ps::<0xee>(ab_high, cd_high)),
        ]
    })
}

/// The same vector, which the compiler cannot take apart into narrower and slower instructions.
#[inline]
#[target_feature(enable = "avx512f")]
fn opaque(mut vector: Vector) -> Vector {
    // SAFETY: it holds no instruction.
    unsafe {
        std::arch::asm!("/* {0} */", inout(zmm_reg) vector.0, options(pure, nomem, nostack, preserves_flags))
    };
    vector
}

#[inline(always)]
fn from_quad(quad: &[f32; 4]) -> __m128 {
    // SAFETY: both are four floats.
    unsafe { transmute::<[f32; 4], __m128>(*quad) }
}

/// The number from 0 up to 1 whose bits after the point are the low bits of each lane.
#[inline(always)]
fn fraction(bits: __m512i) -> Vector {
    let one = Vector::splat(1.0);
    Vector(detected!({
        let mantissa = _mm512_and_si512(bits, _mm512_set1_epi32((1 << MANTISSA) - 1));
        _mm512_castsi512_ps(_mm512_or_si512(mantissa, _mm512_castps_si512(one.0)))
    })) - one
}

impl Lanes<16> for Vector {
    type Phases = __m512i;

    const REGISTERS: usize = 32;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(detected!(_mm512_set1_ps(value)))
    }

    #[inline(always)]
    fn from_array(values: [f32; 16]) -> Self {
        // SAFETY: both are sixteen floats.
        Self(unsafe { transmute::<[f32; 16], __m512>(values) })
    }

    #[inline(always)]
    fn to_array(self) -> [f32; 16] {
        // SAFETY: both are sixteen floats.
        unsafe { transmute::<__m512, [f32; 16]>(self.0) }
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(detected!(_mm512_fmadd_ps(self.0, factor.0, term.0)))
    }

    #[inline(always)]
    fn mul_sub(self, factor: Self, term: Self) -> Self {
        Self(detected!(_mm512_fmsub_ps(self.0, factor.0, term.0)))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(detected!(_mm512_min_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(detected!(_mm512_max_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(detected!(_mm512_abs_ps(self.0)))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(detected!(_mm512_sqrt_ps(self.0)))
    }

    #[inline(always)]
    fn bits_below(self, limit: Self) -> u16 {
        detected!(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, limit.0))
    }

    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        let below = detected!(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, limit.0));
        Self(detected!(_mm512_mask_blend_ps(below, otherwise.0, then.0)))
    }

    #[inline(always)]
    fn from_quads(quads: [&[f32; 4]; 16]) -> [Self; 4] {
        let mut fours = [Self::splat(0.0); 4];
        for lane in 0..4 {
            fours[lane] = Self(detected!({
                let four = _mm512_castps128_ps512(from_quad(quads[lane]));
                let four = _mm512_insertf32x4::<1>(four, from_quad(quads[lane + 4]));
                let four = _mm512_insertf32x4::<2>(four, from_quad(quads[lane + 8]));
                _mm512_insertf32x4::<3>(four, from_quad(quads[lane + 12]))
            }));
        }
        transpose_quarters(fours)
    }

    #[inline(always)]
    fn to_quads(vectors: [Self; 4]) -> [[f32; 4]; 16] {
        let fours = transpose_quarters(vectors);
        let mut quads = [[0.0; 4]; 16];
        for lane in 0..4 {
            let four = detected!(opaque(fours[lane])).to_array();
            for quarter in 0..4 {
                quads[lane + 4 * quarter] = four.as_chunks().0[quarter];
            }
        }
        quads
    }

    #[inline(always)]
    fn phases(values: [u32; 16]) -> __m512i {
        // SAFETY: both are 512 bits, any pattern of which is valid.
        unsafe { transmute::<[u32; 16], __m512i>(values) }
    }

    #[inline(always)]
    fn advance(phases: __m512i, by: u32) -> __m512i {
        detected!(_mm512_add_epi32(phases, _mm512_set1_epi32(by.cast_signed())))
    }

    #[inline(always)]
    fn fractions(phases: __m512i) -> Self {
        fraction(detected!(_mm512_srli_epi32::<{ PHASE_BITS - MANTISSA }>(phases)))
    }

    /// Loads one window for each vector, and permutes it into the four frames of every output.
    #[inline(always)]
    fn resample_from_windows(
        source: &[f32],
        phase: u64,
        step: u64,
        out: &mut [[f32; 16]],
    ) -> usize {
        if step > MAX_WINDOW_STEP {
            return 0;
        }
        // A position within a window keeps as many bits after the point as a float has.
        const SPARE: u32 = PHASE_BITS - MANTISSA;
        let offsets = detected!({
            let lanes = Self::phases([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
            let step = opaque(Self(_mm512_castsi512_ps(_mm512_set1_epi32((step >> 5) as i32))));
            _mm512_srli_epi32::<{ SPARE - 5 }>(_mm512_mullo_epi32(
                lanes,
                _mm512_castps_si512(step.0),
            ))
        });
        let (groups, _) = out.as_chunks_mut::<TOGETHER>();
        for (done, group) in groups.iter_mut().enumerate() {
            let first = phase + (done * TOGETHER) as u64 * 16 * step;
            let (mut frames, mut fractions) =
                ([[Self::splat(0.0); 4]; TOGETHER], [Self::splat(0.0); TOGETHER]);
            let last = (first + (TOGETHER as u64 - 1) * 16 * step) >> PHASE_BITS;
            if last as usize + WINDOW > source.len() {
                return done * TOGETHER;
            }
            for vector in 0..TOGETHER {
                let phase = first + vector as u64 * 16 * step;
                // SAFETY: no vector's window begins after the last one's, which ends within `source`.
                let [low, high] = unsafe {
                    source
                        .as_ptr()
                        .add((phase >> PHASE_BITS) as usize)
                        .cast::<[__m512; 2]>()
                        .read_unaligned()
                };
                let positions = Self::advance(offsets, phase as u32 >> SPARE);
                let index = detected!(_mm512_srli_epi32::<MANTISSA>(positions));
                for (later, frame) in (0..).zip(&mut frames[vector]) {
                    *frame = Self(detected!(_mm512_permutex2var_ps(
                        low,
                        Self::advance(index, later),
                        high
                    )));
                }
                fractions[vector] = fraction(positions);
            }
            for (vector, curve) in group.iter_mut().zip(cubics(frames, fractions)) {
                *vector = curve.to_array();
            }
        }
        groups.len() * TOGETHER
    }
}
