//! Graphs allocate nothing as they play. This has a binary of its own, for the global allocator.

use std::alloc::System;
use std::time::Duration;

use cuecast::{Bank, Emitter, EmitterId, Output, Setup, Sound};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Over ten seconds of four plays of a loop, once they have settled: the allocations that were made,
/// and the commands that were given.
fn cost(graph: &str) -> (usize, usize) {
    let text = format!("format = 1\ncue.it = {{ kind = 'spatial', loop = true, graph = {graph} }}");
    let bank = Bank::parse("bank", text, |_| Some(Sound::tone(500.0, 0.1))).unwrap();
    let mut audio = Setup::new(&bank).output(Output::Commands).solo();
    audio.set_listener([0, 0, 0]);
    for id in (0..4).map(EmitterId) {
        audio.spawn(id, Emitter::at([1, 0, 0]));
        audio.play(bank.spatial("it").unwrap().on(id));
    }
    let mut run = |frames: std::ops::Range<u64>| -> usize {
        let each = frames.map(|frame| {
            audio.update(Duration::from_millis(20 * frame));
            std::iter::from_fn(|| audio.poll_command()).count()
        });
        each.sum()
    };
    run(0..500);
    let region = Region::new(ALLOCATOR);
    let commands = run(500..1000);
    (region.change().allocations + region.change().reallocations, commands)
}

#[test]
fn a_busy_graph_allocates_no_more_than_one_endless_sound() {
    let turn = "{ layers = [['a', 'b', 'c'], { noise = 'pink', length = [0.02, 0.1], around = 3 }], glide = { pitch = 2, over = 0.1 } }";
    let ((busy, commands), (idle, _)) = (cost(&format!("{{ repeat = {turn} }}")), cost("'a'"));
    assert!(commands > 800, "{commands}");
    assert!(busy <= idle, "{busy} against {idle}");
}
