use std::sync::Arc;

use cuecast_shared::Falloff;
use cuecast_shared::hash::{combine, unit};
use cuecast_shared::level::{self, Level, NameId, OUTDOORS};
use glam::DVec3;

use super::*;

fn room(min: [f64; 3], max: [f64; 3], transmission: f32) -> level::Room {
    let mut room = level::Room::cuboid(min, max);
    room.transmission = [transmission; 3];
    room
}

fn site(level: &Level) -> Site {
    Site::new(Arc::new(Layout::new(level)))
}

fn ways(site: &Site, router: &mut Router, position: DVec3, ear: DVec3, range_m: f32) -> Ways {
    let falloff = Falloff::default().with_range(range_m);
    let (origin, ear) = (Origin { position, shape: None }, (site.layout.locate(ear), ear));
    router.ways(site, origin, ear, range_m.into(), |metres| falloff.gain(metres as f32))
}

fn name_at(site: &Site, point: [f64; 3]) -> &str {
    &site.layout.room(site.layout.locate(point.into())).name
}

#[test]
fn priority_then_smallness_decides_where_rooms_overlap() {
    let mut level = Level::default();
    level.add_room("hall", room([0.0; 3], [20.0, 5.0, 20.0], 0.5)).unwrap();
    level.add_room("booth", room([1.0, 0.0, 1.0], [4.0, 3.0, 4.0], 0.2)).unwrap();
    let mut buried = room([10.0, 0.0, 10.0], [12.0, 3.0, 12.0], 0.2);
    buried.priority = -1;
    level.add_room("buried", buried).unwrap();
    level.add_room("attic", room([0.0, 5.0, 0.0], [20.0, 9.0, 21.0], 0.4)).unwrap();
    level.add_room("shed", room([30.0, 0.0, 0.0], [34.0, 3.0, 4.0], 0.1)).unwrap();
    let site = site(&level);
    let points =
        [[2.0, 1.0, 2.0], [2.0, -0.2, 2.0], [11.0, 1.0, 11.0], [8.0, 5.0, 8.0], [25.0, 1.0, 2.0]];
    assert_eq!(points.map(|it| name_at(&site, it)), ["booth", "booth", "hall", "attic", OUTDOORS]);

    let id = |name| site.layout.find_room(NameId::of(name)).unwrap();
    let pairs = [["booth", "hall"], ["booth", OUTDOORS], ["hall", "attic"], ["shed", "hall"]];
    assert_eq!(pairs.map(|[a, b]| site.layout.walls(id(a), id(b))[1]), [0.2, 0.1, 0.4, 0.05]);
}

#[test]
fn a_walk_through_a_thick_wall_s_door_makes_no_jump() {
    let mut level = Level::default();
    level.add_room("west", room([0.0; 3], [10.0, 3.0, 6.0], 0.0)).unwrap();
    level.add_room("east", room([11.0, 0.0, 0.0], [20.0, 3.0, 6.0], 0.0)).unwrap();
    level
        .add_portal("door", level::Portal::new(["east", "west"], [10.5, 1.0, 3.0], [1.0, 2.0]))
        .unwrap();
    let (site, router) = (site(&level), &mut Router::default());
    let loudness = |step: i32| {
        let ear = DVec3::new(8.0 + f64::from(step) / 100.0, 1.5, 3.0);
        let ways = ways(&site, router, DVec3::new(7.0, 1.5, 0.5), ear, 44.0);
        ways.loudness(|metres| Falloff::default().gain(metres as f32))
    };
    let levels: Vec<f32> = (0..600).map(loudness).collect();
    assert!(levels.windows(2).all(|it| it[1] > 0.3 && (it[0] - it[1]).abs() < 0.01), "{levels:?}");
}

#[test]
fn sound_takes_the_long_way_round_a_shut_door() {
    let mut level = Level::default();
    level.add_room("a", room([0.0; 3], [5.0, 3.0, 5.0], 0.0)).unwrap();
    level.add_room("b", room([5.0, 0.0, 0.0], [10.0, 3.0, 5.0], 0.0)).unwrap();
    level.add_room("passage", room([0.0, 0.0, 5.0], [10.0, 3.0, 7.0], 0.0)).unwrap();
    let doors =
        [(["a", "b"], [5.0, 1.0]), (["a", "passage"], [1.0, 5.0]), (["passage", "b"], [9.0, 5.0])];
    for (index, (between, [x, z])) in doors.into_iter().enumerate() {
        level
            .add_portal(&index.to_string(), level::Portal::new(between, [x, 1.0, z], [1.0, 2.0]))
            .unwrap();
    }
    let (site, router) = (&mut site(&level), &mut Router::default());
    let (from, to) = (DVec3::new(2.0, 1.0, 1.0), DVec3::new(8.0, 1.0, 1.0));
    let best = ways(site, router, from, to, 44.0).through[0].clone();
    assert_eq!((&best.portals[..], best.length_m, best.gains), (&[0][..], 6.0, CLEAR));
    router.set_open(site, 0, Some(0.0));
    let best = ways(site, router, from, to, 44.0).through[0].clone();
    assert_eq!(best.portals[..], [1, 2]);
    assert!((best.length_m - 15.06).abs() < 0.01 && best.gains[2] < best.gains[0], "{best:?}");
    assert!(ways(site, router, from, to, 15.0).through.is_empty());
}

/// Storeys of rooms on a grid, some nested or wedge-shaped, with thin and thick walls.
fn random_level(roll: &mut impl FnMut() -> f64) -> Level {
    let (mut level, mut names) = (Level::default(), std::collections::BTreeMap::new());
    let gap_m = [0.0, 0.2, 0.5][(3.0 * roll()) as usize];
    let cells = (0..5).flat_map(|x| (0..2).flat_map(move |y| (0..5).map(move |z| [x, y, z])));
    let size = DVec3::new(8.0, 4.0, 8.0);
    for cell in cells.clone() {
        let (name, min) = (format!("{cell:?}"), cuecast_shared::to_position(cell) * size);
        let transmission = if roll() < 0.8 { 0.0 } else { roll() as f32 };
        let mut outer = room((min + gap_m).into(), (min + size - gap_m).into(), transmission);
        match roll() {
            ..0.15 => continue,
            ..0.25 => drop(outer.points.remove(7)),
            ..0.35 => {
                let (inner, door) = (format!("in {name}"), min + DVec3::new(5.0, 2.0, 4.0));
                level
                    .add_room(
                        &inner,
                        room(
                            (min + 2.0).with_y(min.y + 1.0).into(),
                            (door + DVec3::new(0.0, 1.0, 2.0)).into(),
                            0.0,
                        ),
                    )
                    .unwrap();
                level.add_room(&name, outer).unwrap();
                level
                    .add_portal(&inner, level::Portal::new([&inner, &name], door, [1.0, 2.0]))
                    .unwrap();
                names.insert(cell, name);
                continue;
            }
            _ => {}
        }
        level.add_room(&name, outer).unwrap();
        names.insert(cell, name);
    }
    for (cell, axis) in cells.flat_map(|cell| (0..3).map(move |axis| (cell, axis))) {
        let mut next = cell;
        next[axis] += 1;
        let between = [cell, next].map(|it| names.get(&it).map_or(OUTDOORS, String::as_str));
        let centre = (cuecast_shared::to_position(cell) + 0.5 + DVec3::AXES[axis] / 2.0) * size;
        if roll() < 0.4 && between[0] != between[1] {
            let portal = level::Portal::new(between, centre, [0.5 + 5.0 * roll(), 2.0]);
            level.add_portal(&format!("{cell:?} {axis}"), portal).unwrap();
        }
    }
    level
}

#[test]
fn the_server_never_withholds_what_a_client_would_hear() {
    let (mut heard, mut withheld) = (0, 0);
    for seed in 0..60 {
        let mut question = 0;
        let roll = &mut || {
            question += 1;
            unit(combine(seed, question))
        };
        let mut client = site(&random_level(roll));
        let (mut server, mut router) = (client.clone(), Router::default());
        let (mut gaps, mut earshot) = (Gaps::default(), Earshot::default());
        for trial in 0..600 {
            let portal = (roll() * client.layout.portals.len() as f64) as usize;
            let open = (2.0 * roll() - 1.2).max(0.0) as f32;
            router.set_open(&mut client, portal, Some(open));
            gaps.set_open(&mut server, portal, open);
            let mut place = || {
                let anywhere =
                    DVec3::new(roll(), roll(), roll()) * DVec3::new(44.0, 9.0, 44.0) - 0.5;
                // Walls, floors and doorways are where two machines might disagree.
                let place = match roll() {
                    ..0.3 => {
                        client.layout.portals[(roll() * 8.0) as usize].aperture.nearest(anywhere)
                    }
                    ..0.6 => (anywhere / 4.0).round() * 4.0,
                    _ => anywhere,
                };
                let mut jitter =
                    |metres: f64| (DVec3::new(roll(), roll(), roll()) - 0.5) * 2.0 * metres;
                let place = place + jitter(0.4);
                [place, place + jitter(1.0 / 32.0)]
            };
            let ([position, told_position], [ear, own_ear]) = (place(), place());
            let range_m = 5.0 + 45.0 * roll() as f32;
            gaps.look_as_far_as(f64::from(range_m).min(seed as f64));
            earshot.update(Some((&server, &mut gaps)), [ear].into_iter());
            let whereabouts = Whereabouts::of(&server.layout, Origin { position, shape: None });
            let is_sent = earshot.reaches(&whereabouts, range_m.into());
            let ways = ways(&client, &mut router, told_position, own_ear, range_m);
            let is_heard = ways.loudness(|metres| f32::from(metres < range_m.into())) > 0.0;
            assert!(is_sent || !is_heard, "seed {seed}, trial {trial}: {ways:?} to {ear}");
            heard += u32::from(is_heard && ways.rooms[0] != ways.rooms[1]);
            withheld += u32::from(!is_sent && position.distance(ear) < range_m.into());
        }
    }
    assert!(
        heard > 3000 && withheld > 3000,
        "{heard} heard from another room, {withheld} withheld"
    );
}

#[test]
fn a_sealed_house_is_withheld_in_a_city_too_large_to_search() {
    let mut level = Level::default();
    for house in 0..2000 {
        let (name, x) = (house.to_string(), 6.0 * f64::from(house));
        level.add_room(&name, room([x, 0.0, 0.0], [x + 4.0, 3.0, 4.0], 0.0)).unwrap();
        let door = level::Portal::new([&name, OUTDOORS], [x + 2.0, 1.0, 0.0], [1.0, 2.0]);
        level.add_portal(&name, door).unwrap();
    }
    let (mut site, mut gaps, mut earshot) = (site(&level), Gaps::default(), Earshot::default());
    gaps.look_as_far_as(1000.0);
    let door = site.layout.find_portal(NameId::of("100")).unwrap();
    let origin = Origin { position: DVec3::new(602.0, 1.0, 2.0), shape: None };
    let sound = Whereabouts::of(&site.layout, origin);
    let sent = [1.0, 0.0, 1.0].map(|open| {
        gaps.set_open(&mut site, door, open);
        earshot.update(Some((&site, &mut gaps)), [DVec3::new(2.0, 1.0, 3.0)].into_iter());
        earshot.reaches(&sound, 1000.0)
    });
    assert_eq!(sent, [true, false, true]);
}
