use super::*;

fn walled() -> Geometry {
    scene("brick", &[ground(), block([0.0, 0.0, -40.0], [0.3, 3.0, 40.0])])
}

/// Voices behind the wall that walk along it, the first being the most important.
fn crowd(count: u32, now_s: f64) -> Vec<Leg> {
    let voice = |index: u32| Leg {
        id: index.into(),
        importance: 0.5f32.powi(index as i32),
        ..leg([-2.0 - 0.1 * f64::from(index), 1.0, 3.0 * now_s - 9.0], [5.0, 1.7, 0.0])
    };
    (0..count).map(voice).collect()
}

#[test]
fn the_budget_is_never_exceeded_and_even_a_tiny_one_gets_round_everybody() {
    let geometry = walled();
    for budget in [0, 1, 5, 30, 200, 3000] {
        let (mut occluder, counting) = (Occluder::default(), Counting(&geometry, Cell::new(0)));
        let mut worst_s = 0f64;
        for update in 0..360 {
            let now_s = f64::from(update) * FRAME_S;
            let rays = occluder.update(now_s, &counting, budget, &crowd(20, now_s));
            assert!(rays <= budget && rays == counting.1.take());
            let stalest = (0..20).map(|id| occluder.staleness_s(id).unwrap_or(now_s));
            worst_s = stalest.fold(worst_s, f64::max);
        }
        assert!(budget == 0 || worst_s < 2.0, "{budget} rays: {worst_s} s");
        assert_eq!(occluder.get(19).map(|heard| heard.is_clear()), (budget > 0).then_some(false));
    }
}

#[test]
fn important_voices_are_fresher_and_a_stream_of_new_ones_starves_nobody() {
    let (geometry, mut occluder, mut waits_s) = (walled(), Occluder::default(), [0f64; 2]);
    for update in 0..360 {
        let now_s = f64::from(update) * FRAME_S;
        let mut legs = crowd(40, now_s);
        let shots = (1..9).map(|shot| Leg { id: (update * 100 + 50 + shot) as u64, ..legs[0] });
        legs.extend(shots.collect::<Vec<_>>());
        occluder.update(now_s, &geometry, 400, &legs);
        if update > 120 {
            let now = [0, 39].map(|id| occluder.staleness_s(id).unwrap());
            waits_s = [0, 1].map(|at| waits_s[at].max(now[at]));
        }
    }
    assert!(waits_s[0] * 2.0 < waits_s[1] && waits_s[1] < 2.0, "{waits_s:?}");
}

#[test]
fn a_new_voice_is_muffled_from_its_first_update_however_busy_the_rest_are() {
    let (geometry, mut occluder) = (walled(), Occluder::default());
    for update in 0..60 {
        let now_s = f64::from(update) * FRAME_S;
        occluder.update(now_s, &geometry, 400, &crowd(60, now_s));
    }
    let (source, listener) = ([-5.0, 1.0, 0.0], [5.0, 1.7, 0.0]);
    let shot = Leg { id: 99, importance: 0.0, ..leg(source, listener) };
    occluder.update(1.0, &geometry, 400, &[&crowd(60, 1.0)[..], &[shot]].concat());
    assert_eq!(occluder.get(99), Some(heard(&geometry, source, listener)));

    occluder.update(1.1, &geometry, 400, &[Leg { source: DVec3::NAN, ..shot }]);
    assert_eq!([0, 99].map(|id| occluder.get(id)), [None; 2]);
}

#[test]
fn what_stands_still_costs_nothing_until_a_door_opens() {
    let mut geometry = scene("wood", &[slab(0.0, 0.1)]);
    let (mut occluder, mut now_s) = (Occluder::default(), 0.0);
    let mut run = |obstacles: &dyn Obstacles, updates| {
        let mut rays = 0;
        for _ in 0..updates {
            now_s += FRAME_S;
            rays += occluder.update(now_s, obstacles, 500, &[leg([-3.0; 3], [3.0; 3])]);
        }
        (rays, occluder.get(0).unwrap())
    };
    let (_, shut) = run(&geometry, 70);
    assert_eq!(run(&geometry, 60), (0, shut));

    geometry.set_pose(0, Pose::at([0, 200, 0]));
    let (_, opening) = run(&geometry, 2);
    assert!(!opening.is_clear() && opening.band_gains[1] > shut.band_gains[1]);
    let (_, open) = run(&geometry, 30);
    assert!(open.is_clear() && open.part.is_none());

    // A game's cast that has no revision is asked again now and then.
    assert!((4..=6).contains(&run(&Counting(&geometry, Cell::new(0)), 60).0));
    geometry.set_pose(0, Pose::at(ORIGIN));
    assert_eq!(run(&Counting(&geometry, Cell::new(0)), 45).1, shut);
}

#[test]
fn the_order_of_the_legs_changes_nothing() {
    let geometry = walled();
    let [mut forwards, mut backwards] = [(); 2].map(|()| Occluder::default());
    for update in 0..60 {
        let now_s = f64::from(update) * FRAME_S;
        let mut legs = crowd(20, now_s);
        forwards.update(now_s, &geometry, 200, &legs);
        legs.reverse();
        backwards.update(now_s, &geometry, 200, &legs);
        assert!((0..20).all(|id| forwards.get(id) == backwards.get(id)));
    }
}
