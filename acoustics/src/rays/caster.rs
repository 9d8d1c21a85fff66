//! Casts rays within a count, and makes a game's answers safe to compute with.

use cuecast_shared::level::Material;
use glam::DVec3;

use super::Obstacles;

/// Sources and listeners are raised by this, so that one on a floor is above it even after the
/// wire has rounded its position.
pub(super) const LIFT: DVec3 = DVec3::new(0.0, 0.05, 0.0);
/// How far a ray starts from a surface that it must not hit.
pub(super) const STAND_OFF_M: f64 = 0.005;

/// A surface that a ray met.
#[derive(Clone, Copy, Debug)]
pub(super) struct Face {
    pub point: DVec3,
    pub distance_m: f64,
    /// The unit normal on the side that the ray came from.
    pub normal: DVec3,
    /// Whether that side is its front, so that the ray is entering whatever it bounds.
    pub is_entry: bool,
    pub material: Material,
    pub part: Option<u32>,
}

impl Face {
    /// How far a point is from its plane: positive on the side that the ray came from.
    pub fn height_of(&self, point: DVec3) -> f64 {
        (point - self.point).dot(self.normal)
    }

    /// A point just clear of it, on the side that the ray came from.
    pub fn stand_off(&self) -> DVec3 {
        self.point + self.normal * STAND_OFF_M
    }
}

pub(super) struct Caster<'a> {
    obstacles: &'a dyn Obstacles,
    left: usize,
    ran_out: bool,
}

impl<'a> Caster<'a> {
    pub fn new(obstacles: &'a dyn Obstacles, rays: usize) -> Self {
        Self { obstacles, left: rays, ran_out: false }
    }

    /// The rays that may still be cast.
    pub fn left(&self) -> usize {
        self.left
    }

    /// Whether a ray has been refused, so that what was worked out since is incomplete.
    pub fn ran_out(&self) -> bool {
        self.ran_out
    }

    /// The nearest face along a unit vector. A refused ray finds none.
    pub fn cast(&mut self, origin: DVec3, direction: DVec3, max_m: f64) -> Option<Face> {
        self.spend().then_some(())?;
        let hit = self.obstacles.cast(origin.into(), direction.as_vec3().into(), max_m as f32)?;
        if !(0.0..=max_m as f32).contains(&hit.distance_m) {
            return None;
        }
        let distance_m = f64::from(hit.distance_m);
        let front = DVec3::from(hit.normal.map(f64::from)).normalize_or(-direction);
        let is_entry = front.dot(direction) <= 0.0;
        Some(Face {
            point: origin + direction * distance_m,
            distance_m,
            normal: if is_entry { front } else { -front },
            is_entry,
            material: hit.material.validate().map_or(Material::default(), |()| hit.material),
            part: hit.part,
        })
    }

    /// Whether nothing is known to lie between two points. A refused ray proves nothing clear.
    pub fn is_clear(&mut self, from: DVec3, to: DVec3) -> bool {
        let length_m = from.distance(to);
        let direction = ((to - from) / length_m).as_vec3();
        length_m < 1e-6
            || self.spend()
                && !self.obstacles.blocks(from.into(), direction.into(), length_m as f32)
    }

    fn spend(&mut self) -> bool {
        self.ran_out |= self.left == 0;
        self.left = self.left.saturating_sub(1);
        !self.ran_out
    }
}

/// The share of the way to its target that something with this time constant goes in `elapsed_s`.
pub(super) fn easing(elapsed_s: f64, time_constant_s: f64) -> f32 {
    1.0 - (-elapsed_s.max(0.0) / time_constant_s).exp() as f32
}

/// One of a sequence of directions on the upper half of a sphere, any run of which is even.
pub(super) fn upward_direction(index: u32) -> DVec3 {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    let height = f64::from((index + 1).reverse_bits()) / 2f64.powi(32);
    let (sin, cos) = (f64::from(index) * GOLDEN_ANGLE).sin_cos();
    let radius = (1.0 - height * height).sqrt();
    DVec3::new(radius * cos, height, radius * sin)
}
