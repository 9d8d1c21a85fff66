//! Sounds that come from a line, an area or a volume, and are heard from their nearest part.

use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::level::NameId;
use crate::to_position;

/// What a sound covers round its emitter, in metres from it on the world's axes. It moves with the
/// emitter, and does not turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape(Arc<Outline>);

/// The kinds of [`Shape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// Straight lines from each point to the next.
    Line,
    /// The ground within a ring of points.
    Area,
    /// The box between its least and its greatest corner.
    Volume,
}

#[derive(Clone, Debug, PartialEq)]
struct Outline {
    form: Form,
    points: Vec<DVec3>,
    room: Option<NameId>,
    radius_m: f64,
}

/// Why points do not make a [`Shape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a line needs 2 to 64 points and an area 3 to 64, each within 20 km of their emitter")]
#[non_exhaustive]
pub struct ShapeError;

impl Shape {
    /// The most points, which keeps a shape within one datagram.
    pub const MAX_POINTS: usize = 64;
    /// The farthest that a point may be from its emitter.
    pub const MAX_RADIUS_M: f64 = 20_000.0;

    /// Straight lines from each point to the next, such as a river or a power line.
    pub fn line<S: Into<f64>>(
        points: impl IntoIterator<Item = impl Into<[S; 3]>>,
    ) -> Result<Self, ShapeError> {
        Self::new(Form::Line, points.into_iter().map(to_position), None)
    }

    /// The ground within a ring of points, such as a lake. It need not be convex.
    pub fn area<S: Into<f64>>(
        points: impl IntoIterator<Item = impl Into<[S; 3]>>,
    ) -> Result<Self, ShapeError> {
        Self::new(Form::Area, points.into_iter().map(to_position), None)
    }

    /// A box between two opposite corners, such as a forest. It is even all over inside.
    pub fn volume<S: Into<f64>>(
        corner: impl Into<[S; 3]>,
        opposite: impl Into<[S; 3]>,
    ) -> Result<Self, ShapeError> {
        Self::new(Form::Volume, [to_position(corner), to_position(opposite)], None)
    }

    /// Says which room of the level it is in, whatever others it reaches into.
    #[must_use]
    pub fn in_room(mut self, room: &str) -> Self {
        Arc::make_mut(&mut self.0).room = Some(NameId::of(room));
        self
    }

    #[doc(hidden)]
    pub fn new(
        form: Form,
        points: impl IntoIterator<Item = DVec3>,
        room: Option<NameId>,
    ) -> Result<Self, ShapeError> {
        let mut points: Vec<DVec3> = points.into_iter().take(Self::MAX_POINTS + 1).collect();
        let counts = match form {
            Form::Line => 2..=Self::MAX_POINTS,
            Form::Area => 3..=Self::MAX_POINTS,
            Form::Volume => 2..=2,
        };
        let is_near = |point: &DVec3| point.abs().cmple(DVec3::splat(Self::MAX_RADIUS_M)).all();
        if !counts.contains(&points.len()) || !points.iter().all(is_near) {
            return Err(ShapeError);
        }
        let mut radius_m = points.iter().map(|point| point.length()).fold(0.0, f64::max);
        if let (Form::Volume, &[a, b]) = (form, &points[..]) {
            (points, radius_m) = (vec![a.min(b), a.max(b)], a.abs().max(b.abs()).length());
        }
        Ok(Self(Arc::new(Outline { form, points, room, radius_m })))
    }

    #[doc(hidden)]
    pub fn parts(&self) -> (Form, &[DVec3], Option<NameId>) {
        (self.0.form, &self.0.points, self.0.room)
    }

    /// No part of it is farther than this from its emitter.
    #[doc(hidden)]
    pub fn radius_m(&self) -> f64 {
        self.0.radius_m
    }

    /// Its nearest part to a point, when its emitter is at `origin`.
    #[doc(hidden)]
    pub fn nearest(&self, origin: DVec3, point: DVec3) -> DVec3 {
        let (points, to) = (&self.0.points[..], point - origin);
        let edges = points.iter().copied().zip(points.iter().copied().cycle().skip(1));
        origin
            + match self.0.form {
                Form::Volume => to.clamp(points[0], points[1]),
                Form::Line => nearest_on(edges.take(points.len() - 1), to),
                Form::Area => {
                    let on_edge = nearest_on(edges.clone(), to);
                    let crosses = |(a, b): &(DVec3, DVec3)| {
                        (a.z > to.z) != (b.z > to.z)
                            && to.x < a.x + (b.x - a.x) * (to.z - a.z) / (b.z - a.z)
                    };
                    let is_inside = edges.filter(crosses).count() % 2 == 1;
                    if is_inside { to.with_y(on_edge.y) } else { on_edge }
                }
            }
    }

    /// The mean direction to it from a point, which shortens where it lies on several sides. The
    /// nearest part alone would leap from bank to bank inside a river's bend.
    #[doc(hidden)]
    pub fn bearing(&self, origin: DVec3, point: DVec3) -> DVec3 {
        let towards = self.nearest(origin, point) - point;
        let (points, to, nearest_m2) = (&self.0.points, point - origin, towards.length_squared());
        let count = match self.0.form {
            Form::Volume => 0,
            Form::Line => points.len() - 1,
            Form::Area => points.len(),
        };
        let (mut sum, mut total) = (DVec3::ZERO, 0.0);
        for index in 0..count {
            let offset = nearest_on([(points[index], points[(index + 1) % points.len()])], to) - to;
            let weight = (nearest_m2 / offset.length_squared().max(1e-9)).powi(4);
            (sum, total) = (sum + offset.normalize_or_zero() * weight, total + weight);
        }
        // Over an area, what is underfoot outweighs its edges.
        let rest = (1.0 - total).max(0.0);
        (sum + towards.normalize_or_zero() * rest) / (total + rest)
    }
}

fn nearest_on(edges: impl IntoIterator<Item = (DVec3, DVec3)>, to: DVec3) -> DVec3 {
    let on_edge = |(a, b): (DVec3, DVec3)| {
        a.lerp(b, ((to - a).dot(b - a) / a.distance_squared(b).max(1e-12)).clamp(0.0, 1.0))
    };
    let nearer =
        |a: DVec3, b: DVec3| if a.distance_squared(to) <= b.distance_squared(to) { a } else { b };
    edges.into_iter().map(on_edge).reduce(nearer).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nearest(shape: &Shape, point: [i32; 3]) -> [f64; 3] {
        shape.nearest(DVec3::ZERO, to_position(point)).round().into()
    }

    #[test]
    fn each_form_is_heard_from_its_nearest_part() {
        let corner = [[0, 0, 0], [10, 0, 0], [10, 0, 4], [4, 0, 4], [4, 0, 10], [0, 0, 10]];
        let (line, area) = (Shape::line(corner).unwrap(), Shape::area(corner).unwrap());
        assert_eq!(nearest(&line, [-3, 0, 6]), [0.0, 0.0, 10.0]);
        assert_eq!(nearest(&area, [-3, 0, 6]), [0.0, 0.0, 6.0]);
        assert_eq!(nearest(&area, [2, 5, 6]), [2.0, 0.0, 6.0]);
        assert_eq!(nearest(&area, [9, 0, 6]), [9.0, 0.0, 4.0]);
        let volume = Shape::volume([5, 5, 5], [-5, 0, -5]).unwrap();
        assert_eq!(
            [[1, 2, 3], [9, 2, 3]].map(|it| nearest(&volume, it)),
            [[1.0, 2.0, 3.0], [5.0, 2.0, 3.0]]
        );
    }

    #[test]
    fn the_bearing_passes_through_the_middle_between_two_banks() {
        let bend =
            Shape::line([[-10, 0, 100], [-10, 0, -100], [10, 0, -100], [10, 0, 100]]).unwrap();
        let across = [-8.0, -0.1, 0.1, 8.0].map(|x| bend.bearing(DVec3::ZERO, DVec3::X * x).x);
        assert!(across[0] < -0.99 && across[3] > 0.99 && across[2] - across[1] < 0.2, "{across:?}");
    }

    #[test]
    fn too_few_too_many_and_unreal_points_are_refused() {
        assert!(Shape::line([[0, 0, 0]]).is_err() && Shape::area([[0, 0, 0]; 2]).is_err());
        assert!(Shape::line([[0, 0, 0]; 64]).is_ok() && Shape::line([[0, 0, 0]; 65]).is_err());
        assert!(Shape::volume([0.0; 3], [f32::NAN; 3]).is_err());
    }
}
