//! The numbers in a glTF file's buffers.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use cuecast_shared::level::Mesh;
use percent_encoding::percent_decode_str;

use super::schema::Root;
use super::{Fault, item};
use crate::Files;
use crate::mesh::MAX_BINARY_MIB;

/// Reads accessors, and loads only the buffers that they use.
pub(super) struct Data<'a> {
    root: &'a Root,
    files: Files<'a>,
    folder: &'a Path,
    /// The binary chunk of a GLB file.
    chunk: Option<&'a [u8]>,
    buffers: HashMap<usize, Cow<'a, [u8]>>,
    loaded_bytes: u64,
}

/// Where some numbers are, and how they are stored.
#[derive(Clone, Copy)]
struct Run {
    view: usize,
    offset: usize,
    count: usize,
    component_type: u32,
    normalized: bool,
}

impl<'a> Data<'a> {
    pub fn new(
        root: &'a Root,
        files: Files<'a>,
        folder: &'a Path,
        chunk: Option<&'a [u8]>,
    ) -> Self {
        Self { root, files, folder, chunk, buffers: HashMap::new(), loaded_bytes: 0 }
    }

    /// The elements of an accessor, which must have `N` numbers each.
    pub fn read<const N: usize>(&mut self, index: usize) -> Result<Vec<[f64; N]>, Fault> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let shape = if N == 1 { "SCALAR" } else { "VEC3" };
        let count = accessor.count;
        if accessor.shape != shape {
            return Err(format!("accessor {index} must be of type {shape}").into());
        } else if count.max(accessor.sparse.as_ref().map_or(0, |it| it.count)) > Mesh::MAX_VERTICES
        {
            return Err(format!("accessor {index} holds over {} items", Mesh::MAX_VERTICES).into());
        }
        let (component_type, normalized) = (accessor.component_type, accessor.normalized);
        let run = |view, offset, count| Run { view, offset, count, component_type, normalized };
        let mut elements = match accessor.buffer_view {
            Some(view) => self.numbers(run(view, accessor.byte_offset, count))?,
            None => vec![[0.0; N]; count],
        };
        if let Some(sparse) = &accessor.sparse {
            let [places, values] = [&sparse.indices, &sparse.values]
                .map(|data| run(data.buffer_view, data.byte_offset, sparse.count));
            let component_type = sparse.indices.component_type;
            let places = self.numbers(Run { component_type, normalized: false, ..places })?;
            for ([place], value) in places.into_iter().zip(self.numbers(values)?) {
                let missing = || format!("accessor {index} has no item {place} to replace");
                *elements.get_mut(place as usize).ok_or_else(missing)? = value;
            }
        }
        Ok(elements)
    }

    fn numbers<const N: usize>(&mut self, run: Run) -> Result<Vec<[f64; N]>, Fault> {
        type Decode = fn(&[u8]) -> f64;
        let (size, full_scale, decode): (usize, f64, Decode) = match run.component_type {
            5120 => (1, 127.0, |it| (it[0] as i8).into()),
            5121 => (1, 255.0, |it| it[0].into()),
            5122 => (2, 32767.0, |it| i16::from_le_bytes([it[0], it[1]]).into()),
            5123 => (2, 65535.0, |it| u16::from_le_bytes([it[0], it[1]]).into()),
            5125 => (4, 1.0, |it| u32::from_le_bytes([it[0], it[1], it[2], it[3]]).into()),
            5126 => (4, 1.0, |it| f32::from_le_bytes([it[0], it[1], it[2], it[3]]).into()),
            other => return Err(format!("there is no component type {other}").into()),
        };
        let view = item(&self.root.buffer_views, run.view, "buffer view")?;
        let stride = view.byte_stride.unwrap_or(0).max(N * size);
        let too_short = || format!("buffer view {} runs past the end of its data", run.view);
        let bytes = self.buffer(view.buffer)?.get(view.byte_offset..);
        let bytes = bytes.and_then(|bytes| bytes.get(..view.byte_length)?.get(run.offset..));
        let elements = bytes.ok_or_else(too_short)?.chunks(stride).take(run.count);
        let number = |bytes: &[u8]| match decode(bytes) {
            value if run.normalized && size < 4 => (value / full_scale).max(-1.0),
            value => value,
        };
        let elements: Vec<[f64; N]> = elements
            .filter(|element| element.len() >= N * size)
            .map(|element| std::array::from_fn(|at| number(&element[at * size..])))
            .collect();
        if elements.len() < run.count { Err(too_short().into()) } else { Ok(elements) }
    }

    fn buffer(&mut self, index: usize) -> Result<&[u8], Fault> {
        let slot = match self.buffers.entry(index) {
            Entry::Occupied(loaded) => return Ok(loaded.into_mut()),
            Entry::Vacant(slot) => slot,
        };
        let bytes = match item(&self.root.buffers, index, "buffer")?.uri.as_deref() {
            None => self.chunk.ok_or_else(|| format!("buffer {index} has no data"))?.into(),
            Some(uri) => Cow::from(load(self.files, self.folder, uri, index)?),
        };
        self.loaded_bytes += bytes.len() as u64;
        if self.loaded_bytes > MAX_BINARY_MIB << 20 {
            return Err(format!("its buffers hold over {MAX_BINARY_MIB} MiB").into());
        }
        Ok(slot.insert(bytes))
    }
}

fn load(files: Files<'_>, folder: &Path, uri: &str, index: usize) -> Result<Vec<u8>, Fault> {
    if uri.starts_with("data:") {
        let encoded = uri.split_once(";base64,").map(|(_, encoded)| encoded.trim_end_matches('='));
        let bytes = encoded.and_then(|encoded| STANDARD_NO_PAD.decode(encoded).ok());
        return bytes.ok_or_else(|| format!("buffer {index} is not valid base64").into());
    }
    // Not every tool escapes a name, so one that exists as it is written is taken as it is.
    let written = uri.replace('\\', "/");
    let decoded = percent_decode_str(&written).decode_utf8_lossy();
    // A network share would be reached by opening it, so this is refused before any look.
    if decoded.contains(':') || decoded.starts_with(['/', '\\']) {
        return Err(format!("buffer {index} must be embedded, or at a relative path").into());
    }
    let path = Some(folder.join(&written)).filter(|path| files.has(path));
    files.read(&path.unwrap_or_else(|| folder.join(&*decoded)), MAX_BINARY_MIB).map_err(Fault::File)
}
