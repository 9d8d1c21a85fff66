use std::f64::consts::TAU;

use super::*;

const WEST: [f64; 3] = [-5.0, 1.0, 0.3];
const EAST: [f64; 3] = [15.0, 1.5, 0.0];

/// Maekawa's measurements as Kurze and Anderson fitted them, which is not the formula under test.
fn maekawa(extra_m: f64) -> [f32; 3] {
    [160.0, 1000.0, 6300.0].map(|hz| {
        let root = (TAU * 2.0 * extra_m * hz / 343.0).sqrt();
        (10f64.powf(-5.0 / 20.0) * root.tanh() / root) as f32
    })
}

/// The extra length of the shortest path that touches a line, and where it touches.
fn over_edge(source: DVec3, listener: DVec3, on_edge: DVec3, along: DVec3) -> (f64, DVec3) {
    let points = (-4000..4000).map(|step| on_edge + along * f64::from(step) * 0.005);
    let extra_m = |point: DVec3| point.distance(source) + point.distance(listener);
    let best = points.min_by(|&a, &b| extra_m(a).total_cmp(&extra_m(b))).unwrap();
    (extra_m(best) - source.distance(listener), best)
}

#[test]
fn one_wall_costs_the_same_however_it_is_modelled() {
    let thin = slab(3.0, 3.0);
    for (name, meshes) in [
        ("a sheet", vec![thin.clone()]),
        ("a sheet from behind", vec![flipped(&thin)]),
        ("two-sided", vec![thin.clone(), flipped(&thin)]),
        ("coplanar", vec![thin.clone(); 5]),
        ("solid", vec![slab(3.0, 3.3)]),
        ("massive", vec![slab(0.0, 9.0)]),
        ("inside out", vec![flipped(&slab(3.0, 3.3))]),
        ("overlapping", vec![slab(0.0, 6.0), slab(3.0, 9.0)]),
        ("touching", vec![slab(1.0, 2.0), slab(2.0, 3.0), slab(3.0, 4.0)]),
        ("buried", vec![slab(0.0, 9.0), slab(3.0, 4.0), slab(5.0, 6.0)]),
        ("flush", vec![slab(1.0, 2.0), slab(1.0, 3.0), slab(2.5, 3.0)]),
        ("a cavity", vec![slab(3.0, 3.1), slab(3.3, 3.4)]),
        ("many layers", (0..30).map(|at| slab(0.1 * f64::from(at), 3.5)).collect()),
    ] {
        let geometry = scene("wood", &meshes);
        for (from, to) in [(WEST, EAST), (EAST, WEST), (WEST, [12.0, 9.0, 30.0])] {
            let heard = heard(&geometry, from, to);
            assert!(
                gap_db(heard.band_gains, material("wood").transmission) < 0.01,
                "{name}: {heard:?}"
            );
            assert_eq!(heard.apparent, DVec3::from(from), "{name}");
        }
    }
}

#[test]
fn separate_walls_multiply() {
    let twice = material("wood").transmission.map(|gain| gain * gain);
    let [near, far] = [slab(0.0, 0.0), slab(4.0, 4.0)];
    for meshes in [
        vec![slab(0.0, 0.2), slab(1.2, 1.4)],
        vec![near.clone(), far.clone()],
        vec![flipped(&near), near, flipped(&far), far],
    ] {
        for (from, to) in [(WEST, EAST), (EAST, WEST)] {
            assert!(gap_db(heard(&scene("wood", &meshes), from, to).band_gains, twice) < 0.01);
        }
    }
}

#[test]
fn a_clad_wall_passes_what_its_core_does_and_names_it() {
    let mut geometry = scene("curtain", &[slab(2.9, 2.9)]);
    geometry.insert(8, Shape::new(&slab(3.0, 3.2), |_| material("brick")), Pose::at(ORIGIN));
    let heard = heard(&geometry, WEST, EAST);
    assert!(gap_db(heard.band_gains, material("brick").transmission) < 0.01);
    assert_eq!(heard.part, Some(8));
}

#[test]
fn a_sound_in_plain_view_is_untouched_even_on_a_floor_or_a_wall() {
    let geometry =
        scene("concrete", &[ground(), slab(20.0, 21.0), block([0.0, 3.0, -9.0], [9.0, 4.0, 9.0])]);
    for source in [
        [5.0, 0.0, 0.0],
        [5.0, -0.03, 0.0],
        [20.0, 1.0, 0.0],
        [20.04, 0.0, 40.0],
        [5.0, 3.0, 0.0],
        [19.99, 0.01, 0.0],
    ] {
        for other in [[-9.0, 0.0, 0.0], [-9.0, 1.7, 5.0], [19.7, 1.7, -30.0], source] {
            for (from, to) in [(source, other), (other, source)] {
                let clear = Occlusion { band_gains: [1.0; 3], apparent: from.into(), part: None };
                assert_eq!(heard(&geometry, from, to), clear, "{from:?} to {to:?}");
            }
        }
    }
}

#[test]
fn footsteps_upstairs_and_ears_inside_a_wall_are_one_wall_away() {
    let wood = material("wood").transmission;
    let upstairs = heard(&scene("wood", &[ground()]), [1.0, 0.0, 0.0], [0.0, -1.5, 0.0]);
    assert!(gap_db(upstairs.band_gains, wood) < 0.01);
    let inside = heard(&scene("wood", &[slab(3.0, 4.0)]), WEST, [3.5, 1.0, 0.0]);
    assert!(gap_db(inside.band_gains, wood) < 0.01);
}

#[test]
fn loss_behind_a_screen_follows_maekawa_from_any_angle_and_anywhere_in_the_world() {
    let (mut worst_db, mut cases) = (0f64, 0);
    for seed in 0..400 {
        // The screen's edge is the z axis, turned any way.
        let turn = glam::Quat::from_scaled_axis(scatter(seed, 0).as_vec3() * (seed % 2 * 3) as f32);
        let far = DVec3::splat(if seed % 3 == 0 { 5e8 } else { 0.0 });
        let mut geometry = scene("soundproof", &[sheet([0.0, -90.0, -90.0], [0.0, 0.0, 90.0])]);
        geometry.set_pose(0, Pose::at(far).with_rotation(turn));
        let spread = dvec3(5.0, 2.0, 4.0);
        let source = dvec3(-5.5, -1.5, 0.0) + scatter(seed, 1) * spread;
        let listener = dvec3(5.5, -1.5, 0.0) + scatter(seed, 2) * spread;
        let (extra_m, edge) = over_edge(source, listener, DVec3::ZERO, DVec3::Z);
        let crossing = source.lerp(listener, source.x / (source.x - listener.x));
        if crossing.y > -0.2 {
            continue;
        }
        let placed = |point: DVec3| far + turn.as_dquat() * point;
        let heard = heard(&geometry, placed(source).into(), placed(listener).into());
        let error_db = gap_db(heard.band_gains, maekawa(extra_m));
        assert!(error_db < 4.0, "seed {seed}: {error_db} dB off");

        let [seems, is] = [heard.apparent, placed(edge)].map(|point| point - placed(listener));
        assert!(seems.angle_between(is).to_degrees() < 20.0, "seed {seed}: {seems} for {is}");
        (worst_db, cases) = (worst_db.max(error_db), cases + 1);
    }
    println!("at worst {worst_db:.1} dB off in {cases} cases");
    assert!(cases > 300);
}

#[test]
fn a_building_s_corner_is_one_edge_and_its_roof_is_two() {
    let geometry = scene("soundproof", &[ground(), block([0.0, 0.0, 0.0], [8.0, 4.0, 60.0])]);
    let (source, listener) = (dvec3(6.0, 1.0, -1.0), dvec3(-1.0, 1.0, 3.0));
    let (extra_m, _) = over_edge(source, listener, DVec3::ZERO, DVec3::Y);
    let corner = heard(&geometry, source.into(), listener.into());
    assert!(gap_db(corner.band_gains, maekawa(extra_m)) < 1.5, "{corner:?}");

    let roof = heard(&geometry, [12.0, 1.0, 30.0], [-4.0, 1.0, 30.0]);
    assert!(roof.apparent.distance(dvec3(0.0, 4.0, 30.0)) < 0.2);
    let further_db = decibels(maekawa(2.0))[2] - decibels(roof.band_gains)[2];
    assert!((4.0..6.0).contains(&further_db), "{further_db}");
}

/// Two rooms, with an opening in the wall between them, at x = 0.
fn rooms_with_opening(name: &str, [bottom, top]: [f64; 2], [left, right]: [f64; 2]) -> Geometry {
    let piece = |[y0, y1]: [f64; 2], [z0, z1]: [f64; 2]| block([-0.15, y0, z0], [0.15, y1, z1]);
    let shell = flipped(&block([-8.0, 0.0, -8.0], [8.0, 3.0, 8.0]));
    let [tall, wide] = [[-1.0, 4.0], [-9.0, 9.0]];
    let pieces =
        [(tall, [-9.0, left]), (tall, [right, 9.0]), ([-1.0, bottom], wide), ([top, 4.0], wide)];
    scene(name, &[&[shell][..], &pieces.map(|(y, z)| piece(y, z))].concat())
}

#[test]
fn the_next_room_is_heard_from_its_doorway_at_once() {
    for step in 0..25 {
        let left = 1.0 + 0.17 * f64::from(step);
        let geometry = rooms_with_opening("concrete", [0.0, 2.1], [left, left + 1.0]);
        let heard = heard(&geometry, [-4.0, 0.0, 0.0], [3.0, 1.7, 0.0]);
        let to_sound = heard.apparent - dvec3(3.0, 1.7, 0.0);
        assert!(to_sound.z / -to_sound.x > 0.4 * left / 3.0, "{left}: {heard:?}");
        assert!(heard.band_gains[2] > 2.0 * material("concrete").transmission[2], "{left}");
    }
}

#[test]
fn a_crack_is_no_way_round() {
    let geometry = rooms_with_opening("soundproof", [0.0, 2.1], [0.48, 0.52]);
    assert_eq!(heard(&geometry, [-4.0, 1.0, 0.0], [4.0, 1.0, 0.0]).band_gains, [0.0; 3]);
}

#[test]
fn a_post_hardly_muffles_and_a_thin_screen_passes_more_than_its_edge_does() {
    let post = scene("metal", &[ground(), block([0.0, 0.0, -0.04], [0.08, 5.0, 0.04])]);
    let [bass, _, treble] = decibels(heard(&post, [-5.0, 1.0, 0.0], [5.0, 1.0, 0.0]).band_gains);
    assert!(treble < bass && bass < 0.0 && treble > -1.5, "{bass} {treble}");

    let screen =
        |name| heard(&scene(name, &[sheet([0.0, -90.0, -90.0], [0.0, 4.0, 90.0])]), WEST, EAST);
    let [curtain, concrete] = ["curtain", "concrete"].map(screen);
    assert!(gap_db(curtain.band_gains, material("curtain").transmission) < 0.2);
    let height = |heard: Occlusion| (heard.apparent - DVec3::from(EAST)).normalize().y;
    assert!(height(curtain) < 0.0 && height(concrete) > 0.1);
}

/// At a walk, Maekawa's curve itself falls by about a decibel an update where the shadow begins.
/// A step of 5 dB in the answers would, even after easing, add more than that again.
const MAX_STEP_DB: f64 = 1.4;

/// The largest steps in level and direction from one update to the next, and every answer.
fn walk(
    geometry: &Geometry,
    listener: DVec3,
    from: DVec3,
    to: DVec3,
) -> (f64, f64, Vec<Occlusion>) {
    let updates = (from.distance(to) / (3.0 * FRAME_S)) as u32;
    let mut occluder = Occluder::default();
    let answers: Vec<_> = (0..=updates)
        .map(|update| {
            let source = from.lerp(to, f64::from(update) / f64::from(updates));
            occluder.update(f64::from(update) * FRAME_S, geometry, 500, &[leg(source, listener)]);
            occluder.get(0).unwrap()
        })
        .collect();
    let steps = answers.array_windows().map(|[a, b]| {
        let turn = (a.apparent - listener).angle_between(b.apparent - listener);
        (gap_db(a.band_gains, b.band_gains), turn.to_degrees())
    });
    let (db, degrees) = steps.fold((0f64, 0f64), |(a, b), (c, d)| (a.max(c), b.max(d)));
    (db, degrees, answers)
}

#[test]
fn a_sound_fades_and_shifts_without_a_jump_as_it_passes_behind_a_corner() {
    let geometry = scene("concrete", &[ground(), block([0.0, 0.0, 0.0], [40.0, 30.0, 40.0])]);
    let (listener, seen, hidden) =
        (dvec3(-2.0, 1.7, 5.0), dvec3(-3.0, 1.0, -3.0), dvec3(9.0, 1.0, -3.0));
    for (from, to) in [(seen, hidden), (hidden, seen)] {
        let (step_db, step_degrees, mut answers) = walk(&geometry, listener, from, to);
        assert!(
            step_db < MAX_STEP_DB && step_degrees < 1.0,
            "{step_db} dB, {step_degrees} degrees"
        );
        if from == hidden {
            answers.reverse();
        }
        let treble: Vec<_> = answers.iter().map(|it| decibels(it.band_gains)[2]).collect();
        assert!(treble.array_windows().all(|[before, after]| *after < before + 0.2));
        let last = answers.last().unwrap();
        assert!(answers[0].is_clear() && decibels(last.band_gains)[2] < -25.0);
        assert!((last.apparent - listener).with_y(0.0).angle_between(-listener.with_y(0.0)) < 0.05);
    }
}

#[test]
fn a_sound_passes_behind_a_pillar_or_a_doorway_without_a_jump() {
    let pillar = scene("concrete", &[ground(), block([-1.0, 0.0, -1.0], [1.0, 9.0, 1.0])]);
    let doorway = rooms_with_opening("concrete", [0.0, 2.1], [-0.5, 0.5]);
    for geometry in [pillar, doorway] {
        let [from, to] = [-7.0, 7.0].map(|z| dvec3(-4.0, 1.0, z));
        let (step_db, step_degrees, answers) = walk(&geometry, dvec3(5.0, 1.7, 0.0), from, to);
        assert!(
            step_db < MAX_STEP_DB && step_degrees < 7.0,
            "{step_db} dB, {step_degrees} degrees"
        );
        assert!(
            answers.iter().any(Occlusion::is_clear) && !answers.iter().all(Occlusion::is_clear)
        );
    }
}

#[test]
fn a_high_window_is_found_within_a_second() {
    let geometry = rooms_with_opening("soundproof", [1.8, 2.8], [1.5, 3.0]);
    let mut occluder = Occluder::default();
    for update in 0..60 {
        occluder.update(
            f64::from(update) * FRAME_S,
            &geometry,
            500,
            &[leg([-4.0, 1.0, 0.0], [4.0, 1.0, 0.0])],
        );
    }
    assert!(occluder.get(0).unwrap().apparent.distance(dvec3(0.15, 1.8, 1.5)) < 0.5);
}

#[test]
fn a_physics_engine_s_cast_gives_the_same_wall() {
    /// Reports only the way into a solid, and at once if the ray starts inside.
    struct Physics;
    impl Obstacles for Physics {
        fn cast(&self, origin: [f64; 3], direction: [f32; 3], max_m: f32) -> Option<Hit> {
            let gap_m = (origin[0].clamp(3.0, 4.0) - origin[0]) as f32;
            let distance_m = if gap_m == 0.0 { 0.0 } else { gap_m / direction[0] };
            let normal = if gap_m == 0.0 { [0.0; 3] } else { [-gap_m, 0.0, 0.0] };
            let hit = Hit { distance_m, normal, material: material("wood"), part: None };
            (0.0..=max_m).contains(&distance_m).then_some(hit)
        }
    }
    assert!(gap_db(heard(&Physics, WEST, EAST).band_gains, material("wood").transmission) < 0.01);
}

#[test]
fn nonsense_from_a_game_s_cast_never_reaches_the_mixer() {
    struct Nonsense;
    impl Obstacles for Nonsense {
        fn cast(&self, origin: [f64; 3], direction: [f32; 3], max_m: f32) -> Option<Hit> {
            assert!(DVec3::from(origin).is_finite() && direction.iter().all(|it| it.is_finite()));
            let values = [f32::NAN, f32::INFINITY, -1.0, 0.0, 0.5, 1.0, max_m, max_m / 2.0];
            let seed = origin[0].to_bits() ^ u64::from(direction[1].to_bits());
            let any = |salt| values[hash::combine(seed, salt) as usize % values.len()];
            let material = Material {
                absorption: [any(1); 3],
                transmission: [any(2); 3],
                ..Default::default()
            };
            Some(Hit { distance_m: any(0), normal: [3, 4, 5].map(any), material, part: None })
        }
    }
    let (mut occluder, mut probe) = (Occluder::default(), Probe::default());
    for seed in 0..2000 {
        let (source, listener) = (scatter(seed / 4, 0) * 9.0 + scatter(seed, 0), scatter(seed, 1));
        occluder.update(seed as f64 / 20.0, &Nonsense, 300, &[leg(source, listener)]);
        probe.update(seed as f64 / 20.0, &Nonsense, 8, listener);
        let (heard, taps) =
            (occluder.get(0).unwrap(), reflections(&Nonsense, source, listener, 32));
        let shares = heard.band_gains.into_iter().chain(taps.iter().map(Tap::gain));
        assert!(
            shares.chain([probe.surroundings().enclosure]).all(|it| (0.0..=1.0).contains(&it)),
            "{seed}"
        );
        assert!(heard.apparent.is_finite(), "seed {seed}");
    }
}
