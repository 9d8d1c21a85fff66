// Plays a two-client match through each kind of server, and checks what both players hear.
// Run it in this folder. Given the addresses of a `cuecast serve` for players and for the authority, and
// its key in CUECAST_KEY, it also drives that. It must have this bank and this level.
#define _POSIX_C_SOURCE 200809L
#include <cuecast.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(holds) \
    ((holds) ? (void)0 : (printf("line %d: %s (%s)\n", __LINE__, #holds, cuecast_message()), exit(1)))
#define OK(call) CHECK((call) == CUECAST_OK)

enum { FRAMES = 960, SECOND = 50, CAR = 100 };
static const double TICK_S = 0.02, TAU = 6.283185307179586;

typedef struct {
    CuecastHandle machine, renderer, socket;
    float heard[2 * FRAMES * SECOND];
} Player;

// The server's side is a machine, perhaps with a socket, or else an authority.
static CuecastHandle bank, level, server, server_socket, authority;
static CuecastName shot, engine, radio, click, revs;
static Player players[2];
static double now_s, epoch_s;
static int joins;

static void carry(CuecastHandle from, uint64_t sender) {
    uint8_t bytes[CUECAST_MAX_DATAGRAM_BYTES];
    uint64_t peer;
    size_t length;
    while (cuecast_poll_datagram(from, &peer, bytes, sizeof bytes, &length) == CUECAST_OK) {
        CuecastHandle to = peer == CUECAST_NOBODY ? server : players[peer].machine;
        OK(cuecast_handle_datagram(to, now_s, sender, bytes, length));
    }
}

static double clock_s(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

// Runs for a second, and keeps what each player hears in it.
static void run(void) {
    for (int tick = 0; tick < SECOND; tick++, now_s += TICK_S) {
        if (authority) {
            // The other process keeps real time.
            while (clock_s() < epoch_s + now_s) nanosleep(&(struct timespec){0, 500000}, NULL);
            OK(cuecast_update_authority(authority, now_s));
        } else if (server_socket) {
            OK(cuecast_update_socket(server_socket, server, now_s));
        } else {
            OK(cuecast_update(server, now_s));
            carry(server, CUECAST_NOBODY);
        }
        CuecastEvent event = {.size = sizeof event};
        while (cuecast_poll_event(authority ? authority : server_socket, &event, NULL, 0) == CUECAST_OK) {
            joins += event.kind == CUECAST_EVENT_JOINED;
        }
        for (int id = 0; id < 2; id++) {
            Player *player = &players[id];
            if (player->socket) {
                OK(cuecast_update_socket(player->socket, player->machine, now_s));
            } else {
                OK(cuecast_update(player->machine, now_s));
                carry(player->machine, id);
            }
            OK(cuecast_render(player->renderer, player->heard + 2 * FRAMES * tick, 2 * FRAMES));
        }
    }
}

// For how many seconds of the latest one a tone was in one of a player's ears.
static double sounded_s(int id, int ear, double hz) {
    double total_s = 0;
    for (int block = 0; block < 100; block++) {
        double real = 0, imaginary = 0;
        for (int frame = 0; frame < 480; frame++) {
            double sample = players[id].heard[2 * (480 * block + frame) + ear] * (1 - cos(TAU * frame / 480));
            real += sample * cos(TAU * hz * frame / 48000);
            imaginary += sample * sin(TAU * hz * frame / 48000);
        }
        total_s += hypot(real, imaginary) / 240 > 0.02 ? 0.01 : 0;
    }
    return total_s;
}

static int once(int id, int ear, double hz) { return fabs(sounded_s(id, ear, hz) - 0.2) < 0.025; }
static int never(int id, double hz) { return sounded_s(id, 0, hz) + sounded_s(id, 1, hz) < 0.025; }

static void join(const char *address, const char *key) {
    for (int id = 0; id < 2; id++) {
        Player *player = &players[id];
        CuecastSetup setup = {.size = sizeof setup, .role = CUECAST_ROLE_CLIENT, .bank = bank, .player = id,
                              .output = CUECAST_OUTPUT_OFFLINE};
        OK(cuecast_create(&setup, &player->machine));
        OK(cuecast_take_renderer(player->machine, &player->renderer));
        OK(cuecast_set_level(player->machine, 0, level));
        player->socket = 0;
        if (address) {
            char token[CUECAST_MAX_SECRET_BYTES];
            OK(cuecast_issue_token(key, NULL, id, time(NULL) + 600, token, sizeof token));
            CHECK(cuecast_connect(address, 7, token, now_s, &player->socket) == CUECAST_FAILED);
            OK(cuecast_connect(address, id, token, now_s, &player->socket));
        }
    }
    joins = 0;
    run();
    run();
    CHECK(joins == (address ? 2 : 0));
}

// Player 0 stands at the origin, and player 1 ten metres to the right.
static void play_match(CuecastHandle target) {
    for (int id = 0; id < 2; id++) {
        CuecastEmitter body = {.size = sizeof body, .flags = CUECAST_EMITTER_OWNED, .owner = id, .pose.position = {10.0 * id}};
        CuecastHandle both[] = {target, players[id].machine};
        for (int index = 0; index < 2; index++) {
            OK(cuecast_spawn(both[index], id, &body));
            OK(cuecast_set_listeners(both[index], id, &body.pose, 1));
        }
        OK(cuecast_set_team(target, id, id));
        CuecastState state = {.size = sizeof state};
        OK(cuecast_state(players[id].machine, &state));
        CHECK(state.status == CUECAST_STATUS_CONNECTED && state.bytes_received > 0);
    }
    run();

    CuecastCall fire = {.size = sizeof fire, .flags = CUECAST_CALL_ON | CUECAST_CALL_KEYED, .cue = shot, .emitter = 0, .key = 7};
    CuecastCall say = {.size = sizeof say, .flags = CUECAST_CALL_TO_TEAM, .cue = radio, .team = 1};
    OK(cuecast_play(players[0].machine, &fire));
    OK(cuecast_play(target, &fire));
    OK(cuecast_play(target, &say));
    run();
    CHECK(once(0, 0, 3000) && once(0, 1, 3000) && never(0, 1000) && never(0, 1500));
    CHECK(once(1, 0, 1000) && sounded_s(1, 1, 1000) == 0 && never(1, 3000) && once(1, 1, 1500));

    CuecastSubtitle caption = {.size = sizeof caption};
    char text[9];
    OK(cuecast_subtitle(players[1].machine, 0, &caption, text, sizeof text));
    CHECK(!strcmp(text, "Knall, ") && caption.is_caption && fabs(caption.bearing_deg + 90) < 1);
    CHECK(cuecast_subtitle(players[1].machine, 1, &caption, text, sizeof text) == CUECAST_EMPTY);

    // In the shed, as Unreal would put it.
    CuecastEmitter car = {.size = sizeof car, .pose.position = {0, 2100, 0}};
    OK(cuecast_convert_pose(CUECAST_AXES_UNREAL, &car.pose));
    CuecastCall drive = {.size = sizeof drive, .flags = CUECAST_CALL_ON, .cue = engine, .emitter = CAR};
    OK(cuecast_spawn(target, CAR, &car));
    OK(cuecast_play(target, &drive));
    run();
    CHECK(never(1, 500));
    OK(cuecast_open_portal(target, 0, "door", 1));
    OK(cuecast_set_signal(target, CAR, revs, 1));
    run();
    run();
    CHECK(sounded_s(1, 1, 2000) > 0.95 && sounded_s(1, 0, 2000) == 0);
    double position_s, length_s;
    OK(cuecast_playing(players[1].machine, &drive, &position_s, &length_s));
    OK(cuecast_change(target, &drive, CUECAST_CHANGE_PITCH, 2));
    run();
    CHECK(sounded_s(1, 1, 4000) > 0.5);
    OK(cuecast_despawn(target, CAR));
    run();
    run();
    CHECK(never(1, 4000) && cuecast_playing(players[1].machine, &drive, &position_s, &length_s) == CUECAST_EMPTY);

    for (int id = 0; id < 2; id++) {
        if (players[id].socket) OK(cuecast_destroy(players[id].socket));
        OK(cuecast_destroy(players[id].machine));
        OK(cuecast_destroy(players[id].renderer));
    }
}

static void start_server(void) {
    CuecastSetup setup = {.size = sizeof setup, .role = CUECAST_ROLE_DEDICATED, .bank = bank};
    OK(cuecast_create(&setup, &server));
    OK(cuecast_set_level(server, 0, level));
}

static void check_mistakes(void) {
    CuecastHandle out = 1, stale = server;
    CuecastName name;
    CHECK(cuecast_load_bank("none.toml", &out) == CUECAST_FAILED && out == 0 && strstr(cuecast_message(), "none.toml"));
    CHECK(cuecast_find(bank, CUECAST_GLOBAL_CUE, "shot", &name) == CUECAST_FAILED);
    CHECK(cuecast_load_bank(NULL, &out) == CUECAST_BAD_ARGUMENT && cuecast_load_bank("bank.toml", NULL) == CUECAST_BAD_ARGUMENT);

    start_server();
    CuecastHandle wrong[] = {0, stale, bank, server + 1, UINT64_MAX};
    for (int index = 0; index < 5; index++) {
        float sample = 1;
        CHECK(cuecast_update(wrong[index], 0) == CUECAST_BAD_HANDLE && cuecast_despawn(wrong[index], 0) == CUECAST_BAD_HANDLE);
        CHECK(cuecast_render(wrong[index], &sample, 1) == CUECAST_BAD_HANDLE && sample == 0);
    }
    CHECK(cuecast_destroy(stale) == CUECAST_BAD_HANDLE && cuecast_update(server, NAN) == CUECAST_BAD_ARGUMENT);

    CuecastCall call = {.size = sizeof call, .cue = shot};
    CHECK(cuecast_play(server, &call) == CUECAST_BAD_ARGUMENT && strstr(cuecast_message(), "`shot` is spatial"));
    call = (CuecastCall){.size = sizeof call, .cue = click, .flags = CUECAST_CALL_TO_TEAM};
    CHECK(cuecast_play(server, &call) == CUECAST_BAD_ARGUMENT && strstr(cuecast_message(), "`click` is local"));
    call = (CuecastCall){.size = sizeof call, .cue = shot, .flags = CUECAST_CALL_ON, .emitter = 99};
    CHECK(cuecast_play(server, &call) == CUECAST_REFUSED && cuecast_play(server, NULL) == CUECAST_BAD_ARGUMENT);

    // Programs that were built against an earlier and a later header.
    struct { uint32_t size, flags; CuecastName cue; } *earlier = malloc(sizeof *earlier);
    earlier->size = sizeof *earlier, earlier->flags = 0, earlier->cue = radio;
    OK(cuecast_play(server, (const CuecastCall *)(void *)earlier));
    earlier->size = 0;
    CHECK(cuecast_play(server, (const CuecastCall *)(void *)earlier) == CUECAST_BAD_ARGUMENT);
    free(earlier);
    struct { CuecastCall call; uint64_t novelty; } later = {{.size = sizeof later, .cue = radio}, 0};
    OK(cuecast_play(server, &later.call));
    later.novelty = 1;
    CHECK(cuecast_play(server, &later.call) == CUECAST_BAD_ARGUMENT);
    OK(cuecast_destroy(server));
}

int main(int count, char **arguments) {
    OK(cuecast_load_bank("bank.toml", &bank));
    OK(cuecast_load_level("level.toml", &level));
    OK(cuecast_find(bank, CUECAST_SPATIAL_CUE, "shot", &shot));
    OK(cuecast_find(bank, CUECAST_SPATIAL_CUE, "engine", &engine));
    OK(cuecast_find(bank, CUECAST_GLOBAL_CUE, "radio", &radio));
    OK(cuecast_find(bank, CUECAST_LOCAL_CUE, "click", &click));
    OK(cuecast_find(bank, CUECAST_SIGNAL, "revs", &revs));

    start_server();
    join(NULL, NULL);
    play_match(server);
    OK(cuecast_destroy(server));
    puts("ok: over the game's own netcode");

    char key[CUECAST_MAX_SECRET_BYTES], token[CUECAST_MAX_SECRET_BYTES], address[32];
    uint16_t port;
    OK(cuecast_generate_key(key, sizeof key));
    OK(cuecast_listen("127.0.0.1:0", key, &server_socket));
    OK(cuecast_port(server_socket, &port));
    snprintf(address, sizeof address, "127.0.0.1:%d", port);
    start_server();
    join(address, key);
    play_match(server);
    OK(cuecast_destroy(server_socket));
    OK(cuecast_destroy(server));
    puts("ok: over UDP, with tokens");

    if (count == 3) {
        OK(cuecast_issue_token(getenv("CUECAST_KEY"), NULL, CUECAST_NOBODY, time(NULL) + 600, token, sizeof token));
        epoch_s = clock_s() - now_s;
        OK(cuecast_attach(arguments[2], token, bank, &authority));
        join(arguments[1], getenv("CUECAST_KEY"));
        play_match(authority);
        OK(cuecast_destroy(authority));
        puts("ok: as the authority of a dedicated server");
    }

    check_mistakes();
    OK(cuecast_destroy(level));
    OK(cuecast_destroy(bank));
    printf("ok: mistakes, in version %s\n", cuecast_version());
    return 0;
}
