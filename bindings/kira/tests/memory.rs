//! Counts every allocation in the program, and so has only one test.

mod rig;

use std::alloc::System;

use cuecast::*;
use rig::{FRAMES, Rig};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, Stats, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn rendering_leaves_the_heap_alone_and_clips_that_cannot_play_again_are_let_go() {
    let (mut rig, mut held) = (Rig::new(&Bank::new()), Vec::new());
    rig.samples.reserve(2 * FRAMES * 30 * 6);
    for _ in 0..6 {
        let mut bank = Bank::new();
        let sound = Sound::samples(48_000, 1, &vec![0.1; 48_000 * 10]);
        let call = bank.add("it", CueSpec::spatial(sound)).unwrap().on(rig::THING).fade_s(0.1);
        rig.audio = rig::solo(&bank, Output::Commands);
        rig.mixer.clear();
        for tick in 0..30 {
            rig.update(|audio| match tick {
                0 => _ = audio.play(&call),
                5 => _ = audio.set_volume_db(None, -3.0),
                10 => _ = audio.stop(&call),
                _ => {}
            });
            let region = Region::new(HEAP);
            rig.render(FRAMES);
            assert_eq!(region.change(), Stats::default());
            assert!(tick != 8 || rig.samples.last() > Some(&0.001));
            rig.now += std::time::Duration::from_millis(10);
        }
        held.push(HEAP.stats().bytes_allocated - HEAP.stats().bytes_deallocated);
    }
    assert!(held[5] < held[1] + 100_000, "bytes held after each bank: {held:?}");
}
