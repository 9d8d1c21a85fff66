//! Asks for memory ahead of its use.
//!
//! Each voice reads a few cache lines a chunk, from a place of its own. With hundreds of voices the
//! processor cannot see the pattern, and waiting for memory would cost more than mixing.
#![allow(unsafe_code)]

const CACHE_LINE: usize = 64;

/// A hint that `lines` cache lines from an address will be read soon. Any address is harmless.
#[inline(always)]
pub(crate) fn prefetch(address: usize, lines: usize) {
    for line in 0..lines {
        fetch(std::ptr::without_provenance(address.wrapping_add(line * CACHE_LINE)));
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn fetch(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor faults.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}

#[cfg(not(target_arch = "x86_64"))]
fn fetch(_: *const i8) {}
