//! A generated level: a square of rooms and yards, with a doorway in every wall and some furniture.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use cuecast_shared::hash::{combine, unit};

pub const CELLS: u64 = 8;
pub const CELL_M: f64 = 10.0;
const HEIGHT_M: f64 = 4.0;
const HALF_WALL_M: f64 = 0.15;
const DOOR_M: [f64; 2] = [1.6, 2.4];
/// How far the middle of a face strays from flat, so that fine triangles are not all in one plane.
const ROUGHNESS_M: f64 = 0.02;

/// How many strips each face of each box is cut into, each way. The second is ten times the first.
pub const PLAIN: [usize; 2] = [2, 2];
pub const FINE: [usize; 2] = [5, 8];

/// The door that swings, which the listener passes through.
pub const DOOR: &str = "x-3-3";

type Corners = [[f64; 3]; 2];

/// Writes a level file and its mesh, and gives the level's path and its count of triangles.
pub fn write(folder: &Path, strips: [usize; 2], has_rooms: bool) -> Result<(PathBuf, usize)> {
    let (mut obj, boxes) = (String::new(), boxes());
    for &corners in &boxes {
        write_box(&mut obj, corners, strips)?;
    }
    let mut toml = "format = 1\nmesh = [{ file = 'town.obj', material = 'brick' }]\n".to_owned();
    if has_rooms {
        write_rooms(&mut toml)?;
    }
    std::fs::write(folder.join("town.obj"), obj)?;
    std::fs::write(folder.join("level.toml"), toml)?;
    Ok((folder.join("level.toml"), boxes.len() * 12 * strips[0] * strips[1]))
}

fn cells() -> impl Iterator<Item = [u64; 2]> {
    (0..CELLS * CELLS).map(|it| [it % CELLS, it / CELLS])
}

fn is_roofed([x, z]: [u64; 2]) -> bool {
    x < CELLS && z < CELLS && (x + 2 * z) % 5 != 0
}

fn boxes() -> Vec<Corners> {
    let mut boxes = Vec::new();
    for cell in cells() {
        let [x, z] = cell.map(|it| it as f64 * CELL_M);
        let (far_x, far_z) = (x + CELL_M, z + CELL_M);
        boxes.push([[x, -0.3, z], [far_x, 0.0, far_z]]);
        if is_roofed(cell) {
            boxes.push([[x, HEIGHT_M, z], [far_x, HEIGHT_M + 0.3, far_z]]);
        }
        let [left, right] = [-0.5, 0.5].map(|side| CELL_M / 2.0 + side * DOOR_M[0]);
        for (from, to, y) in [(0.0, left, 0.0), (left, right, DOOR_M[1]), (right, CELL_M, 0.0)] {
            let [near, far] = [-HALF_WALL_M, HALF_WALL_M];
            boxes.push([[far_x + near, y, z + from], [far_x + far, HEIGHT_M, z + to]]);
            boxes.push([[x + from, y, far_z + near], [x + to, HEIGHT_M, far_z + far]]);
        }
        for (item, [width_m, height_m]) in
            [[0.6, HEIGHT_M], [1.2, 1.2], [1.0, 2.0]].into_iter().enumerate()
        {
            let roll = |axis| unit(combine(combine(cell[0] * CELLS + cell[1], item as u64), axis));
            let [x, z] = [x + 1.0 + 7.0 * roll(0), z + 1.0 + 7.0 * roll(1)];
            if item < 2 || roll(2) < 0.6 {
                boxes.push([[x, 0.0, z], [x + width_m, height_m, z + width_m]]);
            }
        }
    }
    boxes
}

fn write_box(obj: &mut String, [min, max]: Corners, strips: [usize; 2]) -> Result<()> {
    for (axis, is_far) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
        let [u, v] = if is_far { [1, 2] } else { [2, 1] }.map(|step| (axis + step) % 3);
        for (j, i) in (0..=strips[1]).flat_map(|j| (0..=strips[0]).map(move |i| (j, i))) {
            let mut point = if is_far { max } else { min };
            point[u] = min[u] + (max[u] - min[u]) * i as f64 / strips[0] as f64;
            point[v] = min[v] + (max[v] - min[v]) * j as f64 / strips[1] as f64;
            if i % strips[0] != 0 && j % strips[1] != 0 {
                point[axis] += ROUGHNESS_M * (unit(combine(obj.len() as u64, 0)) - 0.5);
            }
            writeln!(obj, "v {:.4} {:.4} {:.4}", point[0], point[1], point[2])?;
            if i > 0 && j > 0 {
                let row = strips[0] + 1;
                writeln!(obj, "f -{} -{} -1 -2", row + 2, row + 1)?;
            }
        }
    }
    Ok(())
}

fn write_rooms(toml: &mut String) -> Result<()> {
    let name = |cell @ [x, z]: [u64; 2]| match is_roofed(cell) {
        true => format!("{x}-{z}"),
        false => "outdoors".to_owned(),
    };
    for cell @ [i, k] in cells() {
        let [x, z] = cell.map(|it| it as f64 * CELL_M);
        if is_roofed(cell) {
            let (min, max) = ([x, 0.0, z], [x + CELL_M, HEIGHT_M, z + CELL_M]);
            let keys =
                format!("min = {min:?}, max = {max:?}, material = 'brick', floor = 'carpet'");
            writeln!(toml, "room.{} = {{ {keys} }}", name(cell))?;
        }
        for (axis, next, [dx, dz]) in [("x", [i + 1, k], [1.0, 0.5]), ("z", [i, k + 1], [0.5, 1.0])]
        {
            let (between, position) =
                ([name(cell), name(next)], [x + dx * CELL_M, DOOR_M[1] / 2.0, z + dz * CELL_M]);
            if between[0] != between[1] {
                let keys =
                    format!("between = {between:?}, position = {position:?}, size = {DOOR_M:?}");
                writeln!(toml, "portal.{axis}-{i}-{k} = {{ {keys} }}")?;
            }
        }
    }
    Ok(())
}
