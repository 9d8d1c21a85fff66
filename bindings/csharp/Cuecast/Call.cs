using System;
using System.Runtime.InteropServices;

namespace Cuecast
{
    /// <summary>A cue that only its owner hears, flat.</summary>
    public struct LocalCue : IEquatable<LocalCue>
    {
        internal ulong Id;

        /// <summary>Whether both stand for the same name.</summary>
        public bool Equals(LocalCue other) => Id == other.Id;

        /// <inheritdoc/>
        public override bool Equals(object other) => other is LocalCue it && Equals(it);

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();

        /// <summary>For the player at this machine.</summary>
        public Call Here() => new Call(Id);

        /// <summary>For one player, whichever machine makes the call.</summary>
        public Call To(ulong player) => new Call(Id).By(player);

        /// <summary>For an emitter's owner.</summary>
        public Call On(ulong emitter) => new Call(Id).On(emitter);
    }

    /// <summary>A cue that is heard from a place. It cannot be played without one.</summary>
    public struct SpatialCue : IEquatable<SpatialCue>
    {
        internal ulong Id;

        /// <summary>Whether both stand for the same name.</summary>
        public bool Equals(SpatialCue other) => Id == other.Id;

        /// <inheritdoc/>
        public override bool Equals(object other) => other is SpatialCue it && Equals(it);

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();

        /// <summary>At a fixed point.</summary>
        public Call At(SoundPose place) => new Call(Id).At(place);

        /// <summary>On an emitter, which it follows.</summary>
        public Call On(ulong emitter) => new Call(Id).On(emitter);
    }

    /// <summary>A cue that is heard anywhere, flat.</summary>
    public struct GlobalCue : IEquatable<GlobalCue>
    {
        internal ulong Id;

        /// <summary>Whether both stand for the same name.</summary>
        public bool Equals(GlobalCue other) => Id == other.Id;

        /// <inheritdoc/>
        public override bool Equals(object other) => other is GlobalCue it && Equals(it);

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();

        /// <summary>On no emitter.</summary>
        public Call Everywhere() => new Call(Id);

        /// <summary>On an emitter, whose owner it takes.</summary>
        public Call On(ulong emitter) => new Call(Id).On(emitter);
    }

    /// <summary>A signal for one play alone.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Setting
    {
        /// <summary>The signal.</summary>
        public Signal Signal;

        /// <summary>Its value.</summary>
        public double Value;
    }

    /// <summary>What can be changed while a sound plays.</summary>
    public enum Change
    {
        /// <summary>Holds it where it is.</summary>
        Pause = Native.CHANGE_PAUSE,
        /// <summary>Lets it go on.</summary>
        Resume = Native.CHANGE_RESUME,
        /// <summary>Jumps to this many seconds.</summary>
        Seek = Native.CHANGE_SEEK,
        /// <summary>Sets its volume, on top of the cue's.</summary>
        VolumeDb = Native.CHANGE_VOLUME_DB,
        /// <summary>Sets its speed, on top of the cue's.</summary>
        Pitch = Native.CHANGE_PITCH,
        /// <summary>Sets a cutoff, or with 0 removes it.</summary>
        LowpassHz = Native.CHANGE_LOWPASS_HZ,
    }

    /// <summary>A cue that is ready to play, stop or change. Each method gives a copy.</summary>
    public struct Call
    {
        internal Native.CuecastCall Raw;
        ulong[] players;
        Setting[] settings;

        internal Call(ulong cue) : this()
        {
            Raw.size = SizeOf<Native.CuecastCall>.Bytes;
            Raw.cue = cue;
        }

        /// <summary>On an emitter.</summary>
        internal Call On(ulong emitter)
        {
            Call call = Flagged(Native.CALL_ON);
            call.Raw.emitter = emitter;
            return call;
        }

        /// <summary>At a point.</summary>
        internal Call At(SoundPose place)
        {
            Call call = Flagged(Native.CALL_AT);
            call.Raw.position0 = place.Raw.position0;
            call.Raw.position1 = place.Raw.position1;
            call.Raw.position2 = place.Raw.position2;
            return call;
        }

        /// <summary>Calls with the same cue, place and key are one sound, whoever makes them and however often.</summary>
        public Call Key(ulong key)
        {
            Call call = Flagged(Native.CALL_KEYED);
            call.Raw.key = key;
            return call;
        }

        /// <summary>Names the player who counts as its owner.</summary>
        public Call By(ulong player)
        {
            Call call = Flagged(Native.CALL_BY);
            call.Raw.instigator = player;
            return call;
        }

        /// <summary>Gives a spatial cue a path, as a bullet has.</summary>
        public Call Towards(SoundPose end)
        {
            Call call = Flagged(Native.CALL_TOWARDS);
            call.Raw.towards0 = end.Raw.position0;
            call.Raw.towards1 = end.Raw.position1;
            call.Raw.towards2 = end.Raw.position2;
            return call;
        }

        /// <summary>Says which world its point is in.</summary>
        public Call InWorld(uint world)
        {
            Call call = Flagged(Native.CALL_IN_WORLD);
            call.Raw.world = world;
            return call;
        }

        /// <summary>Makes it end with a scope.</summary>
        public Call Scope(uint scope)
        {
            Call call = Flagged(Native.CALL_SCOPED);
            call.Raw.scope = scope;
            return call;
        }

        /// <summary>Makes a one-shot end with its emitter.</summary>
        public Call Tied() => Flagged(Native.CALL_TIED);

        /// <summary>Limits it to one team.</summary>
        public Call ToTeam(uint team)
        {
            if ((Raw.flags & Native.CALL_TO_TEAM) != 0) throw new InvalidOperationException("a call has one team at most");
            Call call = Flagged(Native.CALL_TO_TEAM);
            call.Raw.team = team;
            return call;
        }

        /// <summary>Limits it to these players, or to the first `count` of them.</summary>
        public Call ToPlayers(ulong[] only, int? count = null) => Listing(Native.CALL_TO_PLAYERS, only, count);

        /// <summary>Keeps it from them. A call has one team and one list at most, and a player must pass both.</summary>
        public Call Except(ulong[] others, int? count = null) => Listing(Native.CALL_EXCEPT, others, count);

        /// <summary>Sets up to 16 signals for this play alone. Like a list of players, the array is read when the call is made.</summary>
        public Call With(Setting[] signals, int? count = null)
        {
            Call call = this;
            call.settings = signals;
            call.Raw.setting_count = (uint)Handle.Count(signals, count);
            return call;
        }

        /// <summary>On a host, makes it the server's call alone.</summary>
        public Call OnlyOnServer() => Flagged(Native.CALL_ONLY_ON_SERVER);

        /// <summary>On a host, makes it the client's call alone.</summary>
        public Call OnlyOnClient() => Flagged(Native.CALL_ONLY_ON_CLIENT);

        /// <summary>Sets its volume, on top of the cue's.</summary>
        public Call VolumeDb(float db)
        {
            Call call = this;
            call.Raw.volume_db = db;
            return call;
        }

        /// <summary>Sets its speed, on top of the cue's.</summary>
        public Call Pitch(float pitch)
        {
            Call call = this;
            call.Raw.pitch = pitch;
            return call;
        }

        /// <summary>Dulls it above a cutoff.</summary>
        public Call LowpassHz(float hz)
        {
            Call call = this;
            call.Raw.lowpass_hz = hz;
            return call;
        }

        /// <summary>Fades a play in, a stop out, or a change of volume.</summary>
        public Call Fade(float seconds)
        {
            Call call = this;
            call.Raw.fade_s = seconds;
            return call;
        }

        /// <summary>Multiplies its importance.</summary>
        public Call Threat(float threat)
        {
            Call call = this;
            call.Raw.threat = threat;
            return call;
        }

        Call Flagged(uint flag)
        {
            Call call = this;
            call.Raw.flags |= flag;
            return call;
        }

        Call Listing(uint flag, ulong[] list, int? count)
        {
            if ((Raw.flags & (Native.CALL_TO_PLAYERS | Native.CALL_EXCEPT)) != 0) throw new InvalidOperationException("a call has one list of players at most");
            Call call = Flagged(flag);
            call.players = list;
            call.Raw.player_count = (uint)Handle.Count(list, count);
            return call;
        }

        /// <summary>Points the raw call at its lists, which stay where they are until it is disposed of.</summary>
        internal Pins Pin()
        {
            var pins = new Pins();
            Raw.players = Pin(players, ref pins.Players);
            Raw.settings = Pin(settings, ref pins.Settings);
            return pins;
        }

        static IntPtr Pin(Array items, ref GCHandle pin) =>
            items == null ? IntPtr.Zero : (pin = GCHandle.Alloc(items, GCHandleType.Pinned)).AddrOfPinnedObject();

        internal struct Pins : IDisposable
        {
            public GCHandle Players, Settings;

            public void Dispose()
            {
                if (Players.IsAllocated) Players.Free();
                if (Settings.IsAllocated) Settings.Free();
            }
        }
    }
}
