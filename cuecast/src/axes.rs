//! Other engines' axes and units.

use cuecast_shared::to_position;
use glam::{DMat3, DVec3, Quat};

use crate::Pose;

/// Converts a game's positions and rotations to Cuecast's: metres, right-handed, with Y up and -Z
/// forward. Godot's and Bevy's are the same already.
///
/// ```
/// # use cuecast::*;
/// // Three metres ahead and one to the right.
/// assert_eq!(Axes::UNITY.position([1.0, 0.0, 3.0]), [1.0, 0.0, -3.0]);
/// assert_eq!(Axes::UNREAL.position([300.0, 100.0, 0.0]), [1.0, 0.0, -3.0]);
/// assert_eq!(Axes::pixels(32.0).position([32.0, -96.0, 0.0]), [1.0, 0.0, -3.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axes {
    /// Where each of the game's axes points.
    basis: DMat3,
    units_per_m: f64,
}

impl Axes {
    /// Metres, left-handed, with Y up and Z forward.
    pub const UNITY: Self = Self::new([DVec3::X, DVec3::Y, DVec3::NEG_Z], 1.0);
    /// Centimetres, left-handed, with Z up and X forward.
    pub const UNREAL: Self = Self::new([DVec3::NEG_Z, DVec3::X, DVec3::Y], 100.0);

    /// A 2D game seen from above: X is to the right, Y down the screen and Z into it. Unrotated, a
    /// listener faces up the screen.
    pub const fn pixels(pixels_per_m: f64) -> Self {
        Self::new([DVec3::X, DVec3::Z, DVec3::NEG_Y], pixels_per_m)
    }

    const fn new([x, y, z]: [DVec3; 3], units_per_m: f64) -> Self {
        Self { basis: DMat3::from_cols(x, y, z), units_per_m }
    }

    /// A point, or an offset.
    pub fn position<S: Into<f64>>(&self, position: impl Into<[S; 3]>) -> [f64; 3] {
        (self.basis * to_position(position) / self.units_per_m).into()
    }

    /// A point, and a quaternion `[x, y, z, w]` as the game has it.
    pub fn pose<S: Into<f64>>(
        &self,
        position: impl Into<[S; 3]>,
        rotation: impl Into<[f32; 4]>,
    ) -> Pose {
        let rotation = Quat::from_array(rotation.into());
        // A mirror turns the other way about the same axis.
        let axis = self.basis * rotation.xyz().as_dvec3() * self.basis.determinant();
        Pose::at(self.position(position)).with_rotation(axis.as_vec3().extend(rotation.w))
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_1_SQRT_2 as HALF;

    use glam::Vec3;

    use super::*;

    #[test]
    fn each_engines_quarter_turn_to_the_right_faces_right() {
        let turns = [
            (Axes::UNITY, [0.0, HALF, 0.0, HALF]),
            (Axes::UNREAL, [0.0, 0.0, HALF, HALF]),
            (Axes::pixels(1.0), [0.0, 0.0, HALF, HALF]),
        ];
        for (axes, turn) in turns {
            let rotation = Quat::from_array(axes.pose([0, 0, 0], turn).rotation());
            assert!((rotation * Vec3::NEG_Z).abs_diff_eq(Vec3::X, 1e-6), "{axes:?}");
            assert!((rotation * Vec3::Y).abs_diff_eq(Vec3::Y, 1e-6), "{axes:?}");
        }
    }
}
