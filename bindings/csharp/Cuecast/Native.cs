// Generated from cuecast.h by scripts/generate-csharp.
using System;
using System.Runtime.InteropServices;

namespace Cuecast
{
    internal static class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "cuecast_c";
#endif

        public const int QUERY_ON = 1;
        public const int QUERY_AT = (1 << 1);
        public const int CALL_ON = 1;
        public const int CALL_AT = (1 << 1);
        public const int CALL_TOWARDS = (1 << 2);
        public const int CALL_IN_WORLD = (1 << 3);
        public const int CALL_KEYED = (1 << 4);
        public const int CALL_BY = (1 << 5);
        public const int CALL_SCOPED = (1 << 6);
        public const int CALL_TIED = (1 << 7);
        public const int CALL_TO_TEAM = (1 << 8);
        public const int CALL_TO_PLAYERS = (1 << 9);
        public const int CALL_EXCEPT = (1 << 10);
        public const int CALL_ONLY_ON_SERVER = (1 << 11);
        public const int CALL_ONLY_ON_CLIENT = (1 << 12);
        public const int CHANGE_PAUSE = 1;
        public const int CHANGE_RESUME = 2;
        public const int CHANGE_SEEK = 3;
        public const int CHANGE_VOLUME_DB = 4;
        public const int CHANGE_PITCH = 5;
        public const int CHANGE_LOWPASS_HZ = 6;
        public const int COMMAND_START = 1;
        public const int COMMAND_RAMP = 2;
        public const int COMMAND_MOVE = 3;
        public const int COMMAND_PATH = 4;
        public const int COMMAND_STOP = 5;
        public const int COMMAND_LISTENER = 6;
        public const int COMMAND_ROUTE = 7;
        public const int COMMAND_BUS_GAIN = 8;
        public const int COMMAND_BUS_SEND = 9;
        public const int COMMAND_FORGET = 10;
        public const int COMMAND_IS_PLACED = 1;
        public const int COMMAND_IS_LOOPED = (1 << 1);
        public const int COMMAND_IS_NEW = (1 << 2);
        public const int COMMAND_IS_JUMP = (1 << 3);
        public const int COMMAND_HAS_PATH = (1 << 4);
        public const int PARAMETER_GAIN = 1;
        public const int PARAMETER_PITCH = 2;
        public const int PARAMETER_LOWPASS_HZ = 3;
        public const int PARAMETER_HIGHPASS_HZ = 4;
        public const int PARAMETER_PAN = 5;
        public const int PARAMETER_SEND = 6;
        public const int MAX_DATAGRAM_BYTES = 1100;
        public const int EVENT_JOINED = 1;
        public const int EVENT_LEFT = 2;
        public const int EVENT_BANK_DIFFERS = 3;
        public const int EVENT_REFUSED = 4;
        public const int EVENT_ATTACHED = 5;
        public const int EVENT_DETACHED = 6;
        public const int EVENT_CONNECTED = 7;
        public const int EVENT_DISCONNECTED = 8;
        public const int EVENT_MESSAGE = 9;
        public const int OPTION_OVERALL = 1;
        public const int OPTION_MUSIC = 2;
        public const int OPTION_EFFECTS = 3;
        public const int OPTION_DIALOGUE = 4;
        public const int OPTION_VOICE_CHAT = 5;
        public const int OPTION_HEADPHONES = 6;
        public const int OPTION_DYNAMIC_RANGE = 7;
        public const ulong NOBODY = 18446744073709551615;
        public const int STATUS_CONNECTING = 0;
        public const int STATUS_CONNECTED = 1;
        public const int STATUS_NO_ANSWER = 2;
        public const int STATUS_SERVER_FULL = 3;
        public const int STATUS_WRONG_VERSION = 4;
        public const int STATUS_TOKEN_EXPIRED = 5;
        public const int STATUS_TOKEN_INVALID = 6;
        public const int STATUS_SHUT_DOWN = 7;
        public const int STATUS_KICKED = 8;
        public const int STATUS_REPLACED = 9;
        public const int KIND_LOCAL_CUE = 1;
        public const int KIND_SPATIAL_CUE = 2;
        public const int KIND_GLOBAL_CUE = 3;
        public const int KIND_SIGNAL = 4;
        public const int KIND_GROUP = 5;
        public const int KIND_CONTROL = 6;
        public const int KIND_MIX = 7;
        public const int AXES_UNITY = 1;
        public const int AXES_UNREAL = 2;
        public const int VERSION = 100;
        public const int ROLE_SOLO = 0;
        public const int ROLE_HOST = 1;
        public const int ROLE_CLIENT = 2;
        public const int ROLE_DEDICATED = 3;
        public const int OUTPUT_DEVICE = 0;
        public const int OUTPUT_CALLBACK = 1;
        public const int OUTPUT_OFFLINE = 2;
        public const int OUTPUT_COMMANDS = 3;
        public const int MAX_SECRET_BYTES = 256;
        public const int LISTEN_KEEP_PLAYERS = 1;
        public const uint NO_TEAM = 4294967295;
        public const int EMITTER_OWNED = 1;
        public const int EMITTER_ADOPTING = (1 << 1);
        public const int SHAPE_LINE = 1;
        public const int SHAPE_AREA = 2;
        public const int SHAPE_VOLUME = 3;
        public const int OK = 0;
        public const int REFUSED = 1;
        public const int EMPTY = 2;
        public const int BAD_HANDLE = -1;
        public const int BAD_ARGUMENT = -2;
        public const int FAILED = -3;
        public const int PANICKED = -4;

        [StructLayout(LayoutKind.Sequential)]
        public struct CuecastPose
        {
            public double position0, position1, position2;
            public float rotation0, rotation1, rotation2, rotation3;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct CuecastQuery
        {
            public uint size;
            public uint flags;
            public ulong cue;
            public ulong player;
            public ulong owner;
            public ulong emitter;
            public double position0, position1, position2;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct CuecastMaterial
        {
            public float absorption0, absorption1, absorption2;
            public float transmission0, transmission1, transmission2;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct CuecastRay
        {
            public uint size;
            public float max_m;
            public double origin0, origin1, origin2;
            public float direction0, direction1, direction2;
            public float distance_m;
            public float normal0, normal1, normal2;
            public CuecastMaterial material;
            public uint spare;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct CuecastSetting
        {
            public ulong signal;
            public double value;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct CuecastCall
        {
            public uint size;
            public uint flags;
            public ulong cue;
            public ulong emitter;
            public double position0, position1, position2;
            public double towards0, towards1, towards2;
            public ulong key;
            public ulong instigator;
            public IntPtr players;
            public IntPtr settings;
            public uint player_count;
            public uint setting_count;
            public uint world;
            public uint scope;
            public uint team;
            public float volume_db;
            public float pitch;
            public float lowpass_hz;
            public float fade_s;
            public float threat;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct CuecastPlaying
        {
            public uint size;
            public uint is_paused;
            public double position_s;
            public double length_s;
            public double pitch;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct CuecastCommand
        {
            public uint size;
            public uint kind;
            public ulong voice;
            public ulong clip;
            public ulong frames;
            public ulong loop_start;
            public ulong loop_end;
            public double rate_hz;
            public double at_s;
            public double offset_s;
            public CuecastPose pose;
            public uint flags;
            public uint channels;
            public uint bus;
            public uint other_bus;
            public uint parameter;
            public float to;
            public float over_s;
            public float gain;
            public float pitch;
            public float lowpass_hz;
            public float highpass_hz;
            public float pan;
            public float priority;
            public float spread_m;
            public float min_distance_m;
            public float max_distance_m;
            public float direction0, direction1, direction2;
            public float length_m;
            public float band_gains0, band_gains1, band_gains2;
            public uint spare;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct CuecastLink
        {
            public uint size;
            public uint bank_differs;
            public double round_trip_s;
            public ulong bytes_sent;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct CuecastEvent
        {
            public uint size;
            public uint kind;
            public ulong player;
            public ulong length;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct CuecastSubtitle
        {
            public uint size;
            public uint is_caption;
            public ulong player;
            public float bearing_deg;
            public float distance_m;
            public ulong emitter;
            public ulong length;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct CuecastState
        {
            public uint size;
            public uint status;
            public double round_trip_s;
            public ulong played;
            public ulong sent;
            public ulong bytes_sent;
            public ulong bytes_received;
            public uint voices;
            public uint lacks_device;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct CuecastSetup
        {
            public uint size;
            public uint role;
            public ulong bank;
            public ulong player;
            public uint output;
            public uint rate_hz;
            public uint channels;
            public uint max_voices;
            public uint send_hz;
            public uint bytes_per_second;
            public uint max_clients;
            public uint replays;
            public uint trust_clients;
            public uint rays_per_update;
            public uint reach_m;
            public uint spare;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct CuecastEmitter
        {
            public uint size;
            public uint flags;
            public CuecastPose pose;
            public ulong owner;
            public ulong adopting;
            public uint world;
            public uint spare;
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_load_bank([In] byte[] @path, out ulong @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_load_bank_for_server([In] byte[] @path, out ulong @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_load_bank_with([In] byte[] @path, IntPtr @read, IntPtr @user, out ulong @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_load_level([In] byte[] @path, out ulong @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_load_level_for_server([In] byte[] @path, out ulong @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_load_level_with([In] byte[] @path, IntPtr @read, IntPtr @user, out ulong @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_add_bank(ulong @machine, ulong @bank);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_remove_bank(ulong @machine, ulong @bank);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_replace_bank(ulong @machine, ulong @bank);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_level(ulong @machine, uint @world, ulong @level);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_level_by_name(ulong @authority, uint @world, [In] byte[] @name);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_clear_level(ulong @target, uint @world);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_open_portal(ulong @target, uint @world, [In] byte[] @name, float @open);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_place_part(ulong @machine, uint @world, [In] byte[] @name, ref CuecastPose @pose);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_place_part(ulong @machine, uint @world, [In] byte[] @name, IntPtr @null);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_filter(ulong @machine, IntPtr @judge, IntPtr @user);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_veto(ulong @machine, IntPtr @judge, IntPtr @user);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_obstacles(ulong @machine, IntPtr @cast, IntPtr @user);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_material([In] byte[] @name, ref CuecastMaterial @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_play(ulong @target, ref CuecastCall @call);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_stop(ulong @target, ref CuecastCall @call);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_change(ulong @target, ref CuecastCall @call, uint @change, double @value);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_playing(ulong @machine, ref CuecastCall @call, ref CuecastPlaying @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_poll_command(ulong @machine, ref CuecastCommand @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_bus(ulong @machine, ulong @group, out uint @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_start_samples(ulong @machine, [In, Out] float[] @samples, UIntPtr @count);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_start_file(ulong @machine, [In, Out] byte[] @path, UIntPtr @capacity);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_start_falloff(ulong @machine, float @distance_m, out float @gain);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_poll_datagram(ulong @machine, out ulong @peer, ref byte @bytes, UIntPtr @capacity, out UIntPtr @length);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_handle_datagram(ulong @machine, double @arrived_s, ulong @peer, ref byte @bytes, UIntPtr @length);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_disconnect(ulong @machine, ulong @peer);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_link(ulong @machine, ulong @player, ref CuecastLink @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_delay(ulong @machine, double @delay_s);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_device(UIntPtr @index, [In, Out] byte[] @id, [In, Out] byte[] @name, UIntPtr @capacity);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_device(ulong @machine, [In] byte[] @id);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_poll_event(ulong @source, ref CuecastEvent @out, ref byte @bytes, UIntPtr @capacity);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_play_feed(ulong @machine, ref CuecastCall @call, uint @rate_hz, uint @channels, out ulong @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_push(ulong @feed, [In] float[] @samples, UIntPtr @count, out UIntPtr @frames);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_destroy(ulong @handle);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_take_renderer(ulong @machine, out ulong @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_render(ulong @renderer, [In, Out] float[] @samples, UIntPtr @count);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_option(ulong @machine, uint @option, float @value);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_language(ulong @machine, [In] byte[] @language);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_volume_db(ulong @machine, ulong @group, float @db);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_control(ulong @machine, ulong @control, float @value, float @over_s);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_mix(ulong @machine, ulong @mix, uint @on);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_subtitle(ulong @machine, UIntPtr @index, ref CuecastSubtitle @out, [In, Out] byte[] @text, UIntPtr @capacity);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_poll_warning([In, Out] byte[] @text, UIntPtr @capacity);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_update(ulong @handle, double @now_s);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_trace(ulong @machine, [In] byte[] @path, [In] byte[] @name);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_state(ulong @machine, ref CuecastState @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_find(ulong @bank, uint @kind, [In] byte[] @name, out ulong @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_convert_pose(uint @axes, ref CuecastPose @pose);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern IntPtr cuecast_message();

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern IntPtr cuecast_reason();

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern uint cuecast_version();

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_create(ref CuecastSetup @setup, out ulong @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_generate_key([In, Out] byte[] @out, UIntPtr @capacity);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_issue_token([In] byte[] @key, [In] byte[] @match_id, ulong @holder, ulong @expires_s, [In, Out] byte[] @out, UIntPtr @capacity);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_listen(ulong @machine, [In] byte[] @address, [In] byte[] @key, uint @flags, out ulong @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_port(ulong @socket, out ushort @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_connect(ulong @machine, [In] byte[] @address, [In] byte[] @token, out ulong @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_send(ulong @socket, ulong @peer, ref byte @bytes, UIntPtr @length);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_kick(ulong @source, ulong @player);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_attach([In] byte[] @address, [In] byte[] @token, ulong @bank, out ulong @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_spawn(ulong @target, ulong @id, ref CuecastEmitter @emitter);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_spawn_provisional(ulong @machine, ulong @key, ref CuecastEmitter @emitter, out ulong @id);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_despawn(ulong @target, ulong @id);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_move_emitter(ulong @target, ulong @id, ref CuecastPose @pose);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_teleport_emitter(ulong @target, ulong @id, ref CuecastPose @pose);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_owner(ulong @target, ulong @id, ulong @owner);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_emitter_world(ulong @target, ulong @id, uint @world);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_shape(ulong @target, ulong @id, uint @shape, [In] double[] @points, UIntPtr @count);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_point(ulong @target, ulong @id, [In] byte[] @name, ref CuecastPose @offset);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_point(ulong @id, [In] byte[] @name, out ulong @out);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_signal(ulong @target, ulong @id, ulong @signal, float @value);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_global_signal(ulong @target, ulong @signal, float @value);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_listeners(ulong @target, ulong @player, [In] CuecastPose[] @poses, UIntPtr @count);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_team(ulong @target, ulong @player, uint @team);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_player_world(ulong @target, ulong @player, uint @world);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_follow(ulong @target, ulong @spectator, ulong @followed);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_hide(ulong @target, ulong @player, [In] ulong[] @except_from, UIntPtr @count);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_reveal(ulong @target, ulong @player);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_remove_player(ulong @target, ulong @player);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_budget(ulong @target, ulong @player, uint @bytes_per_second);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_start_replay(ulong @target, ulong @viewer, ulong @subject, double @length_s);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_stop_replay(ulong @target, ulong @viewer);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_bleed(ulong @target, uint @from, uint @to, float @volume_db, float @lowpass_hz);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_end_scope(ulong @target, uint @scope);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int cuecast_set_time_scale(ulong @target, float @scale);
    }
}
