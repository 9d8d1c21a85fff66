//! Where things are: metres, right-handed, Y up.

use glam::{DVec3, Mat3, Quat, Vec3};

/// The farthest that any coordinate may be from the origin: a million kilometres.
pub const WORLD_RADIUS_M: f64 = 1e9;

/// Widens any three-number position, such as an array or a vector from any version of glam.
pub fn to_position<S: Into<f64>>(position: impl Into<[S; 3]>) -> DVec3 {
    DVec3::from_array(position.into().map(Into::into))
}

/// Whether every coordinate is a number within [`WORLD_RADIUS_M`].
pub fn is_in_world(position: DVec3) -> bool {
    position.is_finite() && position.abs().max_element() <= WORLD_RADIUS_M
}

/// A position in metres and an orientation. Unrotated, it faces -Z with +X to its right and +Y up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    position: DVec3,
    rotation: Quat,
}

impl Pose {
    /// An unrotated pose, from anything that converts into `[f32; 3]` or `[f64; 3]`.
    pub fn at<S: Into<f64>>(position: impl Into<[S; 3]>) -> Self {
        Self { position: to_position(position), rotation: Quat::IDENTITY }
    }

    /// Faces `(-sin yaw, 0, -cos yaw)`: a positive yaw turns left.
    #[must_use]
    pub fn with_yaw_deg(self, yaw: f32) -> Self {
        self.with_rotation(Quat::from_rotation_y(yaw.to_radians()))
    }

    /// Takes its orientation from a quaternion `[x, y, z, w]`, which need not be normalised.
    #[must_use]
    pub fn with_rotation(self, rotation: impl Into<[f32; 4]>) -> Self {
        Self { rotation: Quat::from_array(rotation.into()).normalize(), ..self }
    }

    /// Faces along `forward`, with the top of its head towards `up`.
    #[must_use]
    pub fn facing(self, forward: impl Into<[f32; 3]>, up: impl Into<[f32; 3]>) -> Self {
        let back = -Vec3::from_array(forward.into()).normalize();
        let across = Vec3::from_array(up.into()).cross(back);
        // Looking straight along `up` leaves the roll open, and any choice will do.
        let right = across.try_normalize().unwrap_or_else(|| back.any_orthonormal_vector());
        self.with_rotation(Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)))
    }

    /// Where something is that has this offset from it.
    pub(crate) fn carrying(self, offset: Self) -> Self {
        let position = self.position + self.rotation.as_dquat() * offset.position;
        Self { position, rotation: (self.rotation * offset.rotation).normalize() }
    }

    /// The position in metres.
    pub fn position(&self) -> [f64; 3] {
        self.position.to_array()
    }

    /// The orientation as a unit quaternion `[x, y, z, w]`.
    pub fn rotation(&self) -> [f32; 4] {
        self.rotation.to_array()
    }

    /// Whether it is made of numbers and lies within a million kilometres of the origin.
    pub fn is_valid(&self) -> bool {
        is_in_world(self.position) && self.rotation.is_finite()
    }
}

impl<S: Into<f64>> From<[S; 3]> for Pose {
    fn from(position: [S; 3]) -> Self {
        Self::at(position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn facing_minus_x_is_a_quarter_turn_left() {
        let by_vectors = Pose::at([0, 0, 0]).facing([-2.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
        let by_yaw = Pose::at([0, 0, 0]).with_yaw_deg(90.0);
        assert!(by_vectors.rotation.abs_diff_eq(by_yaw.rotation, 1e-6));
    }

    #[test]
    fn looking_straight_up_is_valid() {
        let pose = Pose::at([0, 0, 0]).facing([0.0, 1.0, 0.0], [0.0, 1.0, 0.0]);
        assert!((pose.rotation * Vec3::NEG_Z).abs_diff_eq(Vec3::Y, 1e-6));
    }

    #[test]
    fn non_numbers_and_empty_rotations_are_invalid() {
        assert!(Pose::at(Vec3::ONE).is_valid());
        assert!(!Pose::at([0.0, f64::NAN, 0.0]).is_valid());
        assert!(!Pose::at([2e9, 0.0, 0.0]).is_valid());
        assert!(!Pose::at(DVec3::ONE).with_rotation([0.0; 4]).is_valid());
    }
}
