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

        /// <summary>Degrees to the right of where the listener faces. For a flat sound it is not a number.</summary>
        public float BearingDeg;

        /// <summary>How far away it is, or likewise.</summary>
        public float DistanceM;
    }

    /// <summary>Makes the samples, on the audio thread.</summary>
    public sealed class Renderer : Handle
    {
        internal Renderer() { }

        /// <summary>Fills a buffer with interleaved samples. It never waits or throws, and once disposed of gives silence.</summary>
        public void Render(float[] samples)
        {
            Native.cuecast_render(Id, samples, Count(samples));
            GC.KeepAlive(this);
        }
    }

    /// <summary>The audio of one machine: a solo game, a listen host, a client or a dedicated server.</summary>
    public sealed class Machine : Target
    {
        /// <summary>No datagram is longer.</summary>
        public const int MaxDatagramBytes = Native.MAX_DATAGRAM_BYTES;

        const int MaxKeptTexts = 1024;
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
            };
            bank.Done(Native.cuecast_create(ref raw, out Id));
        }

        /// <summary>How it stands with its server.</summary>
        public Status Status => (Status)State.status;

        /// <summary>A client's round trip in seconds, or 0 until it is known.</summary>
        public double RoundTrip => State.round_trip_s;

        /// <summary>How many sounds it has started.</summary>
        public ulong Played => State.played;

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
        public Renderer TakeRenderer()
        {
            var renderer = new Renderer();
            Done(Native.cuecast_take_renderer(Id, out renderer.Id));
            return renderer;
        }

        /// <summary>Takes the next datagram to send, unreliably, to a player or with null to the server.</summary>
        public bool PollDatagram(byte[] buffer, out int length, out ulong? player)
        {
            bool isThere = Done(Native.cuecast_poll_datagram(Id, out ulong peer, buffer, Count(buffer), out UIntPtr bytes));
            length = isThere ? (int)bytes : 0;
            player = isThere && peer != Native.NOBODY ? peer : (ulong?)null;
            return isThere;
        }

        /// <summary>Adds an emitter that this machine's player has predicted, and gives the id to use meanwhile.</summary>
        public bool SpawnProvisional(ulong key, Pose pose, out ulong emitter, uint world = 0)
        {
            Native.CuecastEmitter raw = Describe(pose, null, world, null);
            return Done(Native.cuecast_spawn_provisional(Id, key, ref raw, out emitter));
        }

        /// <summary>Gives the position and the length of the newest play of a call, if there is one.</summary>
        public bool IsPlaying(Call call, out double position, out double length)
        {
            using (call.Pin()) return Done(Native.cuecast_playing(Id, ref call.Raw, out position, out length));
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
            subtitle.BearingDeg = raw.bearing_deg;
            subtitle.DistanceM = raw.distance_m;
            return true;
        }

        /// <summary>Gives a world its level.</summary>
        public void SetLevel(Level level, uint world = 0) => level.Done(Native.cuecast_set_level(Id, world, level.Id));

        /// <summary>Takes a bank in place of the one that it has.</summary>
        public void ReplaceBank(Bank bank) => bank.Done(Native.cuecast_replace_bank(Id, bank.Id));

        /// <summary>Call it once a frame, with any clock in seconds that never stops or goes back.</summary>
        public void Update(double now) => Done(Native.cuecast_update(Id, now));

        /// <summary>Takes in a datagram from a player, or with null from the server. Do it before the update.</summary>
        public void HandleDatagram(double now, ulong? player, byte[] buffer, int length) => Done(Native.cuecast_handle_datagram(Id, now, player ?? Native.NOBODY, buffer, Count(buffer, length)));

        /// <summary>Says that the game has lost its server, so that its sounds fade at once.</summary>
        public void Disconnect() => Done(Native.cuecast_disconnect(Id));

        /// <summary>Saves every decision to a file from now on, for `cuecast explain`.</summary>
        public void StartTrace(string path, string name) => Done(Native.cuecast_start_trace(Id, Encode(path), Encode(name)));

        /// <summary>Sets one of the player's options.</summary>
        public void SetOption(Option option, float value) => Done(Native.cuecast_set_option(Id, (uint)option, value));

        /// <summary>Sets the language of speech and subtitles, such as "de".</summary>
        public void SetLanguage(string language) => Done(Native.cuecast_set_language(Id, Encode(language)));

        /// <summary>Moves one of a level's meshes on this machine.</summary>
        public bool PlacePart(Name part, Pose pose, uint world = 0) => Done(Native.cuecast_place_part(Id, world, part.Bytes, ref pose.Raw));

        /// <summary>Sets the game's own volume for a group, on this machine alone.</summary>
        public bool SetVolumeDb(Group group, float db) => Done(Native.cuecast_set_volume_db(Id, group.Id, db));

        /// <summary>Moves a control to a factor, on this machine alone.</summary>
        public bool SetControl(Control control, float value, float seconds = 0) => Done(Native.cuecast_set_control(Id, control.Id, value, seconds));

        /// <summary>Fades a mix on or off, on this machine alone.</summary>
        public bool SetMix(Mix mix, bool on) => Done(Native.cuecast_set_mix(Id, mix.Id, on ? 1u : 0u));
    }
}
