namespace Cuecast
{
    /// <summary>Where something is and which way it faces: metres, right-handed, Y up, -Z forward.</summary>
    public struct Pose
    {
        internal Native.CuecastPose Raw;

        /// <summary>A position, and a quaternion. All zeros is no rotation.</summary>
        public Pose(double x, double y, double z, float qx = 0, float qy = 0, float qz = 0, float qw = 0)
        {
            Raw = new Native.CuecastPose { position0 = x, position1 = y, position2 = z, rotation0 = qx, rotation1 = qy, rotation2 = qz, rotation3 = qw };
        }

        /// <summary>From Unity's axes.</summary>
        public static Pose FromUnity(double x, double y, double z, float qx = 0, float qy = 0, float qz = 0, float qw = 0) =>
            new Pose(x, y, z, qx, qy, qz, qw).From(Native.AXES_UNITY);

        /// <summary>From Unreal's axes and centimetres.</summary>
        public static Pose FromUnreal(double x, double y, double z, float qx = 0, float qy = 0, float qz = 0, float qw = 0) =>
            new Pose(x, y, z, qx, qy, qz, qw).From(Native.AXES_UNREAL);

        Pose From(uint axes)
        {
            Handle.Check(Native.cuecast_convert_pose(axes, ref Raw));
            return this;
        }
    }
}
