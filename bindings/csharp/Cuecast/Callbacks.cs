using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using Cuecast.Interop;

namespace Cuecast
{
    /// <summary>A sound and a player.</summary>
    public struct SoundQuery
    {
        internal Native.CuecastQuery Raw;

        /// <summary>Who would hear it, or asks to play it.</summary>
        public ulong Player => Raw.player;

        /// <summary>Its owner.</summary>
        public ulong? Owner => Raw.owner == Native.NOBODY ? (ulong?)null : Raw.owner;

        /// <summary>Its emitter.</summary>
        public ulong? Emitter => (Raw.flags & Native.QUERY_ON) == 0 ? (ulong?)null : Raw.emitter;

        /// <summary>Where it is, if it is spatial.</summary>
        public SoundPose? Place => (Raw.flags & Native.QUERY_AT) == 0 ? (SoundPose?)null : new SoundPose(Raw.position0, Raw.position1, Raw.position2);

        /// <summary>Whether it is of this cue.</summary>
        public bool Is(SpatialCue cue) => Raw.cue == cue.Id;

        /// <summary>The same.</summary>
        public bool Is(GlobalCue cue) => Raw.cue == cue.Id;
    }

    /// <summary>What a surface does to sound.</summary>
    public struct SoundMaterial
    {
        internal Native.CuecastMaterial Raw;

        /// <summary>One of those that a level can name, such as "brick". Look it up once.</summary>
        public SoundMaterial(string name) : this()
        {
            Handle.Check(Native.cuecast_material(Handle.Encode(name), ref Raw));
        }
    }

    /// <summary>A ray for the game's physics, on Cuecast's axes. Unity's are the same with Z negated.</summary>
    public struct SoundRay
    {
        internal Native.CuecastRay Raw;
        internal bool HasHit;

        /// <summary>Where it starts.</summary>
        public SoundPose Origin => new SoundPose(Raw.origin0, Raw.origin1, Raw.origin2);

        /// <summary>A unit vector, as a position.</summary>
        public SoundPose Direction => new SoundPose(Raw.direction0, Raw.direction1, Raw.direction2);

        /// <summary>How far it goes.</summary>
        public float MaxM => Raw.max_m;

        /// <summary>Says how far along the nearest surface is, which way it faces, and what it is, which by default is concrete.</summary>
        public void Hit(float distanceM, SoundPose normal, SoundMaterial? material = null)
        {
            HasHit = true;
            Raw.distance_m = distanceM;
            Raw.normal0 = (float)normal.X; Raw.normal1 = (float)normal.Y; Raw.normal2 = (float)normal.Z;
            if (material.HasValue) Raw.material = material.Value.Raw;
        }
    }

    /// <summary>The game's own ray cast. Leave out the bodies of whoever makes and hears the sound.</summary>
    public delegate void RayCast(ref SoundRay ray);

    /// <summary>Carries the library's calls to a machine's delegates, and their exceptions round the library.</summary>
    internal sealed class Callbacks
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate uint Judge(IntPtr user, ref Native.CuecastQuery query);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate uint Cast(IntPtr user, ref Native.CuecastRay ray);

        // These keep the functions below alive.
        static readonly Judge KeptFilter = OnFilter, KeptVeto = OnVeto;
        static readonly Cast KeptCast = OnCast;

        public static readonly IntPtr Filterer = Marshal.GetFunctionPointerForDelegate(KeptFilter);
        public static readonly IntPtr Vetoer = Marshal.GetFunctionPointerForDelegate(KeptVeto);
        public static readonly IntPtr Caster = Marshal.GetFunctionPointerForDelegate(KeptCast);

        [ThreadStatic] static Exception thrown;

        public Func<SoundQuery, bool> Filter, Veto;
        public RayCast Obstacles;
        // Weak, so that a delegate which refers to its machine does not keep that for ever.
        GCHandle self;

        public Callbacks() { self = GCHandle.Alloc(this, GCHandleType.Weak); }

        ~Callbacks() { self.Free(); }

        public IntPtr User => GCHandle.ToIntPtr(self);

        /// <summary>Keeps the first for <see cref="Rethrow"/>, and gives the library a no.</summary>
        public static uint Keep(Exception error)
        {
            thrown = thrown ?? error;
            return 0;
        }

        public static void Rethrow()
        {
            Exception error = thrown;
            if (error == null) return;
            thrown = null;
            ExceptionDispatchInfo.Capture(error).Throw();
        }

        static Callbacks Of(IntPtr user) => (Callbacks)GCHandle.FromIntPtr(user).Target;

        static uint Ask(Func<SoundQuery, bool> allow, ref Native.CuecastQuery query)
        {
            try { return allow == null || allow(new SoundQuery { Raw = query }) ? 1u : 0u; }
            catch (Exception error) { return Keep(error); }
        }

        [MonoPInvokeCallback(typeof(Judge))]
        static uint OnFilter(IntPtr user, ref Native.CuecastQuery query) => Ask(Of(user).Filter, ref query);

        [MonoPInvokeCallback(typeof(Judge))]
        static uint OnVeto(IntPtr user, ref Native.CuecastQuery query) => Ask(Of(user).Veto, ref query);

        [MonoPInvokeCallback(typeof(Cast))]
        static uint OnCast(IntPtr user, ref Native.CuecastRay raw)
        {
            var ray = new SoundRay { Raw = raw };
            try { Of(user).Obstacles?.Invoke(ref ray); }
            catch (Exception error) { return Keep(error); }
            raw = ray.Raw;
            return ray.HasHit ? 1u : 0u;
        }
    }
}

// Out of the way of Unity's own.
namespace Cuecast.Interop
{
    /// <summary>IL2CPP lets native code call only a static method that has an attribute of this name.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }
}
