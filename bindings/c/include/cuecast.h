// Cuecast: multiplayer game audio. This file is generated from the library's source.
//
// Results   Below 0 is an error, and nothing was done. CUECAST_REFUSED is normal in code that runs on
//           every machine, and safe to ignore. cuecast_message() explains either.
// Handles   They are numbers. 0, one that has been destroyed and one of another kind are errors.
// Pointers  None but a callback's `user` is kept after its call. Each must be null, which is an error
//           unless it is said to be optional, or valid for what it stands for.
// Text      It is UTF-8, and ends with a zero. What does not fit your buffer is cut.
// Structs   Where one starts with `size`, zero it and set that to its sizeof. Zero is each field's
//           default, and later versions only add fields at the end. The others never change.
// Threads   Any function can be called from any thread. Calls on one handle wait for each other.
//           cuecast_render() and cuecast_push() never wait. Given good pointers they never
//           allocate, and so leave no message.
// Callbacks They run within your own call, on its thread. One must not throw or jump out, and using
//           a handle from one is an error.
// Unloading Cuecast's threads may outlast its handles, so never unload the library.
// Units     Metres and seconds. Axes are right-handed, with Y up and -Z forward.
// Targets   A `target` is a machine, or an authority that passes the call to its server.

#ifndef CUECAST_H
#define CUECAST_H

#include <stddef.h>
#include <stdint.h>

// It has an `emitter`.
#define CUECAST_QUERY_ON 1

// It has a `position`.
#define CUECAST_QUERY_AT (1 << 1)

// It is on `emitter`. A spatial cue needs this or the next.
#define CUECAST_CALL_ON 1

// It is at `position`.
#define CUECAST_CALL_AT (1 << 1)

// It has a path that ends at `towards`, as a bullet does.
#define CUECAST_CALL_TOWARDS (1 << 2)

// Its position is in `world`.
#define CUECAST_CALL_IN_WORLD (1 << 3)

// It has a `key`.
#define CUECAST_CALL_KEYED (1 << 4)

// `instigator` counts as its owner.
#define CUECAST_CALL_BY (1 << 5)

// It ends with `scope`.
#define CUECAST_CALL_SCOPED (1 << 6)

// It ends with its emitter, even if it does not loop.
#define CUECAST_CALL_TIED (1 << 7)

// Only `team` hears it. It adds to either of the next two.
#define CUECAST_CALL_TO_TEAM (1 << 8)

// Only `players` hear it.
#define CUECAST_CALL_TO_PLAYERS (1 << 9)

// `players` do not hear it.
#define CUECAST_CALL_EXCEPT (1 << 10)

// On a host, it is the server's call alone.
#define CUECAST_CALL_ONLY_ON_SERVER (1 << 11)

// On a host, it is the client's call alone.
#define CUECAST_CALL_ONLY_ON_CLIENT (1 << 12)

// Holds it where it is.
#define CUECAST_CHANGE_PAUSE 1

// Lets it go on.
#define CUECAST_CHANGE_RESUME 2

// Jumps to this many seconds.
#define CUECAST_CHANGE_SEEK 3

// Sets its volume, on top of the cue's.
#define CUECAST_CHANGE_VOLUME_DB 4

// Sets its speed, on top of the cue's.
#define CUECAST_CHANGE_PITCH 5

// Sets a cutoff, or with 0 removes it.
#define CUECAST_CHANGE_LOWPASS_HZ 6

// Starts `voice` at `at_s`, rising over `over_s`, with every field that is not said to be another's.
#define CUECAST_COMMAND_START 1

// Moves a `parameter` of `voice` in a straight line `to` a value, over `over_s`.
#define CUECAST_COMMAND_RAMP 2

// Moves `voice` to the position in `pose`.
#define CUECAST_COMMAND_MOVE 3

// Gives `voice` a path, or without CUECAST_COMMAND_HAS_PATH a straight line.
#define CUECAST_COMMAND_PATH 4

// Fades `voice` out from `at_s`, over `over_s`.
#define CUECAST_COMMAND_STOP 5

// Puts the listener at `pose`, or without CUECAST_COMMAND_IS_PLACED removes it.
#define CUECAST_COMMAND_LISTENER 6

// Makes `bus` feed `other_bus`.
#define CUECAST_COMMAND_ROUTE 7

// Moves the gain of `bus` in a straight line `to` a value, over `over_s`.
#define CUECAST_COMMAND_BUS_GAIN 8

// The same for the gain at which it also feeds `other_bus`.
#define CUECAST_COMMAND_BUS_SEND 9

// `clip` will not be started again, so free your copy once it has finished playing.
#define CUECAST_COMMAND_FORGET 10

// It has a `pose`. A voice that has is mixed to mono.
#define CUECAST_COMMAND_IS_PLACED 1

// It repeats until it is stopped.
#define CUECAST_COMMAND_IS_LOOPED (1 << 1)

// This is the first start of its `clip`: take it with cuecast_start_samples.
#define CUECAST_COMMAND_IS_NEW (1 << 2)

// It moves with a jump, and not a glide.
#define CUECAST_COMMAND_IS_JUMP (1 << 3)

// It is heard by `direction`, `length_m` and `band_gains`, in place of a straight line.
#define CUECAST_COMMAND_HAS_PATH (1 << 4)

// The factor on its samples.
#define CUECAST_PARAMETER_GAIN 1

// The factor on its speed.
#define CUECAST_PARAMETER_PITCH 2

// A cutoff, which moves in octaves. Above what can be heard, it has none.
#define CUECAST_PARAMETER_LOWPASS_HZ 3

// Likewise. Under 10 Hz it has none.
#define CUECAST_PARAMETER_HIGHPASS_HZ 4

// Where a flat voice lies, from -1 on the left to 1 on the right.
#define CUECAST_PARAMETER_PAN 5

// The gain at which it also feeds `other_bus`.
#define CUECAST_PARAMETER_SEND 6

// No datagram is longer.
#define CUECAST_MAX_DATAGRAM_BYTES 1100

// A player has connected.
#define CUECAST_EVENT_JOINED 1

// A player has gone.
#define CUECAST_EVENT_LEFT 2

// A player's bank has other names or rules.
#define CUECAST_EVENT_BANK_DIFFERS 3

// Somebody was not let in, or an authority's call did nothing.
#define CUECAST_EVENT_REFUSED 4

// An authority's server knows nothing of the game: describe it now. A join follows for each player.
#define CUECAST_EVENT_ATTACHED 5

// It has lost its server, and tries again by itself.
#define CUECAST_EVENT_DETACHED 6

// A client's socket has been let in.
#define CUECAST_EVENT_CONNECTED 7

// It has lost its server. Its machine's status says why.
#define CUECAST_EVENT_DISCONNECTED 8

// The game at the other end has sent these bytes. Trust nothing in a player's.
#define CUECAST_EVENT_MESSAGE 9

// A slider, from 0 to 1, as the next four are.
#define CUECAST_OPTION_OVERALL 1

// Music.
#define CUECAST_OPTION_MUSIC 2

// Effects, ambience and the interface.
#define CUECAST_OPTION_EFFECTS 3

// Speech.
#define CUECAST_OPTION_DIALOGUE 4

// Other players' voices.
#define CUECAST_OPTION_VOICE_CHAT 5

// 1 for headphone 3D, or 0 for plain panning.
#define CUECAST_OPTION_HEADPHONES 6

// 0 as mixed, 1 wide, or 2 for the night.
#define CUECAST_OPTION_DYNAMIC_RANGE 7

// In place of a player's id. As a peer it is the server.
#define CUECAST_NOBODY 18446744073709551615ull

// It has yet to hear from its server.
#define CUECAST_STATUS_CONNECTING 0

// All is well. A server always is.
#define CUECAST_STATUS_CONNECTED 1

// The server is silent.
#define CUECAST_STATUS_NO_ANSWER 2

// It has no room.
#define CUECAST_STATUS_SERVER_FULL 3

// It speaks another protocol.
#define CUECAST_STATUS_WRONG_VERSION 4

// The token is too old.
#define CUECAST_STATUS_TOKEN_EXPIRED 5

// The token is not that server's.
#define CUECAST_STATUS_TOKEN_INVALID 6

// The server has closed.
#define CUECAST_STATUS_SHUT_DOWN 7

// It has sent this player away.
#define CUECAST_STATUS_KICKED 8

// This player has joined from elsewhere.
#define CUECAST_STATUS_REPLACED 9

// A cue that only its owner hears, flat.
#define CUECAST_KIND_LOCAL_CUE 1

// A cue that is heard from a place.
#define CUECAST_KIND_SPATIAL_CUE 2

// A cue that is heard anywhere, flat.
#define CUECAST_KIND_GLOBAL_CUE 3

// A value that cues follow.
#define CUECAST_KIND_SIGNAL 4

// A group of cues.
#define CUECAST_KIND_GROUP 5

// A factor on some groups.
#define CUECAST_KIND_CONTROL 6

// A set of such factors.
#define CUECAST_KIND_MIX 7

// Metres, left-handed, with Y up and Z forward.
#define CUECAST_AXES_UNITY 1

// Centimetres, left-handed, with Z up and X forward.
#define CUECAST_AXES_UNREAL 2

// This header's version: 10,000 times the major, 100 times the minor, and the patch.
#define CUECAST_VERSION 100

// A single-player game, as player 0.
#define CUECAST_ROLE_SOLO 0

// A listen server with a player of its own.
#define CUECAST_ROLE_HOST 1

// A player on somebody's server.
#define CUECAST_ROLE_CLIENT 2

// A server with no player.
#define CUECAST_ROLE_DEDICATED 3

// The sound card, which needs a library that was built with CUECAST_DEVICE.
#define CUECAST_OUTPUT_DEVICE 0

// A renderer for the game's own audio callback.
#define CUECAST_OUTPUT_CALLBACK 1

// A renderer with no clock, for tests. Keep it 256 frames behind the latest update.
#define CUECAST_OUTPUT_OFFLINE 2

// No mixer: cuecast_poll_command gives what yours should do.
#define CUECAST_OUTPUT_COMMANDS 3

// Room enough for any key or token, with its zero.
#define CUECAST_MAX_SECRET_BYTES 256

// A player who has gone keeps their listeners, team and emitters until cuecast_remove_player.
#define CUECAST_LISTEN_KEEP_PLAYERS 1

// In place of a team's id.
#define CUECAST_NO_TEAM 4294967295

// It has an `owner`.
#define CUECAST_EMITTER_OWNED 1

// It is the one that its owner spawned provisionally under the key `adopting`.
#define CUECAST_EMITTER_ADOPTING (1 << 1)

// Straight lines from each point to the next, such as a river.
#define CUECAST_SHAPE_LINE 1

// The ground within a ring of points, such as a lake.
#define CUECAST_SHAPE_AREA 2

// A box between two opposite corners.
#define CUECAST_SHAPE_VOLUME 3

// One of the codes from CUECAST_OK to CUECAST_PANICKED. Later versions may add errors.
typedef int32_t CuecastResult;

// A bank, level, machine, renderer, feed, socket or authority. Up to 16,384 exist at once.
typedef uint64_t CuecastHandle;

// Gives the bytes of the file at a path with forward slashes, and their length, or null if there is no
// such file. They must last until it is called again, or the load ends.
typedef const uint8_t *(*CuecastRead)(void *user, const char *path, size_t *length);

// Where something is, and which way it faces.
typedef struct CuecastPose {
  // X, Y and Z.
  double position[3];
  // A quaternion: x, y, z and w. All zeros is no rotation.
  float rotation[4];
} CuecastPose;

// A cue, signal, group, control or mix. It stands for the name, so it serves every bank and machine
// in this process, and needs no destroying. It is never 0.
typedef uint64_t CuecastName;

// A sound and a player.
typedef struct CuecastQuery {
  // Its sizeof in the library.
  uint32_t size;
  // CUECAST_QUERY flags.
  uint32_t flags;
  // Its cue, or 0 if that has never been looked up.
  CuecastName cue;
  // Who would hear it, or asks to play it.
  uint64_t player;
  // Its owner, or CUECAST_NOBODY.
  uint64_t owner;
  // With CUECAST_QUERY_ON.
  uint64_t emitter;
  // With CUECAST_QUERY_AT.
  double position[3];
} CuecastQuery;

// Gives 0 for no.
typedef uint32_t (*CuecastJudge)(void *user, const struct CuecastQuery *query);

// What a surface does to bass, middle and treble.
typedef struct CuecastMaterial {
  // The share of energy that a reflection loses.
  float absorption[3];
  // The share of amplitude that passes one wall.
  float transmission[3];
} CuecastMaterial;

// A ray, and what it hit.
typedef struct CuecastRay {
  // Its sizeof in the library.
  uint32_t size;
  // How far it goes.
  float max_m;
  // Where it starts.
  double origin[3];
  // A unit vector.
  float direction[3];
  // Set this to how far along the nearest surface is.
  float distance_m;
  // And this to the direction out of that surface's front.
  float normal[3];
  // And this, unless it is concrete.
  struct CuecastMaterial material;
  // Leave it.
  uint32_t spare;
} CuecastRay;

// Gives 0 if the ray hits nothing. Leave out the bodies of whoever makes and hears the sound.
typedef uint32_t (*CuecastCast)(void *user, struct CuecastRay *ray);

// A signal for one play alone.
typedef struct CuecastSetting {
  // The signal.
  CuecastName signal;
  // Its value.
  double value;
} CuecastSetting;

// A cue, with where, whose and for whom it is.
typedef struct CuecastCall {
  // Its sizeof.
  uint32_t size;
  // CUECAST_CALL flags, which say which of the fields count. The rest must be 0.
  uint32_t flags;
  // This is required.
  CuecastName cue;
  // With CUECAST_CALL_ON.
  uint64_t emitter;
  // With CUECAST_CALL_AT.
  double position[3];
  // With CUECAST_CALL_TOWARDS.
  double towards[3];
  // With CUECAST_CALL_KEYED. Calls with the same cue, place and key are one sound, whoever makes
  // them and however often.
  uint64_t key;
  // With CUECAST_CALL_BY.
  uint64_t instigator;
  // With CUECAST_CALL_TO_PLAYERS or CUECAST_CALL_EXCEPT.
  const uint64_t *players;
  // Up to 16.
  const struct CuecastSetting *settings;
  // How many `players`.
  uint32_t player_count;
  // How many `settings`.
  uint32_t setting_count;
  // With CUECAST_CALL_IN_WORLD.
  uint32_t world;
  // With CUECAST_CALL_SCOPED.
  uint32_t scope;
  // With CUECAST_CALL_TO_TEAM.
  uint32_t team;
  // On top of the cue's own.
  float volume_db;
  // On top of the cue's own. The default is 1.
  float pitch;
  // The default is none.
  float lowpass_hz;
  // How long a start, a stop or a change of volume takes.
  float fade_s;
  // Multiplies its importance. The default is 1.
  float threat;
} CuecastCall;

// A sound that is under way. Times are its recording's own.
typedef struct CuecastPlaying {
  // Its sizeof.
  uint32_t size;
  // Not 0 if it is held, by itself or with the game.
  uint32_t is_paused;
  // Where it is. A loop goes back at its loop point.
  double position_s;
  // The length of the take that it picked.
  double length_s;
  // The cue's own pitch. Divide a position by this to seek to it.
  double pitch;
} CuecastPlaying;

// One instruction to a mixer.
typedef struct CuecastCommand {
  // Its sizeof.
  uint32_t size;
  // A CUECAST_COMMAND from START to FORGET. Ignore any that you do not know.
  uint32_t kind;
  // The voice.
  uint64_t voice;
  // Its samples, or 0 if it streams: see cuecast_start_file.
  uint64_t clip;
  // Their length.
  uint64_t frames;
  // The first frame of what repeats.
  uint64_t loop_start;
  // The frame after its last.
  uint64_t loop_end;
  // Frames a second.
  double rate_hz;
  // On the clock that updates are given. It may be ahead.
  double at_s;
  // How far into its samples it begins. Loops wrap.
  double offset_s;
  // Where it is.
  struct CuecastPose pose;
  // CUECAST_COMMAND_IS and CUECAST_COMMAND_HAS flags.
  uint32_t flags;
  // How many channels it has, in WAV order.
  uint32_t channels;
  // The bus. 0 is the master.
  uint32_t bus;
  // Another's: the bus that is fed.
  uint32_t other_bus;
  // Another's: a CUECAST_PARAMETER. Ignore any that you do not know.
  uint32_t parameter;
  // Another's: the final value.
  float to;
  // How long it takes.
  float over_s;
  // As its CUECAST_PARAMETER says, and so are the next four.
  float gain;
  // Its speed.
  float pitch;
  // Its low-pass filter.
  float lowpass_hz;
  // Its high-pass filter.
  float highpass_hz;
  // Where it lies, if it is flat.
  float pan;
  // Multiplies its loudness when voices run short.
  float priority;
  // Its radius.
  float spread_m;
  // It is at its loudest within this.
  float min_distance_m;
  // It is silent from this. cuecast_start_falloff gives what lies between.
  float max_distance_m;
  // Where it seems to lie from the listener. The shorter this is, the more it surrounds them.
  float direction[3];
  // The distance that its falloff uses.
  float length_m;
  // Further gains for under 300 Hz, the middle, and over 3.2 kHz.
  float band_gains[3];
  // It is 0.
  uint32_t spare;
} CuecastCommand;

// One of a server's connections.
typedef struct CuecastLink {
  // Its sizeof.
  uint32_t size;
  // Not 0 if the player's bank has other names or rules.
  uint32_t bank_differs;
  // Its round trip, or 0 until that is known.
  double round_trip_s;
  // The payload that the server has sent on it.
  uint64_t bytes_sent;
} CuecastLink;

// Something that has happened.
typedef struct CuecastEvent {
  // Its sizeof.
  uint32_t size;
  // A CUECAST_EVENT. Ignore any that you do not know.
  uint32_t kind;
  // Whom it concerns, or CUECAST_NOBODY.
  uint64_t player;
  // How many bytes it came with, whether or not they fitted.
  uint64_t length;
} CuecastEvent;

// Something to show on the screen now.
typedef struct CuecastSubtitle {
  // Its sizeof.
  uint32_t size;
  // Not 0 if it describes a sound, and is not what somebody says.
  uint32_t is_caption;
  // Its owner, or CUECAST_NOBODY if that is not known.
  uint64_t player;
  // Degrees to the right of where the listener faces. For a flat sound it is not a number.
  float bearing_deg;
  // How far away it is, or likewise.
  float distance_m;
  // Its emitter, or CUECAST_NOBODY if that is not known.
  uint64_t emitter;
  // The bytes in its text, whether or not they fitted.
  uint64_t length;
} CuecastSubtitle;

// How a machine stands, and its totals.
typedef struct CuecastState {
  // Its sizeof.
  uint32_t size;
  // A CUECAST_STATUS.
  uint32_t status;
  // A client's round trip, or 0 until it is known.
  double round_trip_s;
  // Sounds that it has started.
  uint64_t played;
  // Sounds that it has sent.
  uint64_t sent;
  // Payload out.
  uint64_t bytes_sent;
  // Payload in.
  uint64_t bytes_received;
  // Voices that the built-in mixer is playing now.
  uint32_t voices;
  // Not 0 while it wants a sound card and cannot open one. A warning says why.
  uint32_t lacks_device;
} CuecastState;

// The choices that are made once.
typedef struct CuecastSetup {
  // Its sizeof.
  uint32_t size;
  // A CUECAST_ROLE.
  uint32_t role;
  // Its cues. This is required.
  CuecastHandle bank;
  // A host's or a client's player.
  uint64_t player;
  // A CUECAST_OUTPUT.
  uint32_t output;
  // A renderer's frames a second, from 8,000 to 192,000. The default is 48,000.
  uint32_t rate_hz;
  // Up to 8 channels, in WAV order. The default is 2.
  uint32_t channels;
  // How many voices play at once, up to 16,384. The default is 256.
  uint32_t max_voices;
  // How often a server sends, from 10 to 1,000. The default is 30.
  uint32_t send_hz;
  // Each client's budget, from 1,000. The default is 16,000.
  uint32_t bytes_per_second;
  // How many clients a server takes. The default is 16,384, and Cuecast's socket holds 1,024.
  uint32_t max_clients;
  // Not 0 to keep what cuecast_start_replay needs.
  uint32_t replays;
  // Not 0 for a relay with no game inside, which takes each client's word for where it is.
  uint32_t trust_clients;
  // The most rays from one update to the next. The default is 3,000.
  uint32_t rays_per_update;
  // How far from their listener a player may trigger a cue at a point. The default is 100.
  uint32_t reach_m;
  // Leave it 0.
  uint32_t spare;
} CuecastSetup;

// A thing that makes sound.
typedef struct CuecastEmitter {
  // Its sizeof.
  uint32_t size;
  // CUECAST_EMITTER flags.
  uint32_t flags;
  // Where it is.
  struct CuecastPose pose;
  // With CUECAST_EMITTER_OWNED.
  uint64_t owner;
  // With CUECAST_EMITTER_ADOPTING.
  uint64_t adopting;
  // Spatial cues are heard only within one world.
  uint32_t world;
  // Leave it 0.
  uint32_t spare;
} CuecastEmitter;

// It took effect.
#define CUECAST_OK 0

// It did nothing on this machine, such as a play on an emitter that has gone.
#define CUECAST_REFUSED 1

// There was nothing to give.
#define CUECAST_EMPTY 2

// A handle is 0, destroyed or of another kind.
#define CUECAST_BAD_HANDLE -1

// A pointer is null, a buffer is too small, or a value makes no sense.
#define CUECAST_BAD_ARGUMENT -2

// A file, a name, a token or a socket could not be used.
#define CUECAST_FAILED -3

// Cuecast has a bug. The handle that was in use can now only be destroyed.
#define CUECAST_PANICKED -4

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Reads a TOML or packed bank, and its sounds.
CuecastResult cuecast_load_bank(const char *path, CuecastHandle *out);

// The same, keeping no samples.
CuecastResult cuecast_load_bank_for_server(const char *path, CuecastHandle *out);

// The same as cuecast_load_bank, from files that the game holds in an archive or makes in code. It
// also asks for subtitles that may not be there. Sounds that would stream are decoded whole.
CuecastResult cuecast_load_bank_with(const char *path,
                                     CuecastRead read,
                                     void *user,
                                     CuecastHandle *out);

// Reads a level, and its meshes.
CuecastResult cuecast_load_level(const char *path, CuecastHandle *out);

// The same, without the meshes.
CuecastResult cuecast_load_level_for_server(const char *path, CuecastHandle *out);

// The same as cuecast_load_level, from files that the game holds.
CuecastResult cuecast_load_level_with(const char *path,
                                      CuecastRead read,
                                      void *user,
                                      CuecastHandle *out);

// Adds a bank's cues to a machine, such as a map's or a mod's. Where it has a name already, the new
// cue wins.
CuecastResult cuecast_add_bank(CuecastHandle machine, CuecastHandle bank);

// Undoes that, even if the bank has been destroyed since. The loops of cues that are gone end.
CuecastResult cuecast_remove_bank(CuecastHandle machine, CuecastHandle bank);

// Takes a bank in place of the one that a machine began with. Loops carry on with their new sound.
CuecastResult cuecast_replace_bank(CuecastHandle machine, CuecastHandle bank);

// Gives a world of a machine its level.
CuecastResult cuecast_set_level(CuecastHandle machine, uint32_t world, CuecastHandle level);

// Gives a world of an authority's server one of the levels that it was started with.
CuecastResult cuecast_set_level_by_name(CuecastHandle authority, uint32_t world, const char *name);

// Takes a world's level away.
CuecastResult cuecast_clear_level(CuecastHandle target, uint32_t world);

// Opens a portal by a share from 0 to 1. The server's call reaches every client.
CuecastResult cuecast_open_portal(CuecastHandle target,
                                  uint32_t world,
                                  const char *name,
                                  float open);

// Moves one of a level's meshes on this machine. The pose is optional, and null takes it away.
CuecastResult cuecast_place_part(CuecastHandle machine,
                                 uint32_t world,
                                 const char *name,
                                 const struct CuecastPose *pose);

// Adds the game's own test of who may hear a spatial or global cue, or with null removes it. It is
// asked about each sound and each player in range at every tick, so keep it quick.
CuecastResult cuecast_set_filter(CuecastHandle machine, CuecastJudge judge, void *user);

// Gives a server's game the last word on each owner-triggered play or change, or with null no longer.
CuecastResult cuecast_set_veto(CuecastHandle machine,
                               CuecastJudge judge,
                               void *user);

// Uses the game's own ray cast in place of any level's meshes, or with null no longer.
CuecastResult cuecast_set_obstacles(CuecastHandle machine, CuecastCast cast, void *user);

// Gives one of the materials that a level can name, such as "brick".
CuecastResult cuecast_material(const char *name, struct CuecastMaterial *out);

// Plays a cue. Make the same call on every machine that runs the gameplay code, and each player
// who should hear it hears it once.
CuecastResult cuecast_play(CuecastHandle target, const struct CuecastCall *call);

// Fades out every play of a cue on the call's emitter, or at its position.
CuecastResult cuecast_stop(CuecastHandle target, const struct CuecastCall *call);

// Makes a CUECAST_CHANGE to every such play. Pausing and resuming ignore the value.
CuecastResult cuecast_change(CuecastHandle target,
                             const struct CuecastCall *call,
                             uint32_t change,
                             double value);

// Says how far the newest such play has got, or is CUECAST_EMPTY.
CuecastResult cuecast_playing(CuecastHandle machine,
                              const struct CuecastCall *call,
                              struct CuecastPlaying *out);

// With CUECAST_OUTPUT_COMMANDS, takes the next thing for your mixer to do, or is CUECAST_EMPTY. Drain
// them after each update. The manual has the rules that a mixer must follow.
CuecastResult cuecast_poll_command(CuecastHandle machine,
                                   struct CuecastCommand *out);

// Gives the bus that commands use for a group, or is CUECAST_EMPTY.
CuecastResult cuecast_bus(CuecastHandle machine, CuecastName group, uint32_t *out);

// Copies the clip of the start that was just taken, interleaved. `count` is its frames times its
// channels.
CuecastResult cuecast_start_samples(CuecastHandle machine, float *samples, size_t count);

// Gives the path of the file that the start that was just taken streams.
CuecastResult cuecast_start_file(CuecastHandle machine, char *path, size_t capacity);

// Gives the gain at a distance for the placed start that was just taken. Sample it for your mixer's
// own curve.
CuecastResult cuecast_start_falloff(CuecastHandle machine, float distance_m, float *gain);

// For a game with its own netcode: takes the next datagram to send, or is CUECAST_EMPTY. Drain
// them after each update, and send them unreliably. `capacity` is at least
// CUECAST_MAX_DATAGRAM_BYTES.
CuecastResult cuecast_poll_datagram(CuecastHandle machine,
                                    uint64_t *peer,
                                    uint8_t *bytes,
                                    size_t capacity,
                                    size_t *length);

// Takes in a datagram, before the update. The game's netcode vouches for the peer.
CuecastResult cuecast_handle_datagram(CuecastHandle machine,
                                      double arrived_s,
                                      uint64_t peer,
                                      const uint8_t *bytes,
                                      size_t length);

// Says that the game has lost a peer. A client's sounds fade at once. A server keeps what it was told
// of the player until cuecast_remove_player.
CuecastResult cuecast_disconnect(CuecastHandle machine,
                                 uint64_t peer);

// Says how a server's connection to a player stands, or is CUECAST_EMPTY if there is none.
CuecastResult cuecast_link(CuecastHandle machine, uint64_t player, struct CuecastLink *out);

// Plays the server's sounds this long after the server did, up to 2 s, to match the game's own
// interpolation. Below 0, it goes back to the least that the link keeps steady.
CuecastResult cuecast_set_delay(CuecastHandle machine, double delay_s);

// Gives one sound card's id, to save, and its name, to show. Count from 0 until it is CUECAST_EMPTY.
// The first can take a good part of a second.
CuecastResult cuecast_device(size_t index,
                             char *id,
                             char *name,
                             size_t capacity);

// Moves a machine to a sound card. The id is optional, and null follows the system's default, which
// also plays while the chosen one is missing.
CuecastResult cuecast_set_device(CuecastHandle machine, const char *id);

// Takes the oldest event of a socket or an authority, or is CUECAST_EMPTY. The buffer takes a
// game's message, or text for a log, and a zero. Room for a datagram and that zero is enough.
CuecastResult cuecast_poll_event(CuecastHandle source,
                                 struct CuecastEvent *out,
                                 uint8_t *bytes,
                                 size_t capacity);

// Plays a feed cue on this machine alone, and gives the feed that takes its samples: 1 to 8 channels
// at 1,000 to 768,000 Hz. It ends once that has been destroyed and has played out.
CuecastResult cuecast_play_feed(CuecastHandle machine,
                                const struct CuecastCall *call,
                                uint32_t rate_hz,
                                uint32_t channels,
                                CuecastHandle *out);

// Appends `count` interleaved samples, and says how many frames it took: those that fit within a
// second ahead. It is CUECAST_EMPTY if another thread is pushing.
CuecastResult cuecast_push(CuecastHandle feed, const float *samples, size_t count, size_t *frames);

// Destroys any handle, in any order: what was made from it lives on, though a socket does nothing
// without its machine. A socket tells its peers, and a machine's lasting sounds fade.
CuecastResult cuecast_destroy(CuecastHandle handle);

// Takes the one renderer of a machine whose output is a callback or offline.
CuecastResult cuecast_take_renderer(CuecastHandle machine, CuecastHandle *out);

// For the audio thread: fills a buffer with `count` interleaved samples, or with silence unless it
// is CUECAST_OK. It is CUECAST_EMPTY if another thread is rendering.
CuecastResult cuecast_render(CuecastHandle renderer, float *samples, size_t count);

// Sets one of the player's CUECAST_OPTIONs.
CuecastResult cuecast_set_option(CuecastHandle machine, uint32_t option, float value);

// Sets the language of speech and subtitles, such as "de". It is optional, and null is the bank's
// first.
CuecastResult cuecast_set_language(CuecastHandle machine, const char *language);

// Sets the game's own volume for a group, such as "master", on this machine alone.
CuecastResult cuecast_set_volume_db(CuecastHandle machine, CuecastName group, float db);

// Moves a control to a factor, on this machine alone.
CuecastResult cuecast_set_control(CuecastHandle machine,
                                  CuecastName control,
                                  float value,
                                  float over_s);

// Fades a mix on, or with 0 off, on this machine alone.
CuecastResult cuecast_set_mix(CuecastHandle machine, CuecastName mix, uint32_t on);

// Gives one of the subtitles and captions to show now. Count from 0 at each frame, until it is
// CUECAST_EMPTY.
CuecastResult cuecast_subtitle(CuecastHandle machine,
                               size_t index,
                               struct CuecastSubtitle *out,
                               char *text,
                               size_t capacity);

// Takes the oldest of the process's last 256 warnings, such as of a damaged sound or a lost device,
// or is CUECAST_EMPTY.
CuecastResult cuecast_poll_warning(char *text, size_t capacity);

// Moves a machine on, or a socket with its machine, or an authority. Call it once a frame, after
// moving things. `now_s` is real time, which goes on while the game is paused.
CuecastResult cuecast_update(CuecastHandle handle, double now_s);

// Saves every decision to a file from now on, for `cuecast explain`. `name` says whose it is. The
// path is optional, and null only ends the last trace.
CuecastResult cuecast_set_trace(CuecastHandle machine, const char *path, const char *name);

// Says how a machine stands.
CuecastResult cuecast_state(CuecastHandle machine, struct CuecastState *out);

// Looks a name up, as a CUECAST_KIND. Do it once, and keep it.
CuecastResult cuecast_find(CuecastHandle bank, uint32_t kind, const char *name, CuecastName *out);

// Converts a pose, in place, from another engine's axes and units. A call's points need it too.
CuecastResult cuecast_convert_pose(uint32_t axes, struct CuecastPose *pose);

// Explains this thread's latest error or refusal. It is valid until the next.
const char *cuecast_message(void);

// This thread's latest refusal as a trace names it, such as "unknown_emitter" or "bad_number". Unlike
// a message, a name never changes. It is valid until the next.
const char *cuecast_reason(void);

// The library's CUECAST_VERSION.
uint32_t cuecast_version(void);

// Makes the audio of one machine. Every role has every function.
CuecastResult cuecast_create(const struct CuecastSetup *setup, CuecastHandle *out);

// Makes a key, which a server and whoever issues its tokens share. Never give it to a player.
CuecastResult cuecast_generate_key(char *out, size_t capacity);

// Issues a token for a player, or with CUECAST_NOBODY for the authority. It expires at a count of
// seconds since 1970. `match_id` is optional.
CuecastResult cuecast_issue_token(const char *key,
                                  const char *match_id,
                                  uint64_t holder,
                                  uint64_t expires_s,
                                  char *out,
                                  size_t capacity);

// Opens a socket for a host or a dedicated server, at an address such as "0.0.0.0:7450". From then
// on, update the socket in place of the machine. The key is optional. Without one nothing is
// encrypted, and each client's word is taken for who it is.
CuecastResult cuecast_listen(CuecastHandle machine,
                             const char *address,
                             const char *key,
                             uint32_t flags,
                             CuecastHandle *out);

// Gives the port that a server's socket listens on.
CuecastResult cuecast_port(CuecastHandle socket, uint16_t *out);

// Starts to join a client to a server, and waits only to look its name up. From then on, update the
// socket in place of the machine. The token is optional, for a server with no key.
CuecastResult cuecast_connect(CuecastHandle machine,
                              const char *address,
                              const char *token,
                              CuecastHandle *out);

// Queues one of the game's own messages, no longer than a datagram, for a player or from a client.
// It arrives whole and at most once, but may be lost or overtaken.
CuecastResult cuecast_send(CuecastHandle socket,
                           uint64_t peer,
                           const uint8_t *bytes,
                           size_t length);

// Closes a player's connection to a server's socket, or to an authority's server.
CuecastResult cuecast_kick(CuecastHandle source, uint64_t player);

// Starts to attach to the authority port of `cuecast serve`. Calls are dropped until it has. Those
// between two updates take effect together.
CuecastResult cuecast_attach(const char *address,
                             const char *token,
                             CuecastHandle bank,
                             CuecastHandle *out);

// Adds an emitter, under an id that all machines share. A reused id inherits no sound.
CuecastResult cuecast_spawn(CuecastHandle target,
                            uint64_t id,
                            const struct CuecastEmitter *emitter);

// Adds one that this machine's player has predicted, and gives the id to use meanwhile.
CuecastResult cuecast_spawn_provisional(CuecastHandle machine,
                                        uint64_t key,
                                        const struct CuecastEmitter *emitter,
                                        uint64_t *id);

// Removes an emitter. Its loops fade, and its one-shots finish where it was.
CuecastResult cuecast_despawn(CuecastHandle target, uint64_t id);

// Moves an emitter. Its sounds glide there.
CuecastResult cuecast_move_emitter(CuecastHandle target,
                                   uint64_t id,
                                   const struct CuecastPose *pose);

// Moves an emitter. Its sounds jump there.
CuecastResult cuecast_teleport_emitter(CuecastHandle target,
                                       uint64_t id,
                                       const struct CuecastPose *pose);

// Hands an emitter to a player, or to CUECAST_NOBODY.
CuecastResult cuecast_set_owner(CuecastHandle target, uint64_t id, uint64_t owner);

// Moves an emitter to another world.
CuecastResult cuecast_set_emitter_world(CuecastHandle target, uint64_t id, uint32_t world);

// Gives an emitter a CUECAST_SHAPE, or with 0 makes it a point again, for the sounds that are played
// on it from now on. `points` is X, Y and Z for each of up to 64, from the emitter.
CuecastResult cuecast_set_shape(CuecastHandle target,
                                uint64_t id,
                                uint32_t shape,
                                const double *points,
                                size_t count);

// Gives an emitter a named point, such as a muzzle, at an offset on its own axes.
CuecastResult cuecast_set_point(CuecastHandle target,
                                uint64_t id,
                                const char *name,
                                const struct CuecastPose *offset);

// Gives the id by which such a point is an emitter.
CuecastResult cuecast_point(uint64_t id, const char *name, uint64_t *out);

// Sets a signal on an emitter. One that has `values` takes their places, from 0.
CuecastResult cuecast_set_signal(CuecastHandle target,
                                 uint64_t id,
                                 CuecastName signal,
                                 float value);

// Sets a signal for every sound whose emitter has no value of its own.
CuecastResult cuecast_set_global_signal(CuecastHandle target, CuecastName signal, float value);

// Places a player's ears: none for a lobby, or up to four. Tell a client its own, and the server
// everybody's.
CuecastResult cuecast_set_listeners(CuecastHandle target,
                                    uint64_t player,
                                    const struct CuecastPose *poses,
                                    size_t count);

// Puts a player on a team, or on CUECAST_NO_TEAM.
CuecastResult cuecast_set_team(CuecastHandle target, uint64_t player, uint32_t team);

// Moves a player's listeners to another world.
CuecastResult cuecast_set_player_world(CuecastHandle target, uint64_t player, uint32_t world);

// Makes a spectator hear what another player hears, or with CUECAST_NOBODY no longer.
CuecastResult cuecast_follow(CuecastHandle target, uint64_t spectator, uint64_t followed);

// Keeps the sounds that a player owns from all others but these.
CuecastResult cuecast_hide(CuecastHandle target,
                           uint64_t player,
                           const uint64_t *except_from,
                           size_t count);

// Undoes cuecast_hide.
CuecastResult cuecast_reveal(CuecastHandle target, uint64_t player);

// Forgets a player who has left. Their emitters stay, with no owner.
CuecastResult cuecast_remove_player(CuecastHandle target, uint64_t player);

// Gives one player a budget of their own.
CuecastResult cuecast_set_budget(CuecastHandle target, uint64_t player, uint32_t bytes_per_second);

// For a kill cam: plays a viewer what a subject heard over up to the last 10 s.
CuecastResult cuecast_start_replay(CuecastHandle target,
                                   uint64_t viewer,
                                   uint64_t subject,
                                   double length_s);

// Ends that early.
CuecastResult cuecast_stop_replay(CuecastHandle target, uint64_t viewer);

// Lets one world's sounds be heard in another, muffled. A cutoff of 0 seals it again.
CuecastResult cuecast_set_bleed(CuecastHandle target,
                                uint32_t from,
                                uint32_t to,
                                float volume_db,
                                float lowpass_hz);

// Stops every sound that was played in a scope.
CuecastResult cuecast_end_scope(CuecastHandle target, uint32_t scope);

// Sets how fast the game runs, from 0, which is paused, to 16.
CuecastResult cuecast_set_time_scale(CuecastHandle target, float scale);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CUECAST_H */
