using System;

namespace Cuecast
{
    /// <summary>Every sound that a game declares. Look each name up once, and keep what it gives.</summary>
    public sealed class Bank : Handle
    {
        /// <summary>Reads a TOML or packed bank. One for a server keeps no samples.</summary>
        public Bank(string path, bool forServer = false)
        {
            Check(forServer ? Native.cuecast_load_bank_for_server(Encode(path), out Id) : Native.cuecast_load_bank(Encode(path), out Id));
        }

        /// <summary>Reads one from files that the game holds. `read` gives the bytes at a path with forward slashes, or null. It is also asked for subtitles that may not be there.</summary>
        public Bank(string path, Func<string, byte[]> read)
        {
            using (var files = new Files(read)) Check(Native.cuecast_load_bank_with(Encode(path), Files.Reader, files.User, out Id));
        }

        /// <summary>Looks up a local cue.</summary>
        public LocalCue Local(string name) => new LocalCue { Id = Find(Native.KIND_LOCAL_CUE, name) };

        /// <summary>Looks up a spatial cue.</summary>
        public SpatialCue Spatial(string name) => new SpatialCue { Id = Find(Native.KIND_SPATIAL_CUE, name) };

        /// <summary>Looks up a global cue.</summary>
        public GlobalCue Global(string name) => new GlobalCue { Id = Find(Native.KIND_GLOBAL_CUE, name) };

        /// <summary>Looks up a signal.</summary>
        public Signal Signal(string name) => new Signal { Id = Find(Native.KIND_SIGNAL, name) };

        /// <summary>Looks up a group.</summary>
        public SoundGroup Group(string name) => new SoundGroup { Id = Find(Native.KIND_GROUP, name) };

        /// <summary>Looks up a control.</summary>
        public Control Control(string name) => new Control { Id = Find(Native.KIND_CONTROL, name) };

        /// <summary>Looks up a mix.</summary>
        public Mix Mix(string name) => new Mix { Id = Find(Native.KIND_MIX, name) };

        ulong Find(uint kind, string name)
        {
            Done(Native.cuecast_find(Id, kind, Encode(name), out ulong found));
            return found;
        }
    }

    /// <summary>Walls, rooms, portals and standing sounds.</summary>
    public sealed class Level : Handle
    {
        /// <summary>Reads a level. One for a server has no meshes.</summary>
        public Level(string path, bool forServer = false)
        {
            Check(forServer ? Native.cuecast_load_level_for_server(Encode(path), out Id) : Native.cuecast_load_level(Encode(path), out Id));
        }

        /// <summary>Reads one from files that the game holds, as a bank can be.</summary>
        public Level(string path, Func<string, byte[]> read)
        {
            using (var files = new Files(read)) Check(Native.cuecast_load_level_with(Encode(path), Files.Reader, files.User, out Id));
        }
    }

    /// <summary>A value that cues follow.</summary>
    public struct Signal : IEquatable<Signal>
    {
        internal ulong Id;

        /// <summary>Whether both stand for the same name.</summary>
        public bool Equals(Signal other) => Id == other.Id;

        /// <inheritdoc/>
        public override bool Equals(object other) => other is Signal it && Equals(it);

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();
    }

    /// <summary>A group of cues.</summary>
    public struct SoundGroup : IEquatable<SoundGroup>
    {
        internal ulong Id;

        /// <summary>Whether both stand for the same name.</summary>
        public bool Equals(SoundGroup other) => Id == other.Id;

        /// <inheritdoc/>
        public override bool Equals(object other) => other is SoundGroup it && Equals(it);

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();
    }

    /// <summary>A factor on some groups.</summary>
    public struct Control : IEquatable<Control>
    {
        internal ulong Id;

        /// <summary>Whether both stand for the same name.</summary>
        public bool Equals(Control other) => Id == other.Id;

        /// <inheritdoc/>
        public override bool Equals(object other) => other is Control it && Equals(it);

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();
    }

    /// <summary>A set of such factors.</summary>
    public struct Mix : IEquatable<Mix>
    {
        internal ulong Id;

        /// <summary>Whether both stand for the same name.</summary>
        public bool Equals(Mix other) => Id == other.Id;

        /// <inheritdoc/>
        public override bool Equals(object other) => other is Mix it && Equals(it);

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();
    }
}
