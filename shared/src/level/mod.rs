//! What a level is made of.

mod material;
mod mesh;

pub use material::{Material, MaterialError};
pub use mesh::{Mesh, MeshError};
