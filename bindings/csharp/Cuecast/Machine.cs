using System;
using System.Collections.Generic;

namespace Cuecast
{
    /// <summary>Something to show on the screen now.</summary>
    public struct Subtitle
    {
        /// <summary>Plain text, in the player's language.</summary>
        public string Text;

        /// <summary>Whether it describes a sound, and is not what somebody says.</summary>
        public bool IsCaption;

        /// <summary>Its owner, if that is known.</summary>
        public ulong? Player;

        /// <summary>Its emitter, likewise.</summary>
        public ulong? Emitter;

        /// <summary>Degrees to the right of where the listener faces. For a flat sound it is not a number.</summary>
        public float BearingDeg;

        /// <summary>How far away it is, or likewise.</summary>
        public float DistanceM;
    }

    /// <summary>A sound that is under way. Times are its recording's own.</summary>
    public struct Playing
    {
        internal Native.CuecastPlaying Raw;

        /// <summary>Where it is. A loop goes back at its loop point.</summary>
        public double PositionS => Raw.position_s;

        /// <summary>The length of the take that it picked.</summary>
        public double LengthS => Raw.length_s;

        /// <summary>The cue's own pitch. Divide a position by this to seek to it.</summary>
        public double Pitch => Raw.pitch;

        /// <summary>Whether it is held, by itself or with the game.</summary>
        public bool IsPaused => Raw.is_paused != 0;
    }

    /// <summary>One of a server's connections.</summary>
    public struct Link
    {
        internal Native.CuecastLink Raw;

        /// <summary>Whether the player's bank has other names or rules.</summary>
        public bool BankDiffers => Raw.bank_differs != 0;

        /// <summary>Its round trip in seconds, or 0 until that is known.</summary>
        public double RoundTrip => Raw.round_trip_s;

        /// <summary>The payload that the server has sent on it.</summary>
        public ulong BytesSent => Raw.bytes_sent;
    }

    /// <summary>The audio of one machine: a solo game, a listen host, a client or a dedicated server.</summary>
    public sealed partial class Machine : Target
    {
        /// <summary>No datagram is longer.</summary>
        public const int MaxDatagramBytes = Native.MAX_DATAGRAM_BYTES;

        const int MaxKeptTexts = 1024;
        readonly uint ownChannels;
        readonly Callbacks callbacks = new Callbacks();
        readonly byte[] text = new byte[4096];
        // By a hash of its bytes, so that a line allocates only when it is first shown.
        readonly Dictionary<ulong, string> texts = new Dictionary<ulong, string>();

        /// <summary>Every role has every method, so gameplay code need not ask where it runs.</summary>
        public Machine(Bank bank, Setup setup = default(Setup))
        {
            var raw = new Native.CuecastSetup
            {
                size = SizeOf<Native.CuecastSetup>.Bytes,
                role = (uint)setup.Role,
                bank = bank.Id,
                player = setup.Player,
                output = (uint)setup.Output,
                rate_hz = setup.RateHz,
                channels = setup.Channels,
                max_voices = setup.MaxVoices,
                send_hz = setup.SendHz,
                bytes_per_second = setup.BytesPerSecond,
                max_clients = setup.MaxClients,
                replays = setup.Replays ? 1u : 0u,
                trust_clients = setup.TrustClients ? 1u : 0u,
                rays_per_update = setup.RaysPerUpdate,
                reach_m = setup.ReachM,
            };
            ownChannels = setup.Channels == 0 ? 2 : setup.Channels;
            bank.Done(Native.cuecast_create(ref raw, out Id));
        }

        /// <summary>How it stands with its server.</summary>
        public Status Status => (Status)State.status;

        /// <summary>A client's round trip in seconds, or 0 until it is known.</summary>
        public double RoundTrip => State.round_trip_s;

        /// <summary>How many sounds it has started.</summary>
        public ulong Played => State.played;

        /// <summary>How many it has sent.</summary>
        public ulong Sent => State.sent;

        /// <summary>Its payload out.</summary>
        public ulong BytesSent => State.bytes_sent;

        /// <summary>Its payload in.</summary>
        public ulong BytesReceived => State.bytes_received;

        /// <summary>How many voices the built-in mixer is playing.</summary>
        public uint Voices => State.voices;

        /// <summary>Whether it wants a sound card and cannot open one.</summary>
        public bool LacksDevice => State.lacks_device != 0;

        Native.CuecastState State
        {
            get
            {
                var state = new Native.CuecastState { size = SizeOf<Native.CuecastState>.Bytes };
                Done(Native.cuecast_state(Id, ref state));
                return state;
            }
        }

        /// <summary>Takes the one renderer of a machine whose output is a callback or offline.</summary>
        public SoundRenderer TakeRenderer()
        {
            var renderer = new SoundRenderer(ownChannels);
            Done(Native.cuecast_take_renderer(Id, out renderer.Id));
            return renderer;
        }

        /// <summary>Plays a feed cue on this machine alone. Null if that is refused.</summary>
        public Feed PlayFeed(Call call, uint rateHz, uint channels)
        {
            var feed = new Feed();
            using (call.Pin()) return Done(Native.cuecast_play_feed(Id, ref call.Raw, rateHz, channels, out feed.Id)) ? feed : null;
        }

        /// <summary>Takes the next datagram to send, unreliably, to a player or with null to the server. It lies within the buffer.</summary>
        public bool PollDatagram(ArraySegment<byte> buffer, out ArraySegment<byte> datagram, out ulong? player)
        {
            bool isThere = Done(Native.cuecast_poll_datagram(Id, out ulong peer, ref First(buffer), (UIntPtr)buffer.Count, out UIntPtr length));
            datagram = new ArraySegment<byte>(buffer.Array, buffer.Offset, isThere ? (int)length : 0);
            player = isThere && peer != Native.NOBODY ? peer : (ulong?)null;
            return isThere;
        }

        /// <summary>On a server, says how a player's connection stands, if there is one.</summary>
        public bool TryGetLink(ulong player, out Link link)
        {
            link = new Link { Raw = { size = SizeOf<Native.CuecastLink>.Bytes } };
            return Done(Native.cuecast_link(Id, player, ref link.Raw));
        }

        /// <summary>Adds an emitter that this machine's player has predicted, and gives the id to use meanwhile.</summary>
        public bool SpawnProvisional(ulong key, SoundPose pose, out ulong emitter, uint world = 0)
        {
            Native.CuecastEmitter raw = Describe(pose, null, world, null);
            return Done(Native.cuecast_spawn_provisional(Id, key, ref raw, out emitter));
        }

        /// <summary>Says how far the newest play of a call has got, if there is one.</summary>
        public bool IsPlaying(Call call, out Playing playing)
        {
            playing = new Playing { Raw = { size = SizeOf<Native.CuecastPlaying>.Bytes } };
            using (call.Pin()) return Done(Native.cuecast_playing(Id, ref call.Raw, ref playing.Raw));
        }

        /// <summary>Gives one of the subtitles and captions to show now. Count from 0 at each frame, until it is false.</summary>
        public bool TryGetSubtitle(int index, out Subtitle subtitle)
        {
            var raw = new Native.CuecastSubtitle { size = SizeOf<Native.CuecastSubtitle>.Bytes };
            subtitle = default(Subtitle);
            lock (text)
            {
                if (!Done(Native.cuecast_subtitle(Id, (UIntPtr)index, ref raw, text, Count(text)))) return false;
                ulong hash = 14695981039346656037;
                for (int at = 0; text[at] != 0; at++) hash = unchecked((hash ^ text[at]) * 1099511628211);
                if (texts.Count > MaxKeptTexts) texts.Clear();
                if (!texts.TryGetValue(hash, out subtitle.Text)) subtitle.Text = texts[hash] = Decode(text);
            }
            subtitle.IsCaption = raw.is_caption != 0;
            subtitle.Player = raw.player == Native.NOBODY ? (ulong?)null : raw.player;
            subtitle.Emitter = raw.emitter == Native.NOBODY ? (ulong?)null : raw.emitter;
            subtitle.BearingDeg = raw.bearing_deg;
            subtitle.DistanceM = raw.distance_m;
            return true;
        }

        /// <summary>Gives a world its level.</summary>
        public void SetLevel(Level level, uint world = 0) => Done(Native.cuecast_set_level(Id, world, level.Id), level);

        /// <summary>Takes a bank in place of the one that it began with.</summary>
        public void ReplaceBank(Bank bank) => Done(Native.cuecast_replace_bank(Id, bank.Id), bank);

        /// <summary>Adds a bank's cues, such as a map's or a mod's. Where it has a name already, the new cue wins.</summary>
        public void AddBank(Bank bank) => Done(Native.cuecast_add_bank(Id, bank.Id), bank);

        /// <summary>Undoes that.</summary>
        public void RemoveBank(Bank bank) => Done(Native.cuecast_remove_bank(Id, bank.Id));

        /// <summary>Takes in a datagram from a player, or with null from the server. Do it before the update.</summary>
        public void HandleDatagram(double now, ulong? player, ArraySegment<byte> datagram) =>
            Done(Native.cuecast_handle_datagram(Id, now, player ?? Native.NOBODY, ref First(datagram), (UIntPtr)datagram.Count));

        /// <summary>Says that the game has lost its server, or a player who may come back.</summary>
        public void Disconnect(ulong? player = null) => Done(Native.cuecast_disconnect(Id, player ?? Native.NOBODY));

        /// <summary>Plays the server's sounds this long after it did, up to 2 s, or with null as soon as is steady.</summary>
        public void SetDelay(double? seconds) => Done(Native.cuecast_set_delay(Id, seconds ?? -1));

        /// <summary>Saves every decision to a file from now on, for `cuecast explain`, or with null no longer.</summary>
        public void SetTrace(string path, string name = "") => Done(Native.cuecast_set_trace(Id, Encode(path), Encode(name)));

        /// <summary>
        /// Adds the game's own test of who may hear a sound, or with null removes it. Like the next two, it runs within
        /// your own calls, which pass its exceptions on, and it cannot use a <see cref="Handle"/>.
        /// </summary>
        public void SetFilter(Func<SoundQuery, bool> allow) =>
            Done(Native.cuecast_set_filter(Id, (callbacks.Filter = allow) == null ? IntPtr.Zero : Callbacks.Filterer, callbacks.User));

        /// <summary>Gives a server's game the last word on each owner-triggered play or change.</summary>
        public void SetVeto(Func<SoundQuery, bool> allow) =>
            Done(Native.cuecast_set_veto(Id, (callbacks.Veto = allow) == null ? IntPtr.Zero : Callbacks.Vetoer, callbacks.User));

        /// <summary>Uses the game's own ray cast in place of any level's meshes.</summary>
        public void SetObstacles(RayCast cast) =>
            Done(Native.cuecast_set_obstacles(Id, (callbacks.Obstacles = cast) == null ? IntPtr.Zero : Callbacks.Caster, callbacks.User));

        /// <summary>Moves to one of <see cref="Library.Devices"/>, or with null follows the system's default.</summary>
        public void SetDevice(string id) => Done(Native.cuecast_set_device(Id, Encode(id)));

        /// <summary>Sets one of the player's options.</summary>
        public void SetOption(Option option, float value) => Done(Native.cuecast_set_option(Id, (uint)option, value));

        /// <summary>Sets the language of speech and subtitles, such as "de".</summary>
        public void SetLanguage(string language) => Done(Native.cuecast_set_language(Id, Encode(language)));

        /// <summary>Moves one of a level's meshes on this machine.</summary>
        public bool PlacePart(Name part, SoundPose pose, uint world = 0) => Done(Native.cuecast_place_part(Id, world, part.Bytes, ref pose.Raw));

        /// <summary>Takes it away, until it is placed again.</summary>
        public bool RemovePart(Name part, uint world = 0) => Done(Native.cuecast_place_part(Id, world, part.Bytes, IntPtr.Zero));

        /// <summary>Sets the game's own volume for a group, on this machine alone.</summary>
        public bool SetVolumeDb(SoundGroup group, float db) => Done(Native.cuecast_set_volume_db(Id, group.Id, db));

        /// <summary>Moves a control to a factor, on this machine alone.</summary>
        public bool SetControl(Control control, float value, float seconds = 0) => Done(Native.cuecast_set_control(Id, control.Id, value, seconds));

        /// <summary>Fades a mix on or off, on this machine alone.</summary>
        public bool SetMix(Mix mix, bool on) => Done(Native.cuecast_set_mix(Id, mix.Id, on ? 1u : 0u));
    }
}
