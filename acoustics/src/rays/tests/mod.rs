//! Tests against physics, in scenes small enough to work out by hand.

mod casting;
mod occlusion;
mod scheduling;
mod spaces;

use std::cell::Cell;

use cuecast_shared::level::{Material, Mesh};
use cuecast_shared::{Pose, hash};
use glam::{DVec3, dvec3};

use super::*;

const FRAME_S: f64 = 1.0 / 60.0;
const ORIGIN: [f64; 3] = [0.0; 3];

fn material(name: &str) -> Material {
    Material::named(name).unwrap()
}

fn block(min: [f64; 3], max: [f64; 3]) -> Mesh {
    Mesh::cuboid(min, max).unwrap()
}

/// A rectangle with no thickness, between corners that share one coordinate.
fn sheet(min: [f64; 3], max: [f64; 3]) -> Mesh {
    let across = (0..3).find(|&axis| min[axis] != max[axis]).unwrap();
    let (mut first, mut second) = (min, max);
    (first[across], second[across]) = (max[across], min[across]);
    Mesh::new([min, first, max, second], [[0, 1, 2], [0, 2, 3]]).unwrap()
}

fn flipped(mesh: &Mesh) -> Mesh {
    let triangles = mesh.triangles().iter().map(|&[a, b, c]| [a, c, b]);
    Mesh::new(mesh.vertices().iter().copied(), triangles).unwrap()
}

fn ground() -> Mesh {
    flipped(&sheet([-200.0, 0.0, -200.0], [200.0, 0.0, 200.0]))
}

/// A wall with no way round, between two values of x.
fn slab(from: f64, to: f64) -> Mesh {
    let make = if from == to { sheet } else { block };
    make([from, -90.0, -90.0], [to, 90.0, 90.0])
}

/// The meshes as parts 0, 1 and so on.
fn scene(name: &str, meshes: &[Mesh]) -> Geometry {
    let mut geometry = Geometry::default();
    for (id, mesh) in (0..).zip(meshes) {
        geometry.insert(id, Shape::new(mesh, |_| material(name)), Pose::at(ORIGIN));
    }
    geometry
}

fn leg(source: impl Into<DVec3>, listener: impl Into<DVec3>) -> Leg {
    Leg { id: 0, source: source.into(), listener: listener.into(), importance: 1.0 }
}

/// The answer that a new voice gets.
fn heard(obstacles: &dyn Obstacles, source: [f64; 3], listener: [f64; 3]) -> Occlusion {
    let mut occluder = Occluder::default();
    occluder.update(0.0, obstacles, Occluder::DEFAULT_BUDGET, &[leg(source, listener)]);
    occluder.get(0).unwrap()
}

fn decibels(gains: [f32; 3]) -> [f64; 3] {
    gains.map(|gain| 20.0 * f64::from(gain).log10())
}

/// The largest difference between two sets of gains, in decibels.
fn gap_db(a: [f32; 3], b: [f32; 3]) -> f64 {
    (DVec3::from(decibels(a)) - DVec3::from(decibels(b))).abs().max_element()
}

/// A point with each coordinate from -1 to 1.
fn scatter(seed: u64, salt: u64) -> DVec3 {
    let number = |axis| hash::unit(hash::combine(hash::combine(seed, salt), axis)) * 2.0 - 1.0;
    dvec3(number(0), number(1), number(2))
}

/// A game's ray cast, which counts its rays and cannot tell when its world changes.
struct Counting<'a>(&'a Geometry, Cell<usize>);

impl Obstacles for Counting<'_> {
    fn cast(&self, origin: [f64; 3], direction: [f32; 3], max_m: f32) -> Option<Hit> {
        assert!((glam::Vec3::from(direction).length() - 1.0).abs() < 1e-4 && max_m >= 0.0);
        self.1.set(self.1.get() + 1);
        self.0.cast(origin, direction, max_m)
    }
}
