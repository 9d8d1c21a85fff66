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

        /// <summary>Looks up a local cue.</summary>
        public LocalCue Local(string name) => new LocalCue { Id = Find(Native.LOCAL_CUE, name) };

        /// <summary>Looks up a spatial cue.</summary>
        public SpatialCue Spatial(string name) => new SpatialCue { Id = Find(Native.SPATIAL_CUE, name) };

        /// <summary>Looks up a global cue.</summary>
        public GlobalCue Global(string name) => new GlobalCue { Id = Find(Native.GLOBAL_CUE, name) };

        /// <summary>Looks up a signal.</summary>
        public Signal Signal(string name) => new Signal { Id = Find(Native.SIGNAL, name) };

        /// <summary>Looks up a group.</summary>
        public Group Group(string name) => new Group { Id = Find(Native.GROUP, name) };

        /// <summary>Looks up a control.</summary>
        public Control Control(string name) => new Control { Id = Find(Native.CONTROL, name) };

        /// <summary>Looks up a mix.</summary>
        public Mix Mix(string name) => new Mix { Id = Find(Native.MIX, name) };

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
    }

    /// <summary>A value that cues follow.</summary>
    public struct Signal
    {
        internal ulong Id;
    }

    /// <summary>A group of cues.</summary>
    public struct Group
    {
        internal ulong Id;
    }

    /// <summary>A factor on some groups.</summary>
    public struct Control
    {
        internal ulong Id;
    }

    /// <summary>A set of such factors.</summary>
    public struct Mix
    {
        internal ulong Id;
    }
}
