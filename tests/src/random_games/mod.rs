//! Random games over bad networks, held against a simple model.
//!
//! `CUECAST_SEEDS=0..100000 cargo test --release -p cuecast-tests random_games` runs more of them.
//! With `CUECAST_TRACE=1`, a failure shows every machine's trace.

mod game;
mod model;
mod voices;

use std::panic::catch_unwind;

/// Seeds that have found a fault.
const REGRESSIONS: &[u64] = &[
    46, 61, 137, 152, 174, 220, 243, 287, 641, 869, 1156, 1257, 1348, 1526, 1838, 2111, 2616, 2772,
    3154, 3809, 4286, 5739, 7987, 10385, 62238, 70064, 79677,
];

/// An even seed is played a second time, with fades on its calls.
fn failures(seeds: impl Iterator<Item = u64>) -> Vec<u64> {
    let fails = |seed, has_fades| catch_unwind(|| game::play(seed, has_fades)).is_err();
    seeds
        .filter(|&seed| fails(seed, false) || seed % 2 == 0 && fails(seed, true))
        .take(20)
        .collect()
}

#[test]
fn nothing_is_heard_twice_or_sent_astray_and_state_converges() {
    let seeds = std::env::var("CUECAST_SEEDS").unwrap_or_else(|_| "0..300".into());
    let (from, to) = seeds.split_once("..").expect("CUECAST_SEEDS is a range, such as 0..1000");
    assert_eq!(failures(from.parse().unwrap()..to.parse().unwrap()), [0; 0], "these seeds failed");
}

#[test]
fn seeds_that_once_failed_hold() {
    assert_eq!(failures(REGRESSIONS.iter().copied()), [0; 0], "these seeds failed");
}
