// Cuecast: multiplayer game audio. This file is generated from the library's source.
//
// Results   Below 0 is an error, and nothing was done. CUECAST_REFUSED is normal in code that runs on
//           every machine, and safe to ignore. cuecast_message() explains either.
// Handles   They are numbers. 0, one that has been destroyed and one of another kind are errors.
// Pointers  None is kept after its call. Each must be null, which is an error unless it is said to be
//           optional, or valid for what it stands for. Text is UTF-8, and ends with a zero.
// Structs   Where one starts with `size`, zero it and set that to its sizeof. Zero is each field's
//           default, and later versions only add fields at the end.
// Threads   Any function can be called from any thread. Calls on one handle wait for each other.
//           cuecast_render() never waits or allocates, and its renderer is a handle of its own.
// Units     Metres and seconds. Axes are right-handed, with Y up and -Z forward.
// Targets   A `target` is a machine, or an authority that passes the call to its server.

#ifndef CUECAST_H
#define CUECAST_H

#include <stddef.h>
#include <stdint.h>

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

// Only `team` hears it.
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

// No datagram is longer.
#define CUECAST_MAX_DATAGRAM_BYTES 1100

// A single-player game, as player 0.
#define CUECAST_ROLE_SOLO 0

// A listen server with a player of its own.
#define CUECAST_ROLE_HOST 1

// A player on somebody's server.
#define CUECAST_ROLE_CLIENT 2

// A server with no player.
#define CUECAST_ROLE_DEDICATED 3

// The sound card, if the library was built with it.
#define CUECAST_OUTPUT_DEVICE 0

// A renderer for the game's own audio callback.
#define CUECAST_OUTPUT_CALLBACK 1

// A renderer with no clock, for tests. Keep it 256 frames behind the latest update.
#define CUECAST_OUTPUT_OFFLINE 2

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
#define CUECAST_LOCAL_CUE 1

// A cue that is heard from a place.
#define CUECAST_SPATIAL_CUE 2

// A cue that is heard anywhere, flat.
#define CUECAST_GLOBAL_CUE 3

// A value that cues follow.
#define CUECAST_SIGNAL 4

// A group of cues.
#define CUECAST_GROUP 5

// A factor on some groups.
#define CUECAST_CONTROL 6

// A set of such factors.
#define CUECAST_MIX 7

// Metres, left-handed, with Y up and Z forward.
#define CUECAST_AXES_UNITY 1

// Centimetres, left-handed, with Z up and X forward.
#define CUECAST_AXES_UNREAL 2

// Room enough for any key or token, with its zero.
#define CUECAST_MAX_SECRET_BYTES 256

// In place of a team's id.
#define CUECAST_NO_TEAM 4294967295

// It has an `owner`.
#define CUECAST_EMITTER_OWNED 1

// It is the one that its owner spawned provisionally under the key `adopting`.
#define CUECAST_EMITTER_ADOPTING (1 << 1)

// One of the codes from CUECAST_OK to CUECAST_PANICKED. Later versions may add errors.
typedef int32_t CuecastResult;

// A bank, level, machine, renderer, socket or authority. Up to 16,384 exist at once.
typedef uint64_t CuecastHandle;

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
  // CUECAST_CALL flags, which say which of the fields count.
  uint32_t flags;
  // This is required.
  CuecastName cue;
  // With CUECAST_CALL_ON.
  uint64_t emitter;
  // With CUECAST_CALL_AT.
  double position[3];
  // With CUECAST_CALL_TOWARDS.
  double towards[3];
  // Calls with the same cue, place and key are one sound, whoever makes them and however often.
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

// Something that has happened.
typedef struct CuecastEvent {
  // Its sizeof.
  uint32_t size;
  // A CUECAST_EVENT. Ignore any that you do not know.
  uint32_t kind;
  // Whom it concerns, or CUECAST_NOBODY.
  uint64_t player;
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
} CuecastSubtitle;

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
  // A renderer's frames a second. The default is 48,000.
  uint32_t rate_hz;
  // Its channels, in WAV order. The default is 2.
  uint32_t channels;
  // How many voices play at once. The default is 256.
  uint32_t max_voices;
  // How often a server sends. The default is 30.
  uint32_t send_hz;
  // Each client's budget. The default is 16,000.
  uint32_t bytes_per_second;
  // How many clients a server takes. The default is 16,384.
  uint32_t max_clients;
  // Not 0 to keep what cuecast_start_replay needs.
  uint32_t replays;
} CuecastSetup;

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
} CuecastState;

// A thing that makes sound.
typedef struct CuecastEmitter {
  // Its sizeof.
  uint32_t size;
  // CUECAST_EMITTER flags.
  uint32_t flags;
  // Where it is.
  struct CuecastPose pose;
  // A player.
  uint64_t owner;
  // A key.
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

// Reads a level, and its meshes.
CuecastResult cuecast_load_level(const char *path, CuecastHandle *out);

// The same, without the meshes.
CuecastResult cuecast_load_level_for_server(const char *path, CuecastHandle *out);

// Takes a bank in place of the one that a machine has. Loops carry on with their new sound.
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

// Gives the position and the length of the newest such play, or is CUECAST_EMPTY.
CuecastResult cuecast_playing(CuecastHandle machine,
                              const struct CuecastCall *call,
                              double *position_s,
                              double *length_s);

// Takes the oldest event of a socket or an authority, or is CUECAST_EMPTY. Any message is cut to
// fit, and with a capacity of 0 left out.
CuecastResult cuecast_poll_event(CuecastHandle source,
                                 struct CuecastEvent *out,
                                 char *message,
                                 size_t capacity);

// Destroys any handle, in any order: what was made from it lives on. A socket tells its peers.
CuecastResult cuecast_destroy(CuecastHandle handle);

// Takes the one renderer of a machine whose output is a callback or offline.
CuecastResult cuecast_take_renderer(CuecastHandle machine, CuecastHandle *out);

// For the audio thread: fills a buffer with `count` interleaved samples, or with silence unless it
// is CUECAST_OK.
CuecastResult cuecast_render(CuecastHandle renderer, float *samples, size_t count);

// Sets one of the player's CUECAST_OPTIONs.
CuecastResult cuecast_set_option(CuecastHandle machine, uint32_t option, float value);

// Sets the language of speech and subtitles, such as "de". It is optional, and null is the bank's
// first.
CuecastResult cuecast_set_language(CuecastHandle machine, const char *language);

// Sets the game's own volume for a group, on this machine alone.
CuecastResult cuecast_set_volume_db(CuecastHandle machine, CuecastName group, float db);

// Moves a control to a factor, on this machine alone.
CuecastResult cuecast_set_control(CuecastHandle machine,
                                  CuecastName control,
                                  float value,
                                  float over_s);

// Fades a mix on, or with 0 off, on this machine alone.
CuecastResult cuecast_set_mix(CuecastHandle machine, CuecastName mix, uint32_t on);

// Gives one of the subtitles and captions to show now. Count from 0 at each frame, until it is
// CUECAST_EMPTY. The text is cut to fit.
CuecastResult cuecast_subtitle(CuecastHandle machine,
                               size_t index,
                               struct CuecastSubtitle *out,
                               char *text,
                               size_t capacity);

// Makes the audio of one machine. Every role has every function.
CuecastResult cuecast_create(const struct CuecastSetup *setup, CuecastHandle *out);

// Call it once a frame, after moving things. `now_s` is any clock that never stops or goes back,
// even while the game is paused.
CuecastResult cuecast_update(CuecastHandle machine, double now_s);

// Saves every decision to a file from now on, for `cuecast explain`. `name` says whose it is.
CuecastResult cuecast_start_trace(CuecastHandle machine, const char *path, const char *name);

// Says how a machine stands.
CuecastResult cuecast_state(CuecastHandle machine, struct CuecastState *out);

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

// Tells a client that the game has lost its server, so that its sounds fade at once.
CuecastResult cuecast_disconnect(CuecastHandle machine);

// Looks a name up, as a `kind` from CUECAST_LOCAL_CUE to CUECAST_MIX. Do it once, and keep it.
CuecastResult cuecast_find(CuecastHandle bank, uint32_t kind, const char *name, CuecastName *out);

// Converts a pose, in place, from another engine's axes and units.
CuecastResult cuecast_convert_pose(uint32_t axes, struct CuecastPose *pose);

// Explains this thread's latest error or refusal. It is valid until the next.
const char *cuecast_message(void);

// The library's version, such as "1.2.3".
const char *cuecast_version(void);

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

// Opens a server's socket, at an address such as "0.0.0.0:7450". The key is optional. Without one
// nothing is encrypted, and each client's word is taken for who it is.
CuecastResult cuecast_listen(const char *address, const char *key, CuecastHandle *out);

// Gives the port that a server's socket listens on.
CuecastResult cuecast_port(CuecastHandle socket, uint16_t *out);

// Starts to join a server, and waits only to look its name up. The token is optional, for a server
// with no key.
CuecastResult cuecast_connect(const char *address,
                              uint64_t player,
                              const char *token,
                              double now_s,
                              CuecastHandle *out);

// Receives, updates a machine and sends. Call it once a frame, in place of cuecast_update.
CuecastResult cuecast_update_socket(CuecastHandle socket, CuecastHandle machine, double now_s);

// Closes a player's connection to a server's socket, or to an authority's server.
CuecastResult cuecast_kick(CuecastHandle source, uint64_t player);

// Starts to attach to the authority port of `cuecast serve`. Calls are dropped until it has.
CuecastResult cuecast_attach(const char *address,
                             const char *token,
                             CuecastHandle bank,
                             CuecastHandle *out);

// Call it once a tick. It sends what the game has said since the last, which takes effect
// together.
CuecastResult cuecast_update_authority(CuecastHandle authority, double now_s);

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
CuecastResult cuecast_set_world_signal(CuecastHandle target, CuecastName signal, float value);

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
