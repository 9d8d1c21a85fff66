//! Cubic (Catmull-Rom) resampling, with time in the lanes.
#![allow(unsafe_code)]

use super::lanes::Lanes;

/// A phase counts source frames in fixed point, so it never drifts.
pub(crate) const PHASE_BITS: u32 = 32;
/// The phase of one frame.
pub(crate) const PHASE_ONE: u64 = 1 << PHASE_BITS;

/// Fills `out` from `source`, where phase 0 is `source[1]`.
///
/// # Panics
/// If `source` lacks the frame before any phase, or the two after it.
#[inline(always)]
pub(super) fn resample<const W: usize, V: Lanes<W>>(
    source: &[f32],
    mut phase: u64,
    step: u64,
    out: &mut [f32],
) {
    let done = W * V::resample_from_windows(source, phase, step, out.as_chunks_mut().0);
    let out = &mut out[done..];
    phase += done as u64 * step;
    let Some(steps) = out.len().checked_sub(1) else { return };
    let last = u128::from(phase) + u128::from(step) * steps as u128;
    assert!(last <= u128::from(u64::MAX) && (last >> PHASE_BITS) + 4 <= source.len() as u128);

    let mut fractions = [0; W];
    for (lane, fraction) in fractions.iter_mut().enumerate() {
        *fraction = (phase as u32).wrapping_add((step as u32).wrapping_mul(lane as u32));
    }
    let mut fractions = V::phases(fractions);
    let (vectors, rest) = out.as_chunks_mut::<W>();
    for vector in vectors {
        let mut quads = [&[0.0; 4]; W];
        for quad in &mut quads {
            // SAFETY: no output's phase is past `last`, whose four frames are within `source`.
            // A check on each load would double the kernel's cost.
            *quad = unsafe { &*source.as_ptr().add((phase >> PHASE_BITS) as usize).cast() };
            phase = phase.wrapping_add(step);
        }
        *vector = cubic(V::from_quads(quads), V::fractions(fractions)).to_array();
        fractions = V::advance(fractions, (step as u32).wrapping_mul(W as u32));
    }
    if !rest.is_empty() {
        let mut quads = [[0.0; 4]; W];
        let mut borrowed = [&[0.0; 4]; W];
        for (quad, borrowed) in quads.iter_mut().zip(&mut borrowed).take(rest.len()) {
            quad.copy_from_slice(&source[(phase >> PHASE_BITS) as usize..][..4]);
            *borrowed = quad;
            phase = phase.wrapping_add(step);
        }
        let vector = cubic(V::from_quads(borrowed), V::fractions(fractions)).to_array();
        rest.copy_from_slice(&vector[..rest.len()]);
    }
}

#[inline(always)]
fn cubic<const W: usize, V: Lanes<W>>(frames: [V; 4], fractions: V) -> V {
    cubics([frames], [fractions])[0]
}

/// Each curve from `b` to `c`, as their straight line plus a bend that is zero at both. The curves
/// take each step together, so that the processor always has one to work on.
#[inline(always)]
pub(super) fn cubics<const W: usize, V: Lanes<W>, const N: usize>(
    frames: [[V; 4]; N],
    t: [V; N],
) -> [V; N] {
    let (mut rise, mut bend_at_b, mut curve) = (t, t, t);
    for (n, [a, b, c, d]) in frames.into_iter().enumerate() {
        (rise[n], bend_at_b[n], curve[n]) = (c - b, a - b, d - a);
    }
    for n in 0..N {
        (bend_at_b[n], curve[n]) =
            (bend_at_b[n] + rise[n], rise[n].mul_add(V::splat(-3.0), curve[n]));
    }
    for n in 0..N {
        curve[n] = t[n].mul_add(curve[n], bend_at_b[n]);
    }
    for n in 0..N {
        curve[n] = t[n].mul_add(V::splat(0.5), V::splat(-0.5)).mul_add(curve[n], rise[n]);
    }
    for n in 0..N {
        curve[n] = t[n].mul_add(curve[n], frames[n][1]);
    }
    curve
}
