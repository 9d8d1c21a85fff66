//! Triangles, as a modelling tool or a game gives them.

use std::fmt;
use std::sync::Arc;

use glam::DVec3;

use crate::is_in_world;

/// Triangles in metres, each on a named surface. A clone shares them.
///
/// Every index is in range and every vertex is a number. Nothing else is asked: triangles may
/// overlap, leave holes, face either way or have no area.
#[derive(Clone, PartialEq)]
pub struct Mesh {
    vertices: Arc<[[f64; 3]]>,
    triangles: Arc<[[u32; 3]]>,
    surface_names: Arc<[String]>,
    surfaces: Arc<[u16]>,
}

/// Why vertices and triangles do not make a [`Mesh`]. Items are counted from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// There is not one triangle.
    #[error("it holds no triangles")]
    Empty,
    /// There are over [`Mesh::MAX_TRIANGLES`].
    #[error("it holds over {max} triangles", max = Mesh::MAX_TRIANGLES)]
    TooManyTriangles,
    /// There are over [`Mesh::MAX_VERTICES`].
    #[error("it holds over {max} vertices", max = Mesh::MAX_VERTICES)]
    TooManyVertices,
    /// There are over [`Mesh::MAX_SURFACES`].
    #[error("it names over {max} surfaces", max = Mesh::MAX_SURFACES)]
    TooManySurfaces,
    /// This vertex is not a place in the world.
    #[error("vertex {0} is not a number, or is over a million kilometres from the origin")]
    Vertex(usize),
    /// This triangle names a vertex that does not exist.
    #[error("triangle {0} names a vertex that does not exist")]
    Index(usize),
    /// This triangle has no surface, or one that has no name.
    #[error("triangle {0} needs exactly one of the named surfaces")]
    Surface(usize),
}

impl Mesh {
    /// Ten times a large level's collision mesh.
    pub const MAX_TRIANGLES: usize = 4_000_000;
    /// Enough that no two triangles need share one.
    pub const MAX_VERTICES: usize = 3 * Self::MAX_TRIANGLES;
    /// The most surface names.
    pub const MAX_SURFACES: usize = 1 << 16;

    /// A mesh with one surface, whose name is empty. Coordinates may be `f32` or `f64`.
    pub fn new<S: Into<f64>>(
        vertices: impl IntoIterator<Item = impl Into<[S; 3]>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<Self, MeshError> {
        let vertices = vertices.into_iter().map(|vertex| vertex.into().map(Into::into));
        let vertices: Arc<[[f64; 3]]> = vertices.take(Self::MAX_VERTICES + 1).collect();
        let triangles: Arc<[_]> = triangles.into_iter().take(Self::MAX_TRIANGLES + 1).collect();
        if triangles.is_empty() {
            return Err(MeshError::Empty);
        } else if triangles.len() > Self::MAX_TRIANGLES {
            return Err(MeshError::TooManyTriangles);
        } else if vertices.len() > Self::MAX_VERTICES {
            return Err(MeshError::TooManyVertices);
        }
        check_vertices(&vertices)?;
        let is_bad = |corners: &[u32; 3]| corners.iter().any(|&it| it as usize >= vertices.len());
        if let Some(triangle) = triangles.iter().position(is_bad) {
            return Err(MeshError::Index(triangle));
        }
        let surfaces = vec![0; triangles.len()].into();
        Ok(Self { vertices, triangles, surface_names: [String::new()].into(), surfaces })
    }

    /// A closed box between two opposite corners.
    pub fn cuboid<S: Into<f64>>(
        corner: impl Into<[S; 3]>,
        opposite: impl Into<[S; 3]>,
    ) -> Result<Self, MeshError> {
        let (corner, opposite) = (crate::to_position(corner), crate::to_position(opposite));
        if !corner.is_finite() || !opposite.is_finite() {
            return Err(MeshError::Vertex(0));
        }
        let ends = [corner.min(opposite), corner.max(opposite)];
        let vertex = |bits: usize| [0, 1, 2].map(|axis| ends[bits >> axis & 1][axis]);
        let sides =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let halves = |[a, b, c, d]: [u32; 4]| [[a, b, c], [a, c, d]];
        Self::new((0..8).map(vertex), sides.into_iter().flat_map(halves))
    }

    /// Names its surfaces, and gives each triangle, in order, the index of its surface's name.
    pub fn with_surfaces(
        self,
        names: impl IntoIterator<Item = impl Into<String>>,
        surfaces: impl IntoIterator<Item = u16>,
    ) -> Result<Self, MeshError> {
        let names = names.into_iter().take(Self::MAX_SURFACES + 1);
        let surface_names: Arc<[String]> = names.map(Into::into).collect();
        let surfaces: Arc<[u16]> = surfaces.into_iter().take(self.triangles.len() + 1).collect();
        if surface_names.len() > Self::MAX_SURFACES {
            return Err(MeshError::TooManySurfaces);
        } else if surfaces.len() != self.triangles.len() {
            return Err(MeshError::Surface(surfaces.len().min(self.triangles.len())));
        }
        match surfaces.iter().position(|&surface| usize::from(surface) >= surface_names.len()) {
            Some(triangle) => Err(MeshError::Surface(triangle)),
            None => Ok(Self { surface_names, surfaces, ..self }),
        }
    }

    /// The same mesh with every vertex moved, as for a change of units or axes.
    pub fn map_vertices(&self, to: impl FnMut([f64; 3]) -> [f64; 3]) -> Result<Self, MeshError> {
        let vertices: Arc<[_]> = self.vertices.iter().copied().map(to).collect();
        check_vertices(&vertices)?;
        Ok(Self { vertices, ..self.clone() })
    }

    /// Positions in metres.
    pub fn vertices(&self) -> &[[f64; 3]] {
        &self.vertices
    }

    /// For each triangle, three indices into [`vertices`](Self::vertices).
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The names of its surfaces. Triangles that a file gave no material are on the one named `""`.
    pub fn surface_names(&self) -> &[String] {
        &self.surface_names
    }

    /// For each triangle, an index into [`surface_names`](Self::surface_names).
    pub fn surfaces(&self) -> &[u16] {
        &self.surfaces
    }

    /// The least and the greatest corner of the box round its triangles.
    pub fn bounds(&self) -> [[f64; 3]; 2] {
        let corners = self.triangles.as_flattened().iter();
        let corners = corners.map(|&index| DVec3::from(self.vertices[index as usize]));
        let nothing = [DVec3::INFINITY, DVec3::NEG_INFINITY];
        corners.fold(nothing, |[min, max], it| [min.min(it), max.max(it)]).map(Into::into)
    }
}

fn check_vertices(vertices: &[[f64; 3]]) -> Result<(), MeshError> {
    let outside = vertices.iter().position(|&vertex| !is_in_world(vertex.into()));
    outside.map_or(Ok(()), |vertex| Err(MeshError::Vertex(vertex)))
}

impl fmt::Debug for Mesh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (triangles, surfaces) = (self.triangles.len(), self.surface_names.len());
        write!(formatter, "Mesh({triangles} triangles on {surfaces} surfaces)")
    }
}

#[cfg(test)]
mod tests {
    use std::iter::repeat_n;

    use super::*;

    const CORNERS: [[f32; 3]; 3] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]];

    #[test]
    fn bad_vertices_indices_and_surfaces_are_named() {
        assert_eq!(Mesh::new(CORNERS, []), Err(MeshError::Empty));
        assert_eq!(Mesh::new(CORNERS, [[0, 1, 2], [0, 1, 3]]), Err(MeshError::Index(1)));
        assert_eq!(Mesh::new([[0.0; 3], [f32::NAN; 3]], [[0; 3]]), Err(MeshError::Vertex(1)));
        let mesh = Mesh::new(CORNERS, [[0, 1, 2]; 2]).unwrap();
        assert_eq!(mesh.map_vertices(|it| it.map(|x| x * 1e12)), Err(MeshError::Vertex(1)));
        assert_eq!(mesh.clone().with_surfaces(["a"], [0, 1]), Err(MeshError::Surface(1)));
        assert_eq!(mesh.with_surfaces(["a"], [0]), Err(MeshError::Surface(1)));
    }

    #[test]
    fn one_triangle_past_the_limit_is_refused() {
        let of = |count| Mesh::new(CORNERS, repeat_n([0, 1, 2], count)).map(|_| ());
        assert_eq!(of(Mesh::MAX_TRIANGLES), Ok(()));
        assert_eq!(of(Mesh::MAX_TRIANGLES + 1), Err(MeshError::TooManyTriangles));
    }

    #[test]
    fn a_cuboid_faces_outwards_whichever_corners_it_is_given() {
        let mesh = Mesh::cuboid([1, -2, 3], [-1, 2, -3]).unwrap();
        assert_eq!(mesh.bounds(), [[-1.0, -2.0, -3.0], [1.0, 2.0, 3.0]]);
        let volume = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|index| DVec3::from(mesh.vertices()[index as usize]));
            a.dot(b.cross(c)) / 6.0
        };
        assert_eq!(mesh.triangles().iter().map(volume).sum::<f64>(), 48.0);
    }
}
