use std::collections::BTreeMap;

use glam::{DQuat, Quat};

use super::*;

const EAST: [f32; 3] = [1.0, 0.0, 0.0];

#[test]
fn a_hit_has_its_distance_normal_material_and_part() {
    let mesh = block([2.0, -1.0, -1.0], [3.0, 1.0, 1.0]);
    let mesh = mesh.with_surfaces(["wood", "glass"], (0..12).map(|at| u16::from(at < 2))).unwrap();
    let mut geometry = Geometry::default();
    assert_eq!(geometry.cast(ORIGIN, EAST, 9.0), None);
    geometry.insert(7, Shape::new(&mesh, material), Pose::at(ORIGIN));
    let front = Hit {
        distance_m: 2.0,
        normal: [-1.0, 0.0, 0.0],
        material: material("glass"),
        part: Some(7),
    };
    assert_eq!(geometry.cast(ORIGIN, EAST, 9.0), Some(front));
    let back = Hit { distance_m: 0.5, normal: EAST, material: material("wood"), ..front };
    assert_eq!(geometry.cast([2.5, 0.0, 0.0], EAST, 9.0), Some(back));
    assert_eq!(geometry.cast(ORIGIN, EAST, 1.99), None);
    assert_eq!(geometry.cast([f64::NAN; 3], EAST, 9.0), None);
}

#[test]
fn parts_that_come_move_and_go_are_hit_where_they_are() {
    let shape = Shape::new(&block([-1.0; 3], [1.0; 3]), |_| Material::default());
    for far in [DVec3::ZERO, DVec3::splat(9e8)] {
        let (mut geometry, mut poses, mut hits) = (Geometry::default(), BTreeMap::new(), 0);
        for seed in 0..4000 {
            let id = (hash::mix(seed) % (1 + seed / 100)) as u32;
            let turn = Quat::from_scaled_axis(scatter(seed, 0).as_vec3());
            let pose = Pose::at(far + scatter(seed, 1) * 8.0).with_rotation(turn);
            match hash::combine(seed, 9) % 3 {
                0 => assert_eq!(geometry.remove(id).is_some(), poses.remove(&id).is_some()),
                1 if geometry.set_pose(id, pose) => assert!(poses.insert(id, pose).is_some()),
                _ => {
                    geometry.insert(id, shape.clone(), pose);
                    poses.insert(id, pose);
                }
            }
            let (origin, direction) = (far + scatter(seed, 2) * 8.0, scatter(seed, 3).normalize());
            let meet = |pose: &Pose| {
                let back: DQuat =
                    Quat::from_array(pose.rotation()).as_dquat().normalize().inverse();
                let (from, along) =
                    (back * (origin - DVec3::from(pose.position())), back * direction);
                let [low, high] = [-1.0, 1.0].map(|side| (DVec3::splat(side) - from) / along);
                let (enters, leaves) = (low.min(high).max_element(), low.max(high).min_element());
                [enters, leaves].into_iter().find(|&at| enters <= leaves && at >= 0.0)
            };
            let expected = poses.values().filter_map(meet).fold(99.0, f64::min);
            let hit = geometry.cast(origin.into(), direction.as_vec3().into(), 99.0);
            hits += usize::from(hit.is_some());
            let found = hit.map_or(99.0, |hit| hit.distance_m.into());
            assert!((found - expected).abs() < 2e-3, "seed {seed}: {found} for {expected}");
        }
        assert!(hits > 300);
    }
}

#[test]
fn a_clone_moves_its_own_parts() {
    let original = scene("wood", &[slab(3.0, 3.0)]);
    let mut clone = original.clone();
    assert!(clone.set_pose(0, Pose::at(ORIGIN)) && !clone.set_pose(0, Pose::at([f64::NAN; 3])));
    assert_eq!(clone.revision(), original.revision());
    assert!(clone.set_pose(0, Pose::at([1, 0, 0])));
    assert_ne!(clone.revision(), original.revision());
    let distances = [original, clone].map(|it| it.cast(ORIGIN, EAST, 9.0).unwrap().distance_m);
    assert_eq!(distances, [3.0, 4.0]);
}

#[test]
fn no_ray_slips_through_an_edge_or_a_corner() {
    let mesh = block([-3.3, -0.7, -41.0], [0.9, 17.1, 2.3]);
    let geometry = scene("wood", std::slice::from_ref(&mesh));
    for seed in 0..20_000 {
        let corners = mesh.triangles()[seed as usize % 12];
        let [a, b, _] = corners.map(|index| DVec3::from(mesh.vertices()[index as usize]));
        let origin = scatter(seed, 0) * 0.6;
        let direction = (a.lerp(b, scatter(seed, 1).x.max(0.0)) - origin).normalize();
        assert!(geometry.cast(origin.into(), direction.as_vec3().into(), 99.0).is_some(), "{seed}");
    }
}

#[test]
fn flat_and_piled_up_triangles_are_harmless() {
    let flat = Mesh::new([[3, -1, 0], [3, 0, 0], [3, 1, 0]], [[0, 1, 2], [1, 1, 1]]).unwrap();
    assert_eq!(scene("wood", &[flat]).cast(ORIGIN, EAST, 9.0), None);
    // All different, and all with the same bounds, which is the worst case for a hierarchy.
    let tips = (0..5000).map(|at| [3.0, 1.0, f64::from(at) / 5000.0]);
    let vertices = [[3.0, -1.0, -1.0], [3.0, -1.0, 1.0]].into_iter().chain(tips);
    let pile = Mesh::new(vertices, (2..5002).map(|tip| [0, 1, tip])).unwrap();
    assert_eq!(scene("wood", &[pile]).cast(ORIGIN, EAST, 9.0).unwrap().distance_m, 3.0);
}
