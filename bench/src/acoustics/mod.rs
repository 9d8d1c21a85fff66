//! What a level costs: a client at each update, a server at each tick, and to load.

mod game;
mod town;

use anyhow::{Result, ensure};
use cuecast::Level;

use self::game::{Game, UPDATES_A_LAP};
use crate::measure::{heap_bytes, thread_time_ns};
use crate::report::Row;
use crate::server::crowd::{Crowd, Variant};

/// More rays than the town's sources can use.
const UNLIMITED_RAYS: usize = 1_000_000;
/// A source that has lost more than this is not heard beside the others, whatever its error.
const INAUDIBLE_DB: f64 = 40.0;

struct Loaded {
    level: Level,
    triangles: usize,
    load_ms: f64,
    heap_mb: f64,
}

pub fn run(quick: bool) -> Result<Vec<Row>> {
    let rounds = if quick { 3 } else { 12 };
    let plain = load(town::PLAIN, false, rounds)?;
    let fine = load(town::FINE, false, rounds)?;
    let roomed = load(town::PLAIN, true, 1)?;
    let levels = [None, Some(&plain.level), Some(&fine.level), Some(&roomed.level)];
    let mut games =
        levels.map(|level| Game::new(level, None)).into_iter().collect::<Result<Vec<_>>>()?;

    // Every lap is the same, so each update of one counts at its fastest. The first is for settling.
    let mut fastest_ms = [[f64::INFINITY; UPDATES_A_LAP]; 4];
    let mut laps_ms = [f64::INFINITY; 4];
    for round in 0..=rounds {
        for ((game, fastest_ms), lap_ms) in games.iter_mut().zip(&mut fastest_ms).zip(&mut laps_ms)
        {
            let lap: [f64; UPDATES_A_LAP] = std::array::from_fn(|_| game.update());
            if round > 0 {
                *lap_ms = lap_ms.min(lap.iter().sum::<f64>() / UPDATES_A_LAP as f64);
                *fastest_ms = std::array::from_fn(|at| fastest_ms[at].min(lap[at]));
            }
        }
    }
    games[1..].iter().try_for_each(Game::verify)?;

    let [open_ms, plain_ms, fine_ms, roomed_ms] = laps_ms;
    let worst_ms = fastest_ms.map(|lap| lap.into_iter().fold(0.0, f64::max));
    eprintln!("bench: {} and {} triangles", plain.triangles, fine.triangles);
    Ok(vec![
        Row::new("256-sources", "ms per update", plain_ms, Some(("no level", open_ms))),
        Row::new("rooms", "ms per update", roomed_ms, Some(("no level", open_ms))),
        Row::new("growth", "ms per update", fine_ms, Some(("tenth", plain_ms))),
        Row::new("worst-update", "ms", worst_ms[1], None),
        Row::new("worst-update-rooms", "ms", worst_ms[3], None),
        Row::new("error", "dB from what unlimited rays give", error_db(&plain.level)?, None),
        culling(rounds)?,
        Row::new("load", "ms", plain.load_ms, None),
        Row::new("growth-load", "ms", fine.load_ms, Some(("tenth", plain.load_ms))),
        Row::new("memory", "MB", plain.heap_mb, None),
        Row::new("growth-memory", "MB", fine.heap_mb, Some(("tenth", plain.heap_mb))),
    ])
}

/// The server benchmark's 1,000 players, with and without 3,600 rooms round them.
fn culling(rounds: usize) -> Result<Row> {
    const TICKS: usize = 30;
    let mut crowds = [Crowd::new(1000, Variant::Walled)?, Crowd::new(1000, Variant::Plain)?];
    let mut fastest_ms = [f64::INFINITY; 2];
    for round in 0..2 + rounds {
        let tick_ms = crowds.each_mut().map(|crowd| crowd.run(TICKS) / TICKS as f64 / 1e6);
        // The first two are for the clients to join.
        if round >= 2 {
            fastest_ms = [0, 1].map(|at| fastest_ms[at].min(tick_ms[at]));
        }
    }
    let [walled, open] = crowds.map(|crowd| crowd.sounds_sent().sum::<u64>());
    ensure!(
        walled > 0 && walled < open,
        "{walled} sounds were sent with walls, and {open} without"
    );
    Ok(Row::new("culling", "ms per server tick", fastest_ms[0], Some(("no level", fastest_ms[1]))))
}

/// Loads the town from its files, as a game would.
fn load(strips: [usize; 2], has_rooms: bool, rounds: usize) -> Result<Loaded> {
    let folder = tempfile::tempdir()?;
    let (path, triangles) = town::write(folder.path(), strips, has_rooms)?;
    let mut load_ms = f64::INFINITY;
    for _ in 0..rounds {
        let start_ns = thread_time_ns();
        let _level = Level::load(&path)?;
        load_ms = load_ms.min((thread_time_ns() - start_ns) as f64 / 1e6);
    }
    let before = heap_bytes();
    let level = Level::load(&path)?;
    Ok(Loaded { level, triangles, load_ms, heap_mb: (heap_bytes() - before) as f64 / 1e6 })
}

/// What the budget of rays costs: the mean error in the loudness of the sources that can be heard.
fn error_db(level: &Level) -> Result<f64> {
    let mut games = [Game::new(Some(level), None)?, Game::new(Some(level), Some(UNLIMITED_RAYS))?];
    let (mut sum_db, mut count) = (0.0, 0.0);
    for update in 0..UPDATES_A_LAP + UPDATES_A_LAP / 4 {
        let [ours, best] = games.each_mut().map(|game| {
            game.update();
            game.losses_db().into_iter().map(|loss_db| loss_db.min(INAUDIBLE_DB))
        });
        for (ours, best) in ours.zip(best).filter(|_| update >= UPDATES_A_LAP / 4) {
            if ours.min(best) < INAUDIBLE_DB {
                (sum_db, count) = (sum_db + (ours - best).abs(), count + 1.0);
            }
        }
    }
    Ok(sum_db / count)
}
