//! Which way a source faces and how fast it moves, for cones and Doppler.

use glam::{DVec3, Vec3};

use crate::bank::Cue;

/// No source is taken to be faster than this on any axis.
pub const MAX_SPEED_M_S: f32 = 4000.0;
/// Velocity is averaged over about this long, which evens out a game's uneven frames.
const SMOOTHING_S: f32 = 0.06;
/// Something that has not been moved for this long is at rest.
const REST_S: f64 = 0.25;
/// Anything slower counts as still, so that a velocity settles at exactly zero.
const STILL_M_S: f32 = 0.05;
/// A turn of under 5 degrees, or a change of under 0.5 m/s (2.5 cents), is not worth sending.
const SAME_WAY_COSINE: f32 = 0.996;
const SAME_SPEED_M_S: f32 = 0.5;

/// How a source is turned and moving.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// The unit vector that it faces. A point faces no way, and so sounds alike from all sides.
    pub forward: Option<Vec3>,
    /// In metres a second.
    pub velocity: Vec3,
}

impl Motion {
    /// Whether any of a source's motion changes how a cue sounds.
    pub fn matters_to(cue: &Cue) -> bool {
        cue.is_directional() || cue.has_doppler()
    }

    /// Only the parts that change how a cue sounds.
    #[must_use]
    pub fn for_cue(self, cue: &Cue) -> Self {
        let velocity = if cue.has_doppler() { self.velocity } else { Vec3::ZERO };
        Self { forward: self.forward.filter(|_| cue.is_directional()), velocity }
    }

    /// Whether a listener who was told `told` would hear much the same.
    pub fn sounds_like(self, told: Self) -> bool {
        let same_way = match self.forward.zip(told.forward) {
            Some((now, then)) => now.dot(then) > SAME_WAY_COSINE,
            None => self.forward == told.forward,
        };
        let has_stopped = self.velocity == Vec3::ZERO && told.velocity != Vec3::ZERO;
        same_way && !has_stopped && self.velocity.distance(told.velocity) < SAME_SPEED_M_S
    }

    /// A share of the way to another.
    #[must_use]
    pub fn lerp(self, next: Self, share: f32) -> Self {
        let turned = self
            .forward
            .zip(next.forward)
            .and_then(|(from, to)| from.lerp(to, share).try_normalize());
        Self {
            forward: turned.or(self.forward),
            velocity: self.velocity.lerp(next.velocity, share),
        }
    }
}

/// Estimates a velocity from positions that come at uneven times.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gait {
    travelled_m: Vec3,
    elapsed_s: f32,
}

impl Gait {
    /// Notes a move that took `elapsed_s`, which may be 0.
    pub fn step(&mut self, from: DVec3, to: DVec3, elapsed_s: f64) {
        // After a long rest, one move says nothing of how fast it was made.
        if elapsed_s > REST_S {
            *self = Self::default();
            return;
        }
        let kept = 1.0 / (1.0 + elapsed_s as f32 / SMOOTHING_S);
        self.travelled_m = self.travelled_m * kept + (to - from).as_vec3();
        self.elapsed_s = self.elapsed_s * kept + elapsed_s as f32;
    }

    /// The velocity, given how long ago the last move was.
    pub fn velocity(self, idle_s: f64) -> Vec3 {
        let velocity = self.travelled_m / self.elapsed_s;
        let is_moving = idle_s <= REST_S && velocity.is_finite() && velocity.length() > STILL_M_S;
        if is_moving { velocity.clamp_length_max(MAX_SPEED_M_S) } else { Vec3::ZERO }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uneven_frames_give_a_steady_velocity_that_ends_at_rest() {
        let mut gait = Gait::default();
        for elapsed_s in [0.016, 0.03, 0.0, 0.008].repeat(5) {
            gait.step(DVec3::ZERO, DVec3::X * 20.0 * elapsed_s, elapsed_s);
            assert!(gait.velocity(0.0).abs_diff_eq(Vec3::X * 20.0, 1e-3));
        }
        assert_eq!(gait.velocity(0.3), Vec3::ZERO);
        (0..60).for_each(|_| gait.step(DVec3::ZERO, DVec3::ZERO, 0.016));
        assert_eq!(gait.velocity(0.0), Vec3::ZERO);
    }
}
