//! Scattered elements, pools of loops, and wind.

use cuecast::level::{Pool, Room, StandingSound};

use super::*;

#[test]
fn elements_are_scattered_all_round_as_densely_as_a_signal_says() {
    let bank = bank(
        "signal.trees = { range = [0, 100] }
         cue.birds = { kind = 'global', loop = true, graph = { patch = 'scatter', with = { sounds = '2000x0.02', density = 'trees', full = 100, every = 0.2, around = [2, 4] } } }",
    );
    let mut sim = scene(&bank, &[0.0, 500.0]);
    sim.server().play(bank.global("birds").unwrap());
    for (at_s, trees) in [(5.0, 25), (25.0, 100)] {
        sim.until(at_s);
        sim.server().set_global_signal(bank.signal("trees").unwrap(), trees);
    }
    let (tape, other) = (sim.tape(A, 36.0), sim.tape(B, 36.0));
    let starts = |tape: &Tape| tape.bursts().iter().map(|it| it.0).collect::<Vec<_>>();
    let count = |span: std::ops::Range<f64>| {
        starts(&tape).iter().filter(|it| span.contains(it)).count() as f64
    };
    within(count(0.0..5.0), 0.0..1.0);
    within(count(5.0..25.0), 14.0..37.0);
    within(count(26.0..36.0), 45.0..52.0);
    assert_eq!(starts(&tape).len(), starts(&other).len());
    assert!(starts(&tape).iter().zip(starts(&other)).all(|(a, b)| (a - b).abs() < 0.01));
    let has_side =
        |ear: usize| tape.0.iter().any(|it| it[ear].abs() > 0.1 && it[1 - ear].abs() < 0.03);
    assert!(has_side(0) && has_side(1));
}

#[test]
fn a_long_element_is_finished_however_its_density_changes() {
    let bank = bank(
        "signal.trees = {}
         cue.birds = { kind = 'global', loop = true, graph = { every = 9, repeat = { sound = { repeat = '2000x0.1', every = 0.5, times = 10 }, chance_by = { signal = 'trees', points = [[0, 1], [1, 1]] } } } }",
    );
    let mut sim = scene(&bank, &[0.0]);
    sim.server().play(bank.global("birds").unwrap());
    for step in 1..60 {
        sim.run_for(0.1);
        sim.server().set_global_signal(bank.signal("trees").unwrap(), f64::from(step) / 60.0);
    }
    assert_eq!(sim.tape(A, 7.0).bursts().len(), 10);
}

#[test]
fn a_pool_plays_only_the_nearest_of_thousands_and_counts_them() {
    let bank = bank(
        "signal.trees = { range = [0, 100], local = true }
         cue.leaves = { kind = 'spatial', loop = true, trigger = 'each', sounds = '1000' }",
    );
    let mut pool = Pool::new((0..5000).map(|it| [it * 20, 0, 0]));
    (pool.nearest, pool.count) = (1, Some("trees".into()));
    let mut level = Level::new();
    level.add_sound("wood", StandingSound::pooled("leaves", pool)).unwrap();
    let mut sim = game(&bank, &[50_005.0]);
    sim.everywhere(|audio| audio.set_level(&level).unwrap());
    sim.until(1.5);
    assert_eq!(sim.client(A).signal(None, bank.signal("trees").unwrap()), Some(4.0));
    sim.stand(A, [50_015.0, 0.0, 0.0]);
    sim.until(3.0);
    sim.stand(A, [-100.0, 0.0, 0.0]);
    let tape = sim.tape(A, 4.5);
    assert_eq!(
        [1.0, 2.5].map(|it| tape.side(1000.0, it, it + 0.4)),
        [Some(Ear::Left), Some(Ear::Right)]
    );
    within(tape.level(1000.0, 2.5, 2.9) / FULL, 0.95..1.05);
    assert!(tape.is_silent_from(4.0));
    assert_eq!(sim.heard(A).len(), 2);
}

#[test]
fn wind_rises_with_the_listeners_speed_and_drops_indoors() {
    let bank = bank(
        "cue.wind = { kind = 'global', loop = true, graph = { patch = 'wind', with.sound = '100' } }",
    );
    let mut level = Level::new();
    level.add_room("hut", Room::cuboid([-5, -1, 95], [5, 3, 105])).unwrap();
    let mut sim = game(&bank, &[0.0]);
    sim.everywhere(|audio| audio.set_level(&level).unwrap());
    sim.server().play(bank.global("wind").unwrap());
    for frame in 0..120 {
        sim.until(1.0 + f64::from(frame) / 60.0);
        sim.stand(A, [f64::from(frame) / 3.0, 0.0, 0.0]);
    }
    sim.stand(A, [0.0, 0.0, 100.0]);
    let tape = sim.tape(A, 7.0);
    let over_still = |at_s| tape.level(100.0, at_s, at_s + 0.2) / tape.level(100.0, 0.7, 0.9);
    within(over_still(2.7), 3.5..4.5);
    within(over_still(6.7), 0.0..0.1);
}
