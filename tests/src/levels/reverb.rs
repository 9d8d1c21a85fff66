//! Rooms and zones that ring.

use cuecast_shared::hash::{mix, unit};

use super::*;

const HALL: &str =
    "room.hall = { min = [0, 0, 0], max = [20, 6, 12], transmission = 0, absorption = 0.15 }\n";
const PORCH: &str =
    "portal.door = { between = ['hall', 'outdoors'], position = [20, 1, 6], size = [1, 2] }";
const STAGE: [f64; 3] = [8.0, 2.0, 5.0];
const STALLS: [f64; 3] = [12.0, 2.0, 6.0];

/// A twentieth of a second of noise from about 400 Hz to 1.4 kHz, where decay times are quoted.
fn clap() -> Sound {
    let partial = |frame: usize, hz: u64| {
        (std::f64::consts::TAU * (hz as f64 * frame as f64 / 48_000.0 + unit(mix(hz)))).sin()
    };
    let window = |frame: usize| (std::f64::consts::PI * frame as f64 / 2400.0).sin();
    let sample = |frame| {
        ((400..1400).step_by(10).map(|hz| partial(frame, hz)).sum::<f64>() * window(frame) / 40.0)
            as f32
    };
    Sound::samples(48_000, 1, &(0..2400).map(sample).collect::<Vec<_>>())
}

fn power(tape: &Tape, from_s: f64, to_s: f64) -> [f64; 2] {
    let span = &tape.0[(from_s * 48e3) as usize..(to_s * 48e3) as usize];
    [0, 1].map(|ear| {
        span.iter().map(|frame| f64::from(frame[ear]).powi(2)).sum::<f64>() / span.len() as f64
    })
}

fn rms(tape: &Tape, from_s: f64, to_s: f64) -> f64 {
    power(tape, from_s, to_s).iter().sum::<f64>().sqrt()
}

fn clapped(level: &str, spec: CueSpec<Spatial>, [source, ear]: [[f64; 3]; 2]) -> Simulation {
    let (bank, cue) = bank_of(spec);
    let mut sim = game_in(&self::level(level), &bank, &[ear]);
    sim.server().play(cue.at(source));
    sim
}

#[test]
fn a_room_decays_as_sabine_s_formula_says() {
    let sabine_s = |volume: f64, absorbed: f64| 0.161 * volume / absorbed;
    let rooms = [
        (HALL, sabine_s(1440.0, 0.15 * 864.0)),
        (
            "room.a = { min = [7, 0, 4], max = [13, 3, 8], absorption = 0.25 }",
            sabine_s(72.0, 0.25 * 108.0),
        ),
        (
            "room.a = { min = [0, 0, 0], max = [40, 20, 30], absorption = 0.2 }",
            sabine_s(24_000.0, 0.2 * 5200.0),
        ),
        (
            "room.a = { min = [0, 0, 0], max = [20, 6, 12], material = 'concrete', floor = 'carpet' }",
            sabine_s(1440.0, 0.03 * 624.0 + 0.35 * 240.0),
        ),
    ];
    for (room, expected_s) in rooms {
        let tape =
            clapped(room, CueSpec::spatial(clap()), [STAGE, STALLS]).tape(A, 0.5 + expected_s);
        let [early, late] = [0.1, 0.6]
            .map(|share| 0.25 + share * expected_s)
            .map(|at_s| rms(&tape, at_s, at_s + 0.2 * expected_s));
        let share = 60.0 * 0.5 / db(early / late);
        println!("physics: a decay is {share:.2} times Sabine's {expected_s:.2} s");
        within(share, 0.85..1.15);
    }
}

#[test]
fn a_room_without_absorption_and_a_dry_cue_have_no_tail() {
    let plain = "room.hall = { min = [0, 0, 0], max = [20, 6, 12] }";
    for (room, spec) in
        [(plain, CueSpec::spatial(clap())), (HALL, CueSpec::spatial(clap()).reverb(0.0))]
    {
        assert!(clapped(room, spec, [STAGE, STALLS]).tape(A, 1.0).is_silent_from(0.2));
    }
}

#[test]
fn a_hall_s_tail_comes_from_its_door_and_is_cut_off_with_it() {
    let mut sim = clapped(
        &format!("{HALL}{PORCH}"),
        CueSpec::spatial(clap()),
        [[15.0, 1.0, 6.0], [26.0, 1.0, 6.0]],
    );
    sim.until(0.6);
    sim.server().open_portal("door", 0.0);
    let tape = sim.tape(A, 1.2);
    let [left, right] = power(&tape, 0.3, 0.6);
    assert!(left > 8.0 * right && left > 1e-7, "{left} and {right}");
    within(rms(&tape, 0.9, 1.2), 0.0..1e-6);
}

#[test]
fn a_sound_from_outside_and_one_s_own_shot_ring_in_the_listener_s_room() {
    let level = format!("{HALL}{PORCH}");
    let mut outside =
        clapped(&level, CueSpec::spatial(clap()), [[24.0, 1.0, 6.0], [15.0, 1.0, 6.0]]);
    let (bank, shot) = bank_of(CueSpec::spatial(clap()).owner_sound(clap()));
    let mut own = game_in(&self::level(&level), &bank, &[STALLS]);
    own.client(A).play(shot.on(body(A)));
    for tape in [outside.tape(A, 1.0), own.tape(A, 1.0)] {
        let [left, right] = power(&tape, 0.3, 0.9);
        assert!(left > 1e-6 && (0.5..2.0).contains(&(left / right)), "{left} and {right}");
    }
}

#[test]
fn a_group_s_volume_turns_down_its_reverb_too() {
    let tail = |volume_db: f32| {
        let mut sim = clapped(HALL, CueSpec::spatial(clap()), [STAGE, STALLS]);
        sim.client(A).set_volume_db(Group::Effects, volume_db);
        rms(&sim.tape(A, 1.0), 0.4, 1.0)
    };
    within(db(tail(-20.0) / tail(0.0)), -20.5..-19.5);
}

#[test]
fn zones_fade_with_distance_and_blend_where_they_overlap() {
    let zones = "
        zone.cave = { position = [0, 0, 0], radius = 10, fade = 10, amount = 0.5, size = 0.5 }
        zone.well = { position = [-18, 0, 0], radius = 10, fade = 1, amount = 0.5, size = 0.45 }
    ";
    let tail = |x: f64| {
        rms(
            &clapped(zones, CueSpec::spatial(clap()), [[x, 0.0, -1.0], [x, 0.0, 0.0]]).tape(A, 0.6),
            0.2,
            0.6,
        )
    };
    let inside = tail(0.0);
    assert!(inside > 1e-3 && tail(21.0) < 1e-6);
    within(tail(15.0) / inside, 0.45..0.55);
    within(tail(-9.0) / inside, 0.75..1.2);
}

#[test]
fn the_listener_s_room_rings_however_many_others_do() {
    let cell = |it: i32| {
        format!(
            "room.r{it} = {{ min = [{}, 0, 0], max = [{}, 3, 4], absorption = 0.05, transmission = 0.01 }}\n",
            4 * it,
            4 * it + 4
        )
    };
    let (bank, cue) = bank_of(CueSpec::spatial(clap()).reverb(1.0));
    let mut sim =
        game_in(&level(&(0..10).map(cell).collect::<String>()), &bank, &[[2.0, 1.0, 2.0]]);
    for room in 1..10 {
        sim.server().play(cue.at([4 * room + 2, 1, 2]));
    }
    sim.until(0.5);
    sim.stand(A, [38.0, 1.0, 2.0]);
    sim.until(0.6);
    sim.server().play(cue.at([39, 1, 2]));
    within(rms(&sim.tape(A, 1.5), 1.0, 1.3), 1e-3..1.0);
}
