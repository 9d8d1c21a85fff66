namespace Cuecast
{
    /// <summary>Where something is and which way it faces: metres, right-handed, Y up, -Z forward.</summary>
    public struct SoundPose
    {
        internal Native.CuecastPose Raw;

        /// <summary>A position, and a quaternion. All zeros is no rotation.</summary>
        public SoundPose(double x, double y, double z, float qx = 0, float qy = 0, float qz = 0, float qw = 0)
        {
            Raw = new Native.CuecastPose { position0 = x, position1 = y, position2 = z, rotation0 = qx, rotation1 = qy, rotation2 = qz, rotation3 = qw };
        }

        /// <summary>To the right.</summary>
        public double X => Raw.position0;

        /// <summary>Up.</summary>
        public double Y => Raw.position1;

        /// <summary>Backwards.</summary>
        public double Z => Raw.position2;

        /// <summary>Its quaternion.</summary>
        public void GetRotation(out float x, out float y, out float z, out float w)
        {
            x = Raw.rotation0; y = Raw.rotation1; z = Raw.rotation2; w = Raw.rotation3;
        }

        /// <summary>From Unity's axes.</summary>
        public static SoundPose FromUnity(double x, double y, double z, float qx = 0, float qy = 0, float qz = 0, float qw = 0) =>
            new SoundPose(x, y, z, qx, qy, qz, qw).From(Native.AXES_UNITY);

        /// <summary>From Unreal's axes and centimetres.</summary>
        public static SoundPose FromUnreal(double x, double y, double z, float qx = 0, float qy = 0, float qz = 0, float qw = 0) =>
            new SoundPose(x, y, z, qx, qy, qz, qw).From(Native.AXES_UNREAL);

        SoundPose From(uint axes)
        {
            Handle.Check(Native.cuecast_convert_pose(axes, ref Raw));
            return this;
        }
    }
}
