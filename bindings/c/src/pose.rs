//! Positions and rotations, and other engines' axes.

use cuecast::{Axes, Pose};

use crate::pointers::need;
use crate::result::{CuecastResult, Fault, guard};

/// Metres, left-handed, with Y up and Z forward.
pub const CUECAST_AXES_UNITY: u32 = 1;
/// Centimetres, left-handed, with Z up and X forward.
pub const CUECAST_AXES_UNREAL: u32 = 2;

/// Where something is, and which way it faces.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct CuecastPose {
    /// X, Y and Z.
    pub position: [f64; 3],
    /// A quaternion: x, y, z and w. All zeros is no rotation.
    pub rotation: [f32; 4],
}

impl CuecastPose {
    fn quaternion(self) -> [f32; 4] {
        if self.rotation == [0.0; 4] { [0.0, 0.0, 0.0, 1.0] } else { self.rotation }
    }
}

impl From<CuecastPose> for Pose {
    fn from(pose: CuecastPose) -> Self {
        Self::at(pose.position).with_rotation(pose.quaternion())
    }
}

impl From<Pose> for CuecastPose {
    fn from(pose: Pose) -> Self {
        Self { position: pose.position(), rotation: pose.rotation() }
    }
}

/// Converts a pose, in place, from another engine's axes and units. A call's points need it too.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_convert_pose(axes: u32, pose: Option<&mut CuecastPose>) -> CuecastResult {
    guard(|| {
        let axes = match axes {
            CUECAST_AXES_UNITY => Axes::UNITY,
            CUECAST_AXES_UNREAL => Axes::UNREAL,
            _ => return Err(Fault::argument(format!("{axes} is no set of axes"))),
        };
        let pose = need(pose)?;
        *pose = axes.pose(pose.position, pose.quaternion()).into();
        Ok(())
    })
}
