//! A rectangle in space: a portal's opening, or a reflector's face.

use glam::{DVec2, DVec3};

/// An upright rectangle, or a level one whose width runs along X.
#[derive(Clone, Copy, Debug)]
pub struct Aperture {
    /// Its middle.
    pub centre: DVec3,
    /// Across, up and through.
    axes: [DVec3; 3],
    half: DVec2,
}

impl Aperture {
    /// `normal` need not be of length 1.
    pub fn new(centre: DVec3, normal: DVec3, size: [f64; 2]) -> Self {
        let through = normal.normalize();
        let across = DVec3::Y.cross(through);
        let across = if across.length() < 1e-3 { DVec3::X } else { across.normalize() };
        Self {
            centre,
            axes: [across, through.cross(across), through],
            half: DVec2::from(size) / 2.0,
        }
    }

    /// How far in front of its plane a point is.
    pub fn height_m(&self, point: DVec3) -> f64 {
        self.axes[2].dot(point - self.centre)
    }

    /// The distance from its middle to a corner.
    pub fn radius_m(&self) -> f64 {
        self.half.length()
    }

    /// Its area in square metres.
    pub fn area_m2(&self) -> f64 {
        4.0 * self.half.element_product()
    }

    /// Its corners, in order round it.
    pub fn corners(&self) -> [DVec3; 4] {
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
            .map(|it| self.at(self.half * DVec2::from(it)))
    }

    /// Its nearest point to another.
    pub fn nearest(&self, point: DVec3) -> DVec3 {
        self.at(self.local(point).truncate().clamp(-self.half, self.half))
    }

    /// Where the shortest way between two points touches it, whichever sides they are on.
    pub fn between(&self, from: DVec3, to: DVec3) -> DVec3 {
        let (from, to) = (self.local(from), self.local(to));
        // With one coordinate held, the way unfolds into a straight line that gives the other.
        let along = |axis: usize, held: Option<f64>| {
            let off = |end: DVec3| {
                held.map_or(end.z.abs(), |held| DVec2::new(end[1 - axis] - held, end.z).length())
            };
            let share = off(from) / (off(from) + off(to)).max(1e-9);
            (from[axis] + (to[axis] - from[axis]) * share).clamp(-self.half[axis], self.half[axis])
        };
        let up = along(1, Some(along(0, None)));
        self.at(DVec2::new(along(0, Some(up)), up))
    }

    fn local(&self, point: DVec3) -> DVec3 {
        self.axes.map(|axis| axis.dot(point - self.centre)).into()
    }

    fn at(&self, place: DVec2) -> DVec3 {
        self.centre + self.axes[0] * place.x + self.axes[1] * place.y
    }
}

#[cfg(test)]
mod tests {
    use cuecast_shared::hash::{combine, unit};

    use super::*;

    #[test]
    fn no_way_through_it_is_much_shorter_than_the_one_found() {
        let door = Aperture::new(DVec3::new(1.0, 1.0, 0.0), DVec3::new(1.0, 0.0, 2.0), [1.0, 2.0]);
        for seed in 0..500 {
            let roll = |question: u64| unit(combine(seed, question)) * 2.0 - 1.0;
            let [from, to] =
                [0, 3].map(|it| DVec3::new(roll(it), roll(it + 1), roll(it + 2)) * 6.0);
            let length_m = |by: DVec3| from.distance(by) + by.distance(to);
            let others =
                (3..200).map(|it| door.at(door.half * DVec2::new(roll(2 * it), roll(2 * it + 1))));
            let best_m = others.map(length_m).fold(f64::MAX, f64::min);
            assert!(length_m(door.between(from, to)) < best_m + 0.05, "seed {seed}");
        }
    }
}
