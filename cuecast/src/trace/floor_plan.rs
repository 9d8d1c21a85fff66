//! Draws a level from above, for the report's map.

use std::collections::BTreeMap;

use cuecast_acoustics::rooms::Layout;
use cuecast_shared::level::{Level, Part};
use cuecast_shared::trace::{Doorway, FloorPlan, Outline};
use glam::{DVec2, DVec3, Quat, Vec3Swizzles};

/// Enough for a street map, in under 200 kB.
const MAX_WALLS: usize = 6000;
/// A face counts as a wall if its normal is within about 17 degrees of level.
const MAX_SLOPE: f64 = 0.3;

pub(crate) fn draw(level: &Level, layout: &Layout) -> FloorPlan {
    let rooms = level.rooms.iter().map(|(name, (_, hull))| Outline {
        name: name.clone(),
        corners: outline(hull.corners().map(|corner| corner.xz()).collect()),
    });
    let portals = layout.portals.iter().map(|portal| {
        let [first, _, opposite, _] = portal.aperture.corners();
        let ends = [first, opposite].map(|corner| metres(decimetres(corner.xz())));
        Doorway { name: portal.name.clone(), ends, open: portal.open }
    });
    // Faces that lie on one line from above are one wall, as large as them all.
    let mut areas = BTreeMap::new();
    for (ends, area_m2) in level.parts.values().flat_map(upright_faces) {
        *areas.entry(ends).or_insert(0.0) += area_m2;
    }
    let mut walls: Vec<_> = areas.into_iter().collect();
    walls.sort_by(|a, b| b.1.total_cmp(&a.1));
    let walls = walls.into_iter().take(MAX_WALLS).map(|(ends, _)| ends.map(metres));
    FloorPlan { rooms: rooms.collect(), portals: portals.collect(), walls: walls.collect() }
}

/// The ends of each from above, and its area.
fn upright_faces(part: &Part) -> impl Iterator<Item = ([[i64; 2]; 2], f64)> {
    let (turn, origin) = (Quat::from_array(part.pose.rotation()).as_dquat(), part.pose.position());
    part.mesh.triangles().iter().filter_map(move |triangle| {
        let place = |index: u32| turn * DVec3::from(part.mesh.vertices()[index as usize]);
        let [a, b, c] = triangle.map(|index| place(index) + DVec3::from(origin));
        let normal = (b - a).cross(c - a);
        let span = |[from, to]: &[DVec3; 2]| from.xz().distance_squared(to.xz());
        let widest =
            [[a, b], [b, c], [c, a]].into_iter().max_by(|a, b| span(a).total_cmp(&span(b)));
        let mut ends = widest?.map(|end| decimetres(end.xz()));
        ends.sort_unstable();
        let is_wall = normal.y.abs() < MAX_SLOPE * normal.length() && ends[0] != ends[1];
        is_wall.then(|| (ends, normal.length() / 2.0))
    })
}

/// The corners of the convex figure round some points.
fn outline(mut points: Vec<DVec2>) -> Vec<[f64; 2]> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut corners = Vec::new();
    for _side in 0..2 {
        let mut side: Vec<DVec2> = Vec::new();
        for &point in &points {
            while matches!(side[..], [.., a, b] if (b - a).perp_dot(point - a) <= 1e-9) {
                side.pop();
            }
            side.push(point);
        }
        side.pop();
        corners.extend(side.into_iter().map(|corner| metres(decimetres(corner))));
        points.reverse();
    }
    corners
}

fn decimetres(point: DVec2) -> [i64; 2] {
    (point * 10.0).round().to_array().map(|it| it as i64)
}

fn metres(point: [i64; 2]) -> [f64; 2] {
    point.map(|it| it as f64 / 10.0)
}
