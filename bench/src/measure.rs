//! Timing that other work on the machine disturbs as little as it can, and memory.

use std::alloc::System;

use rustix::time::{ClockId, clock_gettime};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// For each contender, the least thread CPU time that a round took, in nanoseconds.
///
/// They take turns, so that a noisy spell falls on all of them. Each turn begins with an untimed
/// round, which brings back into the caches what the others pushed out.
pub fn fastest_rounds<T>(contenders: &mut [T], rounds: usize, round: impl Fn(&mut T)) -> Vec<f64> {
    let mut fastest = vec![f64::INFINITY; contenders.len()];
    for _ in 0..rounds {
        for (contender, fastest) in contenders.iter_mut().zip(&mut fastest) {
            round(contender);
            let start = thread_time_ns();
            round(contender);
            *fastest = fastest.min((thread_time_ns() - start) as f64);
        }
    }
    fastest
}

/// The bytes that are allocated now.
pub fn heap_bytes() -> usize {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

pub fn thread_time_ns() -> i64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}
