//! Wavefront OBJ: vertices, faces and the names of their materials.

use cuecast_shared::level::{Mesh, MeshError};
use cuecast_shared::{WORLD_RADIUS_M, is_in_world};
use glam::DVec3;

use super::builder::Builder;
use crate::{Error, Text};

/// The most corners of one face. Cutting up a concave one can take time in the square of this.
const MAX_CORNERS: usize = 4096;

pub(super) fn read(text: &Text) -> Result<Mesh, Error> {
    let mut reader = Reader { text, mesh: Builder::default() };
    // Vertices come first, because some tools write faces ahead of the vertices that they use.
    for_each_statement(text, |keyword, words| match keyword {
        "v" | "V" => reader.vertex(keyword, words),
        "surf" => Err(error(text, keyword, "curved surfaces cannot be read")
            .with_help("export them as polygons".to_owned())),
        // A damaged vertex that was passed over would shift every index after it.
        _ if !keyword.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
            && keyword != "curv2" =>
        {
            Err(error(text, keyword, "expected a keyword, such as `v` or `f`"))
        }
        _ => Ok(()),
    })?;

    let (mut vertices_so_far, mut corners) = (0, Vec::new());
    let (mut material, mut surface) = (String::new(), None);
    for_each_statement(text, |keyword, words| {
        let over_limit = |limit: MeshError| error(text, keyword, limit.to_string());
        match keyword {
            "v" | "V" => vertices_so_far += 1,
            "f" | "F" | "fo" => {
                if !(2..=MAX_CORNERS).contains(&words.len()) {
                    let message = format!("a face needs 3 to {MAX_CORNERS} corners");
                    return Err(error(text, keyword, message));
                }
                corners.clear();
                for word in words {
                    corners.push(reader.index(word, vertices_so_far)?);
                }
                let known = surface.map_or_else(|| reader.mesh.surface(&material), Ok);
                let surface = *surface.insert(known.map_err(over_limit)?);
                // Some tools write a loose edge as a face with two corners, which adds nothing.
                reader.mesh.add_polygon(&corners, surface).map_err(over_limit)?;
            }
            _ if keyword.eq_ignore_ascii_case("usemtl") => {
                (material, surface) = (words.join(" "), None);
            }
            _ => {}
        }
        Ok(())
    })?;
    reader.mesh.finish().map_err(|fault| Error::new(text.path(), fault.to_string()))
}

/// Calls back with each statement's keyword and other words, all of them slices of the text.
fn for_each_statement<'a>(
    text: &'a Text,
    mut visit: impl FnMut(&'a str, &[&'a str]) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut words: Vec<&str> = Vec::new();
    for line in text.as_str().lines().chain([""]) {
        for word in line.split_whitespace() {
            // A name may hold the sign, as in `Material #25`, and `-1.#IND` is how some runtimes
            // print what is not a number.
            let is_name = words.first().is_some_and(|first| first.eq_ignore_ascii_case("usemtl"));
            match word.split_once('#') {
                Some((before, _)) if word == "#" || !is_name && !before.ends_with('.') => {
                    words.extend(Some(before).filter(|before| !before.is_empty()));
                    break;
                }
                _ => words.push(word),
            }
        }
        if let Some(kept) = words.last().and_then(|last| last.strip_suffix('\\')) {
            words.pop();
            words.extend(Some(kept).filter(|kept| !kept.is_empty()));
        } else if let Some((keyword, rest)) = words.split_first() {
            visit(keyword, rest)?;
            words.clear();
        }
    }
    Ok(())
}

/// An error that underlines a word, which must be a slice of the text.
fn error(text: &Text, word: &str, message: impl Into<String>) -> Error {
    let start = word.as_ptr().addr() - text.as_str().as_ptr().addr();
    text.error(start..start + word.len(), message)
}

struct Reader<'a> {
    text: &'a Text,
    mesh: Builder,
}

impl Reader<'_> {
    /// Whatever follows the three coordinates is a weight or a colour.
    fn vertex(&mut self, keyword: &str, words: &[&str]) -> Result<(), Error> {
        let [x, y, z, ..] = words else {
            return Err(error(self.text, keyword, "a vertex needs three coordinates"));
        };
        let vertex = DVec3::new(self.coordinate(x)?, self.coordinate(y)?, self.coordinate(z)?);
        self.mesh.add_vertex(vertex).map_err(|limit| error(self.text, keyword, limit.to_string()))
    }

    fn coordinate(&self, word: &str) -> Result<f64, Error> {
        // An exporter that follows its user's language writes decimal commas. None groups digits.
        let with_comma = || word.trim_end_matches(',').replacen(',', ".", 1).parse();
        match word.parse().or_else(|_| with_comma()) {
            Ok(value) if is_in_world(DVec3::splat(value)) => Ok(value),
            Ok(value) if f64::is_finite(value) => {
                let message = format!("a coordinate must be within {WORLD_RADIUS_M:e} of 0");
                Err(error(self.text, word, message))
            }
            _ => Err(error(self.text, word, "a coordinate must be a finite number")),
        }
    }

    /// The vertex of a corner such as `7`, `7/2/3` or `-1//3`.
    fn index(&self, word: &str, vertices_so_far: usize) -> Result<u32, Error> {
        let number = word.split('/').next().unwrap_or(word);
        let count = self.mesh.vertex_count() as i64;
        let message = match number.parse::<i64>() {
            Ok(index @ 1..) if index <= count => return Ok(index as u32 - 1),
            Ok(back @ ..0) if back >= -(vertices_so_far as i64) => {
                return Ok((vertices_so_far as i64 + back) as u32);
            }
            Ok(0) => "there is no vertex 0: they are counted from 1".to_owned(),
            Ok(index @ 1..) => format!("there is no vertex {index}: the file has {count}"),
            Ok(back) => format!("there is no vertex {back}: {vertices_so_far} come before this"),
            Err(_) => "expected the number of a vertex".to_owned(),
        };
        Err(error(self.text, word, message))
    }
}
