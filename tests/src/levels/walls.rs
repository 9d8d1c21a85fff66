//! Geometry, and the game's own ray cast.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cuecast::level::{Hit, Landmark, Material, Mesh, Obstacles, Part, Room};

use super::*;

const WEST: [f64; 3] = [-3.0, 0.0, 0.0];
const EAST: [f64; 3] = [3.0, 0.0, 0.0];

fn wood() -> Material {
    Material::named("wood").unwrap()
}

fn walled(min: [f64; 3], max: [f64; 3]) -> Level {
    let mut level = Level::new();
    level.add_part("wall", Part::new(Mesh::cuboid(min, max).unwrap(), wood())).unwrap();
    level
}

fn endless_wall() -> Level {
    walled([-0.1, -500.0, -500.0], [0.1, 500.0, 500.0])
}

#[test]
fn a_wall_muffles_a_shot_from_its_first_sample() {
    let heard = [100.0, 8000.0].map(|hz| {
        let (bank, shot) =
            bank_of(CueSpec::spatial(beep(hz)).attenuation(Rolloff::Linear, 40.0, 44.0));
        let mut sim = game_in(&endless_wall(), &bank, &[EAST]);
        sim.client(A).play(shot.at(WEST));
        let tape = sim.tape(A, 0.5);
        f64::from(tape.0.iter().map(|[left, right]| left.hypot(*right)).fold(0.0, f32::max)) / FULL
    });
    within(db(heard[0]), -10.0..-7.0);
    within(db(heard[1]), -32.0..-23.0);
}

#[test]
fn a_volley_is_muffled_from_its_start_however_many_other_sounds_want_rays() {
    let (mut bank, hum) = bank_of(drone(1000.0).volume_db(-60.0));
    let shot = bank.add("shot", CueSpec::spatial(beep(500.0)).trigger(Trigger::Each)).unwrap();
    let mut sim = game_in(&endless_wall(), &bank, &[EAST]);
    for z in 0..200 {
        sim.server().play(hum.at([-3.0, 0.0, 0.1 * f64::from(z)]));
    }
    for frame in 0..90 {
        sim.stand(A, [3.0, 0.0, 0.1 * f64::from(frame)]);
        sim.run_for(1.0 / 60.0);
    }
    let before = sim.commands(A).len();
    for z in 0..40 {
        sim.client(A).play(shot.at([-3.0, 0.0, 0.1 * f64::from(z)]));
    }
    let is_muffled = |(_, it): &&(f64, command::Command)| matches!(it, command::Command::Start(_, start) if start.path.is_some_and(|it| it.band_gains[1] < 0.15));
    assert_eq!(sim.commands(A)[before..].iter().filter(is_muffled).count(), 40);
}

#[test]
fn loss_behind_a_screen_is_within_4_db_of_maekawa_s_curve() {
    let mut bank = Bank::new();
    let tones = [125.0, 250.0, 500.0, 1000.0, 2000.0, 4000.0, 8000.0];
    let cues = tones.map(|hz| {
        let spec = CueSpec::spatial(Sound::tone(hz as f32, 1.0)).looped().volume_db(-6.0);
        bank.add(&hz.to_string(), spec).unwrap()
    });
    let heard = |level: &Level| {
        let mut sim = game_in(level, &bank, &[[5.0, 0.0, 0.0]]);
        for cue in cues {
            sim.server().play(cue.at([-5, 0, 0]));
        }
        let tape = sim.tape(A, 1.0);
        tones.map(|hz| tape.level(hz, 0.6, 1.0))
    };
    let (open, mut worst_db) = (heard(&Level::new()), 0f64);
    for height_m in [0.5, 1.0, 2.0, 4.0, 6.0] {
        let screen = Mesh::cuboid([-0.01, -500.0, -500.0], [0.01, height_m, 500.0]).unwrap();
        let mut level = Level::new();
        level
            .add_part("screen", Part::new(screen, Material::named("soundproof").unwrap()))
            .unwrap();
        let extra_m = 2.0 * f64::hypot(5.0, height_m) - 10.0;
        for ((hz, open), screened) in tones.into_iter().zip(open).zip(heard(&level)) {
            // Kurze and Anderson's fit, which is not the formula that the product uses.
            let root = (std::f64::consts::TAU * 2.0 * extra_m * hz / 343.0).sqrt();
            let error_db = db(open / screened) - (5.0 + db(root / root.tanh()));
            assert!(error_db.abs() < 4.0, "{error_db} dB off at {hz} Hz behind {height_m} m");
            worst_db = worst_db.max(error_db.abs());
        }
    }
    println!("physics: loss behind a screen is at worst {worst_db:.1} dB off");
}

#[test]
fn a_part_that_moves_or_goes_clears_the_way() {
    let (bank, hum) = bank_of(drone(1000.0));
    let mut sim = game_in(&endless_wall(), &bank, &[EAST]);
    sim.server().play(hum.at(WEST));
    sim.until(1.0);
    assert_eq!(sim.client(A).routes().next().unwrap().1.past, [Landmark::Part("wall".into())]);
    for (at_s, pose) in
        [(1.0, Some(Pose::at([9, 0, 0]))), (2.0, Some(Pose::at([0, 0, 0]))), (3.0, None)]
    {
        sim.until(at_s);
        assert_eq!(sim.client(A).place_part("wall", pose), Outcome::Accepted);
    }
    let tape = sim.tape(A, 4.0);
    let shares = [0.0, 1.0, 2.0, 3.0]
        .map(|at_s| db(tape.level(1000.0, at_s + 0.7, at_s + 1.0) / FULL).round());
    // Wood's -17 dB, and the skirt of its bass.
    assert_eq!(shares, [-15.0, 0.0, -15.0, 0.0]);
    within(Tape(tape.0[24_000..].into()).roughness(1000.0), 0.0..0.002);
}

#[test]
fn a_sound_fades_without_a_jump_as_it_passes_behind_a_corner() {
    let (bank, hum) = bank_of(drone(1000.0));
    let mut sim = game_in(&walled([-0.1, -500.0, 0.0], [0.1, 500.0, 500.0]), &bank, &[EAST]);
    sim.server().spawn(THING, Emitter::at([-3.0, 0.0, -2.0]));
    sim.server().play(hum.on(THING));
    for frame in 0..240 {
        sim.server().move_emitter(THING, [-3.0, 0.0, -2.0 + f64::from(frame) / 40.0]);
        sim.run_for(1.0 / 60.0);
    }
    let tape = sim.tape(A, 4.0);
    let levels: Vec<f64> = (10..199)
        .map(|it| f64::from(it) / 50.0)
        .map(|at_s| db(tape.level(1000.0, at_s, at_s + 0.02) / FULL))
        .collect();
    assert!(levels[0] > -0.1 && levels[188] < -10.0, "{levels:?}");
    assert!(levels.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 1.5), "{levels:?}");
}

#[test]
fn a_room_s_wall_and_its_triangles_count_once() {
    let (bank, hum) = bank_of(drone(1000.0));
    let mut level = endless_wall();
    level.add_room("west", Room::cuboid([-9, -9, -9], [0, 9, 9]).made_of(wood())).unwrap();
    let mut sim = game_in(&level, &bank, &[EAST]);
    sim.server().play(hum.at(WEST));
    sim.until(0.5);
    assert_eq!(
        sim.client(A).routes().next().unwrap().1.bands_db.map(f32::round),
        [-8.0, -17.0, -30.0]
    );
}

/// A wall at x = 0 that counts the rays cast at it.
struct Physics(Arc<AtomicUsize>);

impl Obstacles for Physics {
    fn cast(&self, origin: [f64; 3], direction: [f32; 3], max_m: f32) -> Option<Hit> {
        self.0.fetch_add(1, Ordering::Relaxed);
        let distance_m = -origin[0] as f32 / direction[0];
        (0.0..=max_m).contains(&distance_m).then(|| Hit::new(distance_m, [1.0, 0.0, 0.0], wood()))
    }
}

#[test]
fn the_game_s_ray_cast_serves_every_voice_within_its_budget() {
    let (bank, hum) = bank_of(drone(1000.0).volume_db(-30.0));
    let sim =
        Simulation::dedicated(Setup::new(&bank).rays_per_update(150), Network::rtt_ms(100.0), 1);
    let (mut sim, rays) = (settle(sim, &[3.0]), Arc::new(AtomicUsize::new(0)));
    sim.client(A).set_obstacles(Physics(Arc::clone(&rays)));
    for z in 0..40 {
        sim.server().play(hum.at([-3, 0, z]));
    }
    for _ in 0..120 {
        sim.run_for(1.0 / 60.0);
        assert!(rays.swap(0, Ordering::Relaxed) <= 150);
    }
    assert_eq!(sim.client(A).routes().filter(|(_, route)| route.bands_db[1] < -15.0).count(), 40);
}

#[test]
fn the_probes_tell_a_shut_box_from_open_ground() {
    let mut level = walled([-4.0, -1.5, -4.0], [4.0, 1.5, 4.0]);
    level.add_room("box", Room::cuboid([-4, -2, -4], [4, 2, 4])).unwrap();
    let mut sim = game_in(&level, &Bank::new(), &[[0.0; 3], [500.0, 0.0, 0.0]]);
    let found = [A, B].map(|player| {
        let around = sim.client(player).surroundings();
        (
            around.room.to_owned(),
            (10.0 * around.enclosure).round(),
            (10.0 * around.open_sky).round(),
        )
    });
    assert_eq!(found, [("box".into(), 10.0, 0.0), ("outdoors".into(), 0.0, 10.0)]);
}
