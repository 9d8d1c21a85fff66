//! A level's parts, each a shape with a pose.

use std::fmt;
use std::sync::Arc;

use cuecast_shared::{Pose, hash};
use glam::{DMat3, DQuat, DVec3, Quat, Vec3, Vec3A};
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::ray::{Ray, RayHit};
use rustc_hash::FxHashMap;

use super::shape::{BACK_FACE_BIAS_M, Contact};
use super::{Hit, Obstacles, Shape};

/// Parts that rays can hit, under ids of the caller's choosing.
///
/// A clone costs nothing. Its parts move apart from the original's, and still share their shapes.
#[derive(Clone, Default)]
pub struct Geometry(Arc<Parts>);

#[derive(Clone, Default)]
struct Parts {
    slots: Vec<Option<Part>>,
    free_slots: Vec<u32>,
    slot_of: FxHashMap<u32, u32>,
    /// Over the slots. It is in single precision, with boxes padded to make up for that.
    tree: Bvh2,
    revision: u64,
}

#[derive(Clone)]
struct Part {
    id: u32,
    shape: Shape,
    pose: Pose,
    rotation: DMat3,
    /// Where the shape's centre is in the world.
    centre: DVec3,
}

impl Geometry {
    /// Adds a part, in place of any with that id. Returns false, and changes nothing, if the pose
    /// is not valid.
    pub fn insert(&mut self, id: u32, shape: Shape, pose: Pose) -> bool {
        if !pose.is_valid() {
            return false;
        }
        let parts = Arc::make_mut(&mut self.0);
        let numbers = pose.position().into_iter().chain(pose.rotation().map(f64::from));
        let change = numbers.map(f64::to_bits).chain([id.into(), shape.fingerprint()]);
        parts.revision = change.fold(parts.revision, hash::combine);

        let part = Part::new(id, shape, pose);
        if let Some(&slot) = parts.slot_of.get(&id) {
            parts.tree.move_primitive(part.bounds(), slot);
            parts.slots[slot as usize] = Some(part);
        } else {
            let slot = parts.free_slots.pop().unwrap_or_else(|| {
                parts.slots.push(None);
                parts.slots.len() as u32 - 1
            });
            parts.slot_of.insert(id, slot);
            parts.tree.insert_primitive(part.bounds(), slot);
            parts.slots[slot as usize] = Some(part);
        }
        true
    }

    /// Moves a part. Returns false if there is none with that id, or the pose is not valid.
    pub fn set_pose(&mut self, id: u32, pose: Pose) -> bool {
        let Some(part) = self.part(id) else { return false };
        part.pose == pose || self.insert(id, part.shape.clone(), pose)
    }

    /// Takes a part out, and returns its shape.
    pub fn remove(&mut self, id: u32) -> Option<Shape> {
        self.part(id)?;
        let parts = Arc::make_mut(&mut self.0);
        let slot = parts.slot_of.remove(&id)?;
        parts.revision = hash::combine(parts.revision, id.into());
        parts.tree.remove_primitive(slot);
        parts.free_slots.push(slot);
        parts.slots[slot as usize].take().map(|part| part.shape)
    }

    /// Whether it has no parts.
    pub fn is_empty(&self) -> bool {
        self.0.slot_of.is_empty()
    }

    fn part(&self, id: u32) -> Option<&Part> {
        self.0.slots[*self.0.slot_of.get(&id)? as usize].as_ref()
    }
}

#[doc(hidden)]
impl Obstacles for Geometry {
    fn cast(&self, origin: [f64; 3], direction: [f32; 3], max_m: f32) -> Option<Hit> {
        let mut nearest: Option<(&Part, Contact)> = None;
        let ray = rough_ray(origin, direction, max_m)?;
        self.0.tree.ray_traverse(ray, &mut RayHit::none(), |ray, leaf| {
            let part = self.0.at_leaf(leaf);
            match part.shape.cast(part.local(origin, direction), max_m.min(ray.tmax)) {
                Some(contact) if contact.biased_m < ray.tmax => {
                    nearest.insert((part, contact)).1.biased_m
                }
                _ => f32::INFINITY,
            }
        });
        let (part, Contact { distance_m, normal, material, .. }) = nearest?;
        let normal: Vec3 = (part.rotation * normal.as_dvec3()).as_vec3();
        Some(Hit { distance_m, normal: normal.into(), material, part: Some(part.id) })
    }

    fn blocks(&self, origin: [f64; 3], direction: [f32; 3], max_m: f32) -> bool {
        let Some(ray) = rough_ray(origin, direction, max_m) else { return false };
        !self.0.tree.ray_traverse_miss(ray, |_, leaf| {
            let part = self.0.at_leaf(leaf);
            if part.shape.blocks(part.local(origin, direction), max_m) {
                0.0
            } else {
                f32::INFINITY
            }
        })
    }

    fn revision(&self) -> Option<u64> {
        Some(self.0.revision)
    }
}

/// For the tree of parts. `None` if it is no ray.
fn rough_ray(origin: [f64; 3], direction: [f32; 3], max_m: f32) -> Option<Ray> {
    let (origin, direction) = (DVec3::from(origin).as_vec3a(), Vec3A::from(direction));
    (origin.is_finite() && direction.is_finite() && max_m >= 0.0)
        .then(|| Ray::new(origin, direction, 0.0, max_m + 2.0 * BACK_FACE_BIAS_M))
}

impl Parts {
    fn at_leaf(&self, leaf: usize) -> &Part {
        let part = self.slots[self.tree.primitive_indices[leaf] as usize].as_ref();
        part.expect("the tree holds only slots that are in use")
    }
}

impl Part {
    fn new(id: u32, shape: Shape, pose: Pose) -> Self {
        let rotation: DQuat = Quat::from_array(pose.rotation()).as_dquat();
        let rotation = DMat3::from_quat(rotation.normalize());
        let centre = DVec3::from(pose.position()) + rotation * shape.bounds().0;
        Self { id, shape, pose, rotation, centre }
    }

    fn bounds(&self) -> Aabb {
        let half_size = self.rotation.abs() * self.shape.bounds().1;
        let reach = half_size + 0.01 + 1e-6 * (self.centre.abs() + half_size).max_element();
        Aabb::new((self.centre - reach).as_vec3a(), (self.centre + reach).as_vec3a())
    }

    /// A ray's origin and direction on its shape's axes, relative to its centre.
    fn local(&self, origin: [f64; 3], direction: [f32; 3]) -> [Vec3A; 2] {
        let ray = [DVec3::from(origin) - self.centre, Vec3::from(direction).as_dvec3()];
        ray.map(|it| (self.rotation.transpose() * it).as_vec3a())
    }
}

impl fmt::Debug for Geometry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Geometry({} parts)", self.0.slot_of.len())
    }
}
