use super::*;

const ROOM: DVec3 = dvec3(11.0, 4.0, 7.0);

/// Allen and Berkley's images in a box from the origin, with how often each has bounced.
fn images(source: DVec3) -> Vec<(DVec3, i32)> {
    let along = |axis: usize, cell: i32| {
        let within = if cell % 2 == 0 { source[axis] } else { ROOM[axis] - source[axis] };
        f64::from(cell) * ROOM[axis] + within
    };
    let cells = (0..125).map(|at| [at % 5 - 2, at / 5 % 5 - 2, at / 25 - 2]);
    let image = |cell: [i32; 3]| {
        (
            DVec3::from([0, 1, 2].map(|axis| along(axis, cell[axis]))),
            cell.iter().map(|it| it.abs()).sum(),
        )
    };
    cells.map(image).filter(|(_, bounces)| (1..=2).contains(bounces)).collect()
}

#[test]
fn taps_in_a_box_are_its_strongest_image_sources() {
    let returned = (1.0 - f64::from(material("carpet").absorption[1])).sqrt();
    let mut worst_ms = 0f64;
    for seed in 0..200 {
        let turn = glam::Quat::from_rotation_y((seed % 2 * seed) as f32);
        let far = DVec3::splat(if seed % 3 == 0 { 5e8 } else { 0.0 });
        let mut geometry = scene("carpet", &[block(ORIGIN, ROOM.into())]);
        geometry.set_pose(0, Pose::at(far).with_rotation(turn));
        let [source, listener] = match seed {
            // Paths that run exactly into corners.
            0 => [ROOM / 2.0; 2],
            2 => [dvec3(3.0, 1.5, 3.0), dvec3(6.0, 1.5, 3.0)],
            _ => [0, 1].map(|salt| ROOM * (0.5 + 0.4 * scatter(seed, salt))),
        };
        let mut expected = images(source);
        expected.retain(|(image, _)| image.distance(listener) - source.distance(listener) > 0.17);
        let strength =
            |&(image, bounces): &(DVec3, i32)| returned.powi(bounces) / image.distance(listener);
        expected.sort_by(|a, b| strength(b).total_cmp(&strength(a)));

        let placed = |point: DVec3| far + turn.as_dquat() * point;
        let counting = Counting(&geometry, Cell::new(0));
        let taps = reflections(&counting, placed(source), placed(listener), 64);
        assert!(taps.len() == MAX_TAPS && counting.1.get() <= 64, "seed {seed}");
        for (tap, rank) in taps.iter().zip(&expected) {
            let direction = turn.inverse().as_dquat() * DVec3::from(tap.direction.map(f64::from));
            let seems = listener + direction * f64::from(tap.length_m);
            let image = expected.iter().find(|(image, _)| image.distance(seems) < 0.05).unwrap();
            let extra_m = image.0.distance(listener) - source.distance(listener);
            worst_ms = worst_ms.max((f64::from(tap.extra_m) - extra_m).abs() / 0.343);
            assert!((f64::from(tap.band_gains[1]) - returned.powi(image.1)).abs() < 1e-4);
            assert!((strength(image) / strength(rank) - 1.0).abs() < 0.03, "seed {seed}");
        }
    }
    assert!(worst_ms < 0.01, "{worst_ms} ms");
}

#[test]
fn only_what_is_there_and_in_view_reflects() {
    let (source, listener) = (dvec3(0.0, 0.0, -2.0), dvec3(0.0, 1.7, 2.0));
    let taps = |meshes: &[Mesh]| reflections(&scene("brick", meshes), source, listener, 64);
    assert_eq!(taps(&[ground()]), []);

    let [echo] = taps(&[slab(30.0, 31.0)])[..] else { panic!("one wall has one echo") };
    assert!(echo.direction[0] > 0.99 && (echo.point.x - 30.0).abs() < 1e-3);
    assert!((echo.gain() - 0.98 * 4.346 / 60.157).abs() < 1e-3);

    let gap =
        [block([3.0, -9.0, -9.0], [4.0, 9.0, -1.0]), block([3.0, -9.0, 1.0], [4.0, 9.0, 9.0])];
    assert!(taps(&gap).iter().all(|tap| tap.point.z.abs() >= 0.99 && tap.length_m > 7.6));
    let screened = [slab(30.0, 31.0), sheet([-9.0, -90.0, 0.5], [40.0, 90.0, 0.5])];
    assert_eq!(taps(&screened), []);
}

fn probed(geometry: &Geometry, listener: [f64; 3]) -> [f32; 2] {
    let mut probe = Probe::default();
    for update in 0..180 {
        let rays = probe.update(f64::from(update) * FRAME_S, geometry, 4, listener.into());
        assert!(rays <= if update < 16 { 4 } else { 0 });
    }
    [probe.surroundings().enclosure, probe.surroundings().open_sky]
}

#[test]
fn probes_measure_the_share_of_the_sky_that_is_covered() {
    let ears = [0.0, 1.7, 0.0];
    assert_eq!(probed(&scene("wood", &[ground()]), ORIGIN), [0.0, 1.0]);
    assert_eq!(
        probed(&scene("wood", &[block([-5.0, 0.0, -5.0], [5.0, 3.0, 5.0])]), ears),
        [1.0, 0.0]
    );

    let [beside_wall, sky] = probed(&scene("wood", &[slab(0.3, 1.0)]), ears);
    assert!((beside_wall - 0.5).abs() < 0.06 && (sky - 0.5).abs() < 0.12, "{beside_wall} {sky}");

    // The roof is the top of a cube round the listener, and so a third of the upper half.
    let roof = [sheet([-3.0, 4.7, -3.0], [3.0, 4.7, 3.0])];
    let [under_roof, sky] = probed(&scene("wood", &roof), ears);
    assert!((under_roof - 1.0 / 3.0).abs() < 0.06 && sky == 0.0, "{under_roof} {sky}");
    assert!((probed(&scene("foliage", &roof), ears)[1] - 0.6).abs() < 0.01);

    let yard = [slab(4.0, 4.0), slab(-4.0, -4.0)]
        .map(|wall| wall.map_vertices(|[x, y, z]| [x, y.min(5.0), z]).unwrap());
    let [in_street, sky] = probed(&scene("wood", &yard), ears);
    assert!(in_street > 0.3 && sky == 1.0, "{in_street} {sky}");
}

#[test]
fn a_probe_glides_as_its_listener_walks_indoors() {
    let geometry = scene("brick", &[ground(), block([0.0, 0.0, -5.0], [20.0, 3.0, 5.0])]);
    let (mut probe, mut last) = (Probe::default(), Surroundings::default());
    for update in 0..480 {
        let now_s = f64::from(update) * FRAME_S;
        probe.update(now_s, &geometry, Probe::DEFAULT_BUDGET, dvec3(5.0 * now_s - 25.0, 1.7, 0.0));
        let now = probe.surroundings();
        assert!(
            (now.enclosure - last.enclosure).abs() < 0.06
                && (now.open_sky - last.open_sky).abs() < 0.06
        );
        last = now;
    }
    assert_eq!(last, Surroundings { enclosure: 1.0, open_sky: 0.0 });
}
