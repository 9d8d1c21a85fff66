//! glTF 2.0, as text or binary: the triangles of its scene, where its nodes put them.

mod data;
mod schema;

use std::path::Path;

use cuecast_shared::is_in_world;
use cuecast_shared::level::{Mesh, MeshError};
use glam::{DAffine3, DMat4, DQuat, DVec3};

use self::data::Data;
use self::schema::{Node, Primitive, Root};
use super::builder::Builder;
use crate::{Error, Files, Text, file};

/// Extensions that keep the triangles in a form that is not read here.
const COMPRESSIONS: [&str; 3] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];

/// The most primitives, and numbers read for them, counting a mesh once for each node that shows
/// it. Only a file that repeats what makes no triangles can reach this before a mesh's own limits.
const MAX_WORK: usize = 4 * Mesh::MAX_VERTICES;

enum Fault {
    /// In the glTF file.
    Content(String),
    /// In another file, which it names.
    File(Error),
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self::Content(message)
    }
}

impl From<MeshError> for Fault {
    fn from(limit: MeshError) -> Self {
        Self::Content(limit.to_string())
    }
}

pub(super) fn read(files: Files<'_>, path: &Path, bytes: &[u8]) -> Result<Mesh, Error> {
    let (json, chunk) = match bytes.starts_with(b"glTF") {
        true => split_binary(bytes).map_err(|message| Error::new(path, message))?,
        false => (bytes, None),
    };
    let root = parse(&Text::decode(path, json)?)?;
    if let Some(name) =
        COMPRESSIONS.iter().find(|it| root.extensions_required.contains(&it.to_string()))
    {
        let help = "export it without mesh compression".to_owned();
        return Err(Error::new(path, format!("is compressed with {name}")).with_help(help));
    }
    let data = Data::new(&root, files, file::folder_of(path), chunk);
    Reader { root: &root, data, mesh: Builder::default(), work: 0 }.scene().map_err(|fault| {
        match fault {
            Fault::Content(message) => Error::new(path, message),
            Fault::File(error) => error.within(format_args!("a buffer of {}", path.display())),
        }
    })
}

/// The JSON of a GLB file, and its binary chunk if it has one.
fn split_binary(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), &'static str> {
    fn chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        let (length, rest) = bytes.split_first_chunk()?;
        rest.get(4..)?.split_at_checked(u32::from_le_bytes(*length) as usize)
    }
    const CUT_SHORT: &str = "is cut short";
    if bytes.get(4..8).ok_or(CUT_SHORT)? != 2u32.to_le_bytes() {
        return Err("is not version 2 of glTF");
    }
    let (json, rest) = bytes.get(12..).and_then(chunk).ok_or(CUT_SHORT)?;
    // Some tools pad the text with zeros, where the format asks for spaces.
    let json = &json[..json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    match rest.get(4..8) {
        Some(b"BIN\0") => Ok((json, Some(chunk(rest).ok_or(CUT_SHORT)?.0))),
        _ => Ok((json, None)),
    }
}

fn parse(text: &Text) -> Result<Root, Error> {
    serde_json::from_str(text.as_str()).map_err(|error| {
        let lines = text.as_str().split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        text.error(offset..offset + 1, format!("is not glTF 2.0: {cause}"))
    })
}

fn item<'a, T>(items: &'a [T], index: usize, kind: &str) -> Result<&'a T, Fault> {
    let missing = || format!("there is no {kind} {index}: the file has {}", items.len());
    Ok(items.get(index).ok_or_else(missing)?)
}

struct Reader<'a> {
    root: &'a Root,
    data: Data<'a>,
    mesh: Builder,
    work: usize,
}

impl Reader<'_> {
    fn scene(mut self) -> Result<Mesh, Fault> {
        let Root { scene, scenes, nodes, meshes, .. } = self.root;
        let mut is_placed = vec![false; nodes.len()];
        let tops: Vec<usize> = if scenes.is_empty() {
            let children = nodes.iter().flat_map(|node| &node.children);
            let children: std::collections::HashSet<_> = children.collect();
            (0..nodes.len()).filter(|node| !children.contains(node)).collect()
        } else {
            item(scenes, *scene, "scene")?.nodes.clone()
        };
        let mut pending: Vec<_> = tops.iter().rev().map(|&top| (top, DAffine3::IDENTITY)).collect();
        while let Some((index, parent)) = pending.pop() {
            let node = item(nodes, index, "node")?;
            let within = |fault| match (fault, &node.name) {
                (Fault::Content(cause), Some(name)) => format!("node `{name}`: {cause}").into(),
                (Fault::Content(cause), None) => format!("node {index}: {cause}").into(),
                (fault, _) => fault,
            };
            if std::mem::replace(&mut is_placed[index], true) {
                return Err(within("it is in the scene twice".to_owned().into()));
            } else if node.extensions.instancing.is_some() {
                let cause = "its instances cannot be read: export without GPU instancing";
                return Err(within(cause.to_owned().into()));
            }
            let transform = parent * transform_of(node);
            if let Some(mesh) = node.mesh {
                for primitive in &item(meshes, mesh, "mesh").map_err(within)?.primitives {
                    self.primitive(primitive, transform).map_err(within)?;
                }
            }
            pending.extend(node.children.iter().rev().map(|&child| (child, transform)));
        }
        Ok(self.mesh.finish()?)
    }

    fn primitive(&mut self, primitive: &Primitive, transform: DAffine3) -> Result<(), Fault> {
        const LIST: u32 = 4;
        const STRIP: u32 = 5;
        const FAN: u32 = 6;
        self.work += 1;
        if self.work > MAX_WORK {
            return Err(MeshError::TooManyVertices.into());
        }
        // The other modes are points and lines.
        let (mode @ LIST..=FAN, Some(positions)) =
            (primitive.mode.unwrap_or(LIST), primitive.attributes.position)
        else {
            return Ok(());
        };
        let positions = self.data.read::<3>(positions)?;
        let order = match primitive.indices {
            Some(indices) => self.data.read::<1>(indices)?.into_flattened(),
            None => (0..positions.len()).map(|index| index as f64).collect(),
        };
        self.work += positions.len() + order.len();

        // Primitives often share one list of vertices, so each adds only those that it uses.
        let mut added = vec![None; positions.len()];
        let mut corners = Vec::with_capacity(order.len());
        for index in order {
            let at = if index >= 0.0 { index as usize } else { usize::MAX };
            let position = DVec3::from(*item(&positions, at, "vertex")?);
            if added[at].is_none() {
                let vertex = transform.transform_point3(position);
                if !is_in_world(vertex) {
                    return Err(MeshError::Vertex(at).into());
                }
                added[at] = Some(self.mesh.vertex_count() as u32);
                self.mesh.add_vertex(vertex)?;
            }
            corners.extend(added[at]);
        }

        let material = primitive.material.map(|at| item(&self.root.materials, at, "material"));
        let surface = self.mesh.surface(material.transpose()?.map_or("", |it| &it.name))?;
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        for last in (2..corners.len()).step_by(if mode == LIST { 3 } else { 1 }) {
            let [a, b, c] = [if mode == FAN { 0 } else { last - 2 }, last - 1, last];
            let is_reversed = is_mirrored != (mode == STRIP && last % 2 == 1);
            let triangle = if is_reversed { [a, c, b] } else { [a, b, c] };
            self.mesh.add_triangle(triangle.map(|at| corners[at]), surface)?;
        }
        Ok(())
    }
}

fn transform_of(node: &Node) -> DAffine3 {
    if let Some(matrix) = &node.matrix {
        return DAffine3::from_mat4(DMat4::from_cols_array(matrix));
    }
    let rotation = node.rotation.map_or(DQuat::IDENTITY, |it| DQuat::from_array(it).normalize());
    let scale = node.scale.map_or(DVec3::ONE, DVec3::from);
    DAffine3::from_scale_rotation_translation(scale, rotation, node.translation.into())
}
