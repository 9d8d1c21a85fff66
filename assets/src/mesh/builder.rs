//! Gathers a file's vertices and faces, within a mesh's limits.

use std::collections::HashMap;

use cuecast_shared::level::{Mesh, MeshError};
use glam::DVec3;

#[derive(Default)]
pub(super) struct Builder {
    vertices: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    surfaces: Vec<u16>,
    names: Vec<String>,
    surface_of: HashMap<String, u16>,
}

impl Builder {
    pub fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    pub fn add_vertex(&mut self, vertex: DVec3) -> Result<(), MeshError> {
        if self.vertices.len() == Mesh::MAX_VERTICES {
            return Err(MeshError::TooManyVertices);
        }
        self.vertices.push(vertex);
        Ok(())
    }

    /// The index of a surface, which is added if it is new.
    pub fn surface(&mut self, name: &str) -> Result<u16, MeshError> {
        if let Some(&surface) = self.surface_of.get(name) {
            return Ok(surface);
        }
        let surface = u16::try_from(self.names.len()).map_err(|_| MeshError::TooManySurfaces)?;
        self.names.push(name.to_owned());
        self.surface_of.insert(name.to_owned(), surface);
        Ok(surface)
    }

    pub fn add_triangle(&mut self, corners: [u32; 3], surface: u16) -> Result<(), MeshError> {
        if self.triangles.len() == Mesh::MAX_TRIANGLES {
            return Err(MeshError::TooManyTriangles);
        }
        self.triangles.push(corners);
        self.surfaces.push(surface);
        Ok(())
    }

    /// Adds a face whose corners have been added. It may be concave, as a wall with a doorway is.
    pub fn add_polygon(&mut self, corners: &[u32], surface: u16) -> Result<(), MeshError> {
        let point =
            |at: usize| self.vertices[corners[at] as usize] - self.vertices[corners[0] as usize];
        let fan = 2..corners.len();
        let areas = fan.clone().map(|at| point(at - 1).cross(point(at)));
        let normal: DVec3 = areas.clone().sum();
        if areas.clone().all(|area| area.dot(normal) >= 0.0) {
            return fan.into_iter().try_for_each(|at| {
                self.add_triangle([0, at - 1, at].map(|at| corners[at]), surface)
            });
        }
        let (across, up) = normal.normalize().any_orthonormal_pair();
        let flat = (0..corners.len()).map(|at| [point(at).dot(across), point(at).dot(up)]);
        let mut order: Vec<u32> = Vec::new();
        earcut::Earcut::new().earcut(flat, &[], &mut order);
        let triangles = order.as_chunks().0.iter().map(|triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|at| at as usize);
            let is_forward = (point(b) - point(a)).cross(point(c) - point(a)).dot(normal) >= 0.0;
            if is_forward { [a, b, c] } else { [a, c, b] }.map(|at| corners[at])
        });
        let triangles: Vec<_> = triangles.collect();
        triangles.into_iter().try_for_each(|triangle| self.add_triangle(triangle, surface))
    }

    pub fn finish(self) -> Result<Mesh, MeshError> {
        Mesh::new::<f64>(self.vertices, self.triangles)?.with_surfaces(self.names, self.surfaces)
    }
}
