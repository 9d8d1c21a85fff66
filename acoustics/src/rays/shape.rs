//! One mesh and its materials, ready for rays.

use std::fmt;
use std::sync::Arc;

use cuecast_shared::hash;
use cuecast_shared::level::{Material, Mesh};
use glam::{DVec3, Vec3, Vec3A};
use obvhs::aabb::Aabb;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::cwbvh::CwBvh;
use obvhs::cwbvh::bvh2_to_cwbvh::bvh2_to_cwbvh;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use obvhs::ray::{Ray, RayHit};
use rustc_hash::FxHashSet;

/// A back face counts as this much farther than it is. So where two solids touch, a ray always
/// meets the one that it enters, and the wall is not seen to end there.
pub(super) const BACK_FACE_BIAS_M: f32 = 0.001;
/// Triangles are widened by this share, so that rounding lets no ray through a shared edge.
const OVERLAP: f32 = 1e-4;

/// A mesh with its materials and its bounding volume hierarchy. A clone shares them.
#[derive(Clone)]
pub struct Shape(Arc<Built>);

struct Built {
    /// Triangles are kept relative to this, so a mesh far from its origin loses no precision.
    centre: DVec3,
    half_size: DVec3,
    tree: CwBvh,
    /// In the order of the tree's leaves.
    triangles: Vec<Triangle>,
    materials: Vec<Material>,
    fingerprint: u64,
}

#[derive(Clone, Copy)]
struct Triangle {
    corner: Vec3,
    sides: [Vec3; 2],
    surface: u16,
}

/// Where a ray met a shape, on the shape's axes.
pub(super) struct Contact {
    pub distance_m: f32,
    /// The distance by which contacts are compared.
    pub biased_m: f32,
    pub normal: Vec3,
    pub material: Material,
}

impl Shape {
    /// Builds the hierarchy, asking for the material of each of the mesh's surface names.
    ///
    /// Triangles with no area, and repeats of a triangle, are left out.
    pub fn new(mesh: &Mesh, mut material_of: impl FnMut(&str) -> Material) -> Self {
        let materials: Vec<_> = mesh.surface_names().iter().map(|name| material_of(name)).collect();
        let [min, max] = mesh.bounds().map(DVec3::from);
        let (centre, half_size) = (min.midpoint(max), (max - min) / 2.0);
        let padding = Vec3A::splat(2.0 * BACK_FACE_BIAS_M + 1e-6 * half_size.max_element() as f32);

        let shares = materials.iter().flat_map(|it| [it.absorption, it.transmission]).flatten();
        let mut fingerprint = shares.fold(0, |all, it| hash::combine(all, it.to_bits().into()));
        let mut seen = FxHashSet::default();
        let (mut triangles, mut boxes) = (Vec::new(), Vec::new());
        for (indices, &surface) in mesh.triangles().iter().zip(mesh.surfaces()) {
            let corners = indices.map(|index| DVec3::from(mesh.vertices()[index as usize]));
            let [a, b, c] = corners.map(|corner| (corner - centre).as_vec3());
            let bits = corners.iter().flat_map(|corner| corner.to_array().map(f64::to_bits));
            let identity = bits.fold(surface.into(), |all, it| hash::mix(all ^ it));
            if (b - a).cross(c - a).try_normalize().is_some() && seen.insert(identity) {
                fingerprint = hash::mix(fingerprint ^ identity);
                triangles.push(Triangle { corner: a, sides: [b - a, c - a], surface });
                let [low, high] = [a.min(b).min(c), a.max(b).max(c)].map(Vec3A::from);
                boxes.push(Aabb::new(low - padding, high + padding));
            }
        }
        let mut tree = build_tree(&boxes);
        let order = std::mem::take(&mut tree.primitive_indices);
        let triangles = order.iter().map(|&index| triangles[index as usize]).collect();
        Self(Arc::new(Built { centre, half_size, tree, triangles, materials, fingerprint }))
    }

    /// The centre of the box round it, and half of that box's size.
    pub(super) fn bounds(&self) -> (DVec3, DVec3) {
        (self.0.centre, self.0.half_size)
    }

    /// A hash of its triangles and materials.
    pub(super) fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    /// Casts a ray that is on its axes and relative to its centre.
    pub(super) fn cast(&self, [origin, direction]: [Vec3A; 2], max_m: f32) -> Option<Contact> {
        let Built { tree, triangles, materials, .. } = &*self.0;
        let mut nearest = None;
        let ray = Ray::new(origin, direction, 0.0, max_m + 2.0 * BACK_FACE_BIAS_M);
        tree.ray_traverse(ray, &mut RayHit::none(), |ray, index| {
            match triangles[index].meet(origin, direction) {
                Some((distance_m, biased_m)) if distance_m <= max_m && biased_m < ray.tmax => {
                    nearest = Some((index, distance_m, biased_m));
                    biased_m
                }
                _ => f32::INFINITY,
            }
        });
        let (index, distance_m, biased_m) = nearest?;
        let Triangle { sides, surface, .. } = triangles[index];
        let normal = sides[0].cross(sides[1]).normalize();
        Some(Contact { distance_m, biased_m, normal, material: materials[usize::from(surface)] })
    }

    /// Whether such a ray meets it at all.
    pub(super) fn blocks(&self, [origin, direction]: [Vec3A; 2], max_m: f32) -> bool {
        let Built { tree, triangles, .. } = &*self.0;
        let ray = Ray::new(origin, direction, 0.0, max_m.next_up());
        !tree.ray_traverse_miss(ray, |_, index| {
            triangles[index]
                .meet(origin, direction)
                .map_or(f32::INFINITY, |(distance_m, _)| distance_m)
        })
    }
}

/// The steps of the crate's own builder, which would also read the clock.
fn build_tree(boxes: &[Aabb]) -> CwBvh {
    if boxes.is_empty() {
        return CwBvh::default();
    }
    let indices = (0..boxes.len() as u32).collect();
    let mut builder = PlocBuilder::with_capacity(boxes.len());
    let mut tree = builder.build(PlocSearchDistance::Medium, boxes, indices, SortPrecision::U64, 3);
    ReinsertionOptimizer::default().run(&mut tree, 0.05, None);
    let mut tree = bvh2_to_cwbvh(&tree, 3, true, false);
    tree.nodes.shrink_to_fit();
    tree
}

impl Triangle {
    /// The true and the biased distance at which a ray meets either side (Möller and Trumbore).
    #[inline]
    fn meet(&self, origin: Vec3A, direction: Vec3A) -> Option<(f32, f32)> {
        let [first, second] = self.sides.map(Vec3A::from);
        let from_corner = origin - Vec3A::from(self.corner);
        let (p, q) = (direction.cross(second), from_corner.cross(first));
        let facing = first.dot(p);
        let scale = facing.recip();
        let (u, v) = (from_corner.dot(p) * scale, direction.dot(q) * scale);
        let distance_m = second.dot(q) * scale;
        // A ray in the triangle's plane makes infinities or non-numbers, which fail these.
        let is_inside = (u >= -OVERLAP) & (v >= -OVERLAP) & (u + v <= 1.0 + OVERLAP);
        let bias_m = if facing > 0.0 { 0.0 } else { BACK_FACE_BIAS_M };
        (is_inside & (distance_m >= 0.0)).then_some((distance_m, distance_m + bias_m))
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Shape({} triangles)", self.0.triangles.len())
    }
}
