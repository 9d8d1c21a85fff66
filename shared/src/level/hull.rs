//! The convex solid that a room fills.

use glam::DVec3;

use crate::shape::ShapeError;
use crate::{Shape, is_in_world};

/// Points this near a plane lie in it.
const FLAT_M: f64 = 1e-4;

/// One flat side of a [`Hull`].
#[derive(Clone, Debug)]
pub struct Face {
    /// Points out of the solid.
    pub normal: DVec3,
    /// Its area in square metres.
    pub area_m2: f64,
    /// Its corners, in order round it.
    pub outline: Vec<DVec3>,
}

impl Face {
    /// How far a point is in front of its plane.
    pub fn height_m(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.outline[0])
    }

    fn edges(&self) -> impl Iterator<Item = DVec3> {
        let next = self.outline.iter().cycle().skip(1);
        self.outline.iter().zip(next).map(|(from, to)| to - from)
    }
}

/// The smallest convex solid that holds some points.
#[derive(Clone, Debug)]
pub struct Hull {
    /// Its sides.
    pub faces: Vec<Face>,
    /// The least and the greatest corner of the box round it.
    pub bounds: [DVec3; 2],
    /// A point well inside.
    pub centre: DVec3,
    /// Its volume in cubic metres.
    pub volume_m3: f64,
}

impl Hull {
    /// The most points. Finding the sides takes time in the fourth power of their number.
    pub const MAX_POINTS: usize = 32;

    /// `None` if there are too many points, one is outside the world, or they enclose no space.
    pub fn new(points: &[[f64; 3]]) -> Option<Self> {
        let points: Vec<DVec3> = points.iter().map(|&point| point.into()).collect();
        let count = points.len();
        if !(4..=Self::MAX_POINTS).contains(&count) || !points.iter().all(|&it| is_in_world(it)) {
            return None;
        }
        let centre = points.iter().sum::<DVec3>() / count as f64;
        let mut faces: Vec<Face> = Vec::new();
        let triples =
            (0..count).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
        for [a, b, c] in triples.map(|triple| triple.map(|index| points[index])) {
            let across = (b - a).cross(c - a);
            let is_known =
                |face: &Face| [a, b, c].iter().all(|&it| face.height_m(it).abs() < FLAT_M);
            if across.length() < FLAT_M || faces.iter().any(is_known) {
                continue;
            }
            let normal = across.normalize() * across.dot(a - centre).signum();
            if points.iter().all(|&point| normal.dot(point - a) < FLAT_M) {
                let in_plane = points.iter().filter(|&&point| normal.dot(point - a) > -FLAT_M);
                faces.push(face(normal, in_plane.copied().collect()));
            }
        }
        let volume_m3: f64 = faces.iter().map(|it| -it.height_m(centre) * it.area_m2 / 3.0).sum();
        let bounds =
            (points.iter()).fold([centre; 2], |[min, max], &it| [min.min(it), max.max(it)]);
        (faces.len() >= 4 && volume_m3 > 1e-3).then_some(Self { faces, bounds, centre, volume_m3 })
    }

    /// How far outside a point is, or less near an edge. It is negative inside.
    pub fn outside_m(&self, point: DVec3) -> f64 {
        self.faces.iter().map(|face| face.height_m(point)).fold(f64::NEG_INFINITY, f64::max)
    }

    /// Its middle, and the box round it as a shape about that.
    pub fn volume(&self) -> Result<(DVec3, Shape), ShapeError> {
        let [min, max] = self.bounds.map(|corner| corner - self.centre);
        Ok((self.centre, Shape::volume(min, max)?))
    }

    /// Every corner, some more than once.
    pub fn corners(&self) -> impl Iterator<Item = DVec3> + Clone {
        self.faces.iter().flat_map(|face| face.outline.iter().copied())
    }

    /// How far one of two hulls would have to move for them only to touch. It is negative, and at
    /// most the gap between them, if they are apart.
    pub fn overlap_m(&self, other: &Self) -> f64 {
        let edges = |hull: &Self| hull.faces.iter().flat_map(Face::edges).collect::<Vec<_>>();
        let (ours, theirs) = (edges(self), edges(other));
        let skew =
            ours.iter().flat_map(|a| theirs.iter().filter_map(|b| a.cross(*b).try_normalize()));
        let axes = self.faces.iter().chain(&other.faces).map(|face| face.normal).chain(skew);
        let span = |hull: &Self, axis: DVec3| {
            let along = hull.corners().map(|corner| axis.dot(corner - self.centre));
            along.fold([f64::MAX, f64::MIN], |[low, high], it| [low.min(it), high.max(it)])
        };
        let overlap = |axis| {
            let ([low, high], [from, to]) = (span(self, axis), span(other, axis));
            (high - from).min(to - low)
        };
        axes.map(overlap).fold(f64::MAX, f64::min)
    }
}

/// Wraps the points of one plane, leaving out any that lie inside the others.
fn face(normal: DVec3, mut points: Vec<DVec3>) -> Face {
    let (across, up) = normal.any_orthonormal_pair();
    let origin = points[0];
    // Rounded, so that the points of an upright edge sort along it.
    let key =
        |point: &DVec3| [across, up].map(|axis| (axis.dot(point - origin) / FLAT_M).round() as i64);
    points.sort_by_key(key);
    let mut outline: Vec<DVec3> = Vec::new();
    for _ in 0..2 {
        let start = outline.len();
        for &point in &points {
            while let [.., a, b] = outline[start..]
                && (b - a).cross(point - b).dot(normal) < FLAT_M * FLAT_M
            {
                outline.pop();
            }
            outline.push(point);
        }
        outline.pop();
        points.reverse();
    }
    let fan = outline.windows(2).map(|pair| (pair[0] - outline[0]).cross(pair[1] - outline[0]));
    Face { normal, area_m2: fan.sum::<DVec3>().length() / 2.0, outline }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::Room;

    fn cuboid(min: [f64; 3], max: [f64; 3]) -> Hull {
        Hull::new(&Room::cuboid(min, max).points).unwrap()
    }

    #[test]
    fn a_box_far_from_the_origin_keeps_its_measurements() {
        let hull = cuboid([3e7, 0.0, 0.0], [3e7 + 20.0, 6.0, 12.0]);
        let area_m2: f64 = hull.faces.iter().map(|face| face.area_m2).sum();
        assert_eq!((hull.faces.len(), area_m2.round(), hull.volume_m3.round()), (6, 864.0, 1440.0));
        assert!((hull.outside_m(DVec3::new(3e7 + 10.0, 1.0, 6.0)) + 1.0).abs() < 1e-6);
    }

    #[test]
    fn repeated_and_buried_points_change_nothing() {
        let wedge = [[0, 0, 0], [4, 0, 0], [0, 0, 4], [0, 3, 0], [4, 3, 0], [0, 3, 4]];
        let extra = [[0, 0, 0], [1, 1, 1], [2, 0, 0], [1, 0, 1]];
        let points: Vec<_> = extra.iter().chain(&wedge).map(|it| it.map(f64::from)).collect();
        let hull = Hull::new(&points).unwrap();
        assert_eq!((hull.faces.len(), (hull.volume_m3 * 1e3).round()), (5, 24_000.0));
        assert!(hull.outside_m(DVec3::new(3.0, 1.0, 3.0)) > 1.0);
    }

    #[test]
    fn flat_and_unreal_points_make_no_hull() {
        assert!(Hull::new(&Room::cuboid([0, 0, 0], [4, 0, 4]).points).is_none());
        assert!(Hull::new(&Room::cuboid([0.0; 3], [4.0, f64::NAN, 4.0]).points).is_none());
        assert!(Hull::new(&[[1.0; 3]; 8]).is_none());
    }

    #[test]
    fn boxes_that_share_a_wall_do_not_overlap() {
        let room = cuboid([0.0; 3], [10.0, 3.0, 6.0]);
        let overlap_m = |x: f64| room.overlap_m(&cuboid([x, 0.0, 0.0], [20.0, 3.0, 6.0]));
        assert_eq!([9.0, 10.0, 12.0].map(|x| overlap_m(x).round()), [1.0, 0.0, -2.0]);
    }
}
