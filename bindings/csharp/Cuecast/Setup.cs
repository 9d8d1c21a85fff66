namespace Cuecast
{
    /// <summary>What a machine is.</summary>
    public enum Role
    {
        /// <summary>A single-player game, as player 0.</summary>
        Solo = Native.ROLE_SOLO,
        /// <summary>A listen server with a player of its own.</summary>
        Host = Native.ROLE_HOST,
        /// <summary>A player on somebody's server.</summary>
        Client = Native.ROLE_CLIENT,
        /// <summary>A server with no player.</summary>
        Dedicated = Native.ROLE_DEDICATED,
    }

    /// <summary>Where a player's sound comes out.</summary>
    public enum Output
    {
        /// <summary>The sound card, which needs a library that was built with CUECAST_DEVICE.</summary>
        Device = Native.OUTPUT_DEVICE,
        /// <summary>A renderer for the game's own audio callback.</summary>
        Callback = Native.OUTPUT_CALLBACK,
        /// <summary>A renderer with no clock, for tests. Keep it 256 frames behind the latest update.</summary>
        Offline = Native.OUTPUT_OFFLINE,
        /// <summary>No mixer: <see cref="Machine.PollCommand"/> gives what yours should do.</summary>
        Commands = Native.OUTPUT_COMMANDS,
    }

    /// <summary>How a client stands with its server.</summary>
    public enum Status
    {
        /// <summary>It has yet to hear from its server.</summary>
        Connecting = Native.STATUS_CONNECTING,
        /// <summary>All is well. A server always is.</summary>
        Connected = Native.STATUS_CONNECTED,
        /// <summary>The server is silent.</summary>
        NoAnswer = Native.STATUS_NO_ANSWER,
        /// <summary>It has no room.</summary>
        ServerFull = Native.STATUS_SERVER_FULL,
        /// <summary>It speaks another protocol.</summary>
        WrongVersion = Native.STATUS_WRONG_VERSION,
        /// <summary>The token is too old.</summary>
        TokenExpired = Native.STATUS_TOKEN_EXPIRED,
        /// <summary>The token is not that server's.</summary>
        TokenInvalid = Native.STATUS_TOKEN_INVALID,
        /// <summary>The server has closed.</summary>
        ShutDown = Native.STATUS_SHUT_DOWN,
        /// <summary>It has sent this player away.</summary>
        Kicked = Native.STATUS_KICKED,
        /// <summary>This player has joined from elsewhere.</summary>
        Replaced = Native.STATUS_REPLACED,
    }

    /// <summary>One of the player's options.</summary>
    public enum Option
    {
        /// <summary>A slider, from 0 to 1, as the next four are.</summary>
        Overall = Native.OPTION_OVERALL,
        /// <summary>Music.</summary>
        Music = Native.OPTION_MUSIC,
        /// <summary>Effects, ambience and the interface.</summary>
        Effects = Native.OPTION_EFFECTS,
        /// <summary>Speech.</summary>
        Dialogue = Native.OPTION_DIALOGUE,
        /// <summary>Other players' voices.</summary>
        VoiceChat = Native.OPTION_VOICE_CHAT,
        /// <summary>1 for headphone 3D, or 0 for plain panning.</summary>
        Headphones = Native.OPTION_HEADPHONES,
        /// <summary>0 as mixed, 1 wide, or 2 for the night.</summary>
        DynamicRange = Native.OPTION_DYNAMIC_RANGE,
    }

    /// <summary>The choices that are made once. Zero is each one's default.</summary>
    public struct Setup
    {
        /// <summary>What it is.</summary>
        public Role Role;

        /// <summary>A host's or a client's player.</summary>
        public ulong Player;

        /// <summary>Where its sound comes out.</summary>
        public Output Output;

        /// <summary>A renderer's frames a second: 48,000 by default.</summary>
        public uint RateHz;

        /// <summary>Its channels: 2 by default.</summary>
        public uint Channels;

        /// <summary>How many voices play at once: 256 by default.</summary>
        public uint MaxVoices;

        /// <summary>How often a server sends: 30 by default.</summary>
        public uint SendHz;

        /// <summary>Each client's budget: 16,000 by default.</summary>
        public uint BytesPerSecond;

        /// <summary>How many clients a server takes: 16,384 by default.</summary>
        public uint MaxClients;

        /// <summary>Whether a server keeps what a kill cam needs.</summary>
        public bool Replays;

        /// <summary>Whether a relay with no game inside takes each client's word for where it is.</summary>
        public bool TrustClients;

        /// <summary>The most rays from one update to the next: 3,000 by default.</summary>
        public uint RaysPerUpdate;

        /// <summary>How far from their listener a player may trigger a cue at a point: 100 by default.</summary>
        public uint ReachM;
    }
}
