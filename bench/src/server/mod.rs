//! The cost of a server's tick in a crowded world, and how it grows with the world.

pub mod crowd;
mod mail;
mod remote;

use anyhow::{Result, ensure};

use self::crowd::{Crowd, Variant};
use crate::report::Row;

const PLAYERS: usize = 1000;
/// Half a second, so that every round holds one of the server's periodic clean-ups.
const TICKS_A_ROUND: usize = 15;
/// Long enough for every client to join and acknowledge the sounds around it.
const SETTLING_TICKS: usize = 45;

pub fn run(quick: bool) -> Result<Vec<Row>> {
    let rounds = if quick { 10 } else { 40 };
    let mut crowds = [
        Crowd::new(PLAYERS, Variant::Plain)?,
        Crowd::new(PLAYERS, Variant::EveryPair)?,
        Crowd::new(PLAYERS, Variant::Filtered)?,
        Crowd::new(PLAYERS, Variant::Sleeping)?,
        Crowd::new(10 * PLAYERS, Variant::Plain)?,
    ];
    for crowd in &mut crowds {
        crowd.run(SETTLING_TICKS);
    }
    let mut fastest_ms = [f64::INFINITY; 5];
    for _ in 0..rounds {
        for (crowd, fastest_ms) in crowds.iter_mut().zip(&mut fastest_ms) {
            *fastest_ms = fastest_ms.min(crowd.run(TICKS_A_ROUND) / TICKS_A_ROUND as f64 / 1e6);
        }
    }
    let [indexed, every_pair, filtered, sleeping, large] = crowds;
    ensure!(
        [every_pair, filtered, sleeping]
            .iter()
            .all(|other| indexed.sounds_sent().eq(other.sounds_sent())),
        "the servers of one world sent different sounds"
    );
    indexed.verify()?;
    large.verify()?;

    let [ours, all_pairs, filtered_ms, sleeping_ms, large_ms] = fastest_ms;
    let [small_kb, large_kb] = [indexed, large].map(|crowd| crowd.into_server_bytes() as f64 / 1e3);
    let row = Row::new;
    Ok(vec![
        row("1000-players", "ms per tick", ours, Some(("all pairs", all_pairs))),
        row("filter", "ms per tick", filtered_ms, Some(("no filter", ours))),
        row("sleeping", "ms per tick", sleeping_ms, Some(("without", ours))),
        row("growth", "ms per tick", large_ms, Some(("tenth", ours))),
        row("growth-memory", "MB", large_kb / 1e3, Some(("tenth", small_kb / 1e3))),
        row(
            "client-memory",
            "kB per client, with its share of the sounds",
            small_kb / PLAYERS as f64,
            None,
        ),
    ])
}
