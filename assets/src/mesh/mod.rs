//! Meshes from OBJ and glTF files.

mod builder;
mod gltf;
mod obj;
#[cfg(test)]
mod tests;

use std::path::Path;

use cuecast_shared::level::Mesh;
use glam::DVec3;

use crate::{Error, Files, Text};

/// The largest binary file of a mesh, in mebibytes. Most of a large one is textures.
const MAX_BINARY_MIB: u64 = 1024;

/// Reads an `.obj`, `.gltf` or `.glb` file. Material libraries and textures are never opened.
pub(crate) fn read_mesh(files: Files<'_>, path: impl AsRef<Path>) -> Result<Mesh, Error> {
    let path = path.as_ref();
    let most_mib = if is_obj(path)? { Text::MAX_MIB } else { MAX_BINARY_MIB };
    decode(files, path, &files.read(path, most_mib)?)
}

/// The same for bytes that are already in memory. Errors and relative paths refer to `path`.
pub fn decode_mesh(path: &Path, bytes: &[u8]) -> Result<Mesh, Error> {
    decode(Files::Disk, path, bytes)
}

fn decode(files: Files<'_>, path: &Path, bytes: &[u8]) -> Result<Mesh, Error> {
    if is_obj(path)? {
        obj::read(&Text::decode(path, bytes)?)
    } else {
        gltf::read(files, path, bytes)
    }
}

fn is_obj(path: &Path) -> Result<bool, Error> {
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "obj" => Ok(true),
        "gltf" | "glb" => Ok(false),
        _ => Err(Error::new(path, "is not a kind of mesh file that can be read")
            .with_help("export it as .obj, .gltf or .glb".to_owned())),
    }
}

/// Whether a mesh looks like buildings a hundred times too large, as one in centimetres does.
///
/// Such a mesh is over 200 m each way and has upright walls, which a landscape has not, and yet next
/// to nothing in it is under 2 m across.
pub fn looks_too_large(mesh: &Mesh) -> bool {
    let [min, max] = mesh.bounds().map(DVec3::from);
    let (mut all, mut upright, mut small) = (0, 0, 0);
    for corners in mesh.triangles() {
        let [a, b, c] = corners.map(|index| DVec3::from(mesh.vertices()[index as usize]));
        if let Some(normal) = (b - a).cross(c - a).try_normalize() {
            all += 1;
            upright += usize::from(normal.y.abs() < 0.1);
            small += usize::from(a.distance(b).max(b.distance(c)).max(c.distance(a)) < 2.0);
        }
    }
    (max - min).min_element() > 200.0 && upright * 5 > all && small * 20 < all
}
