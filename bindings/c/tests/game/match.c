// Plays a two-client match through each kind of server, and checks what both players hear.
// Run it in this folder. Given the addresses of a `cuecast serve` for players and for the authority, and
// its key in CUECAST_KEY, it also drives that. It must have this bank and this level.
#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "meter.h"

enum { CAR = 100 };

typedef struct {
    CuecastHandle machine, renderer, socket;
    float heard[2 * FRAMES * SECOND];
} Player;

// The server's side is a machine, perhaps with a socket, or else an authority.
static CuecastHandle bank, level, server, server_socket, authority;
static CuecastName shot, engine, radio, click, taunt, revs;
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
            OK(cuecast_update(authority, now_s));
        } else if (server_socket) {
            OK(cuecast_update(server_socket, now_s));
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
                OK(cuecast_update(player->socket, now_s));
            } else {
                OK(cuecast_update(player->machine, now_s));
                carry(player->machine, id);
            }
            OK(cuecast_render(player->renderer, player->heard + 2 * FRAMES * tick, 2 * FRAMES));
        }
    }
}

static double sounded_s(int id, int ear, double hz) { return seconds_of(players[id].heard, ear, hz); }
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
            CHECK(!id || cuecast_connect(players[0].machine, address, token, &player->socket) == CUECAST_FAILED);
            OK(cuecast_connect(player->machine, address, token, &player->socket));
        }
    }
    joins = 0;
    run();
    run();
    CHECK(joins == (address ? 2 : 0));
}

static void check_messages(void) {
    uint8_t bytes[8];
    CuecastEvent event = {.size = sizeof event};
    OK(cuecast_send(server_socket, 1, (const uint8_t *)"score", 5));
    run();
    OK(cuecast_poll_event(players[1].socket, &event, NULL, 0));
    CHECK(event.kind == CUECAST_EVENT_CONNECTED);
    OK(cuecast_poll_event(players[1].socket, &event, bytes, sizeof bytes));
    CHECK(event.kind == CUECAST_EVENT_MESSAGE && event.length == 5 && !strcmp((char *)bytes, "score"));
}

// Says no to one cue.
static uint32_t forbid(void *cue, const CuecastQuery *query) {
    CHECK(cuecast_despawn(server, 0) == CUECAST_BAD_ARGUMENT && query->owner == 0 && query->flags & CUECAST_QUERY_ON);
    return query->cue != *(CuecastName *)cue;
}

static void check_judges(void) {
    CuecastCall fire = {.size = sizeof fire, .flags = CUECAST_CALL_ON, .cue = shot};
    CuecastCall jeer = {.size = sizeof jeer, .flags = CUECAST_CALL_ON, .cue = taunt};
    for (int is_judged = 1; is_judged >= 0; is_judged--) {
        OK(cuecast_set_filter(server, is_judged ? forbid : NULL, &shot));
        OK(cuecast_set_veto(server, is_judged ? forbid : NULL, &taunt));
        OK(cuecast_play(server, &fire));
        OK(cuecast_play(players[0].machine, &jeer));
        run();
        CHECK(is_judged ? never(1, 1000) && never(1, 2500) : once(1, 0, 1000) && once(1, 0, 2500));
    }
    CuecastLink link = {.size = sizeof link};
    OK(cuecast_link(server, 1, &link));
    CHECK(link.bytes_sent > 0 && !link.bank_differs && cuecast_link(server, 7, &link) == CUECAST_EMPTY);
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
    // Apart from the shot, since a tone's edges spill into other pitches.
    OK(cuecast_play(target, &say));
    run();
    CHECK(never(0, 1500) && once(1, 1, 1500));
    OK(cuecast_play(players[0].machine, &fire));
    OK(cuecast_play(target, &fire));
    run();
    CHECK(once(0, 0, 3000) && once(0, 1, 3000) && never(0, 1000));
    CHECK(once(1, 0, 1000) && sounded_s(1, 1, 1000) == 0 && never(1, 3000));

    CuecastSubtitle caption = {.size = sizeof caption};
    char text[9];
    OK(cuecast_subtitle(players[1].machine, 0, &caption, text, sizeof text));
    CHECK(!strcmp(text, "Knall, ") && caption.length == 12 && caption.is_caption && fabs(caption.bearing_deg + 90) < 1);
    CHECK(cuecast_subtitle(players[1].machine, 1, &caption, text, sizeof text) == CUECAST_EMPTY);

    if (target == server) check_judges();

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
    CuecastPlaying playing = {.size = sizeof playing};
    OK(cuecast_playing(players[1].machine, &drive, &playing));
    CHECK(playing.position_s > 2 && playing.pitch == 1 && !playing.is_paused);
    OK(cuecast_change(target, &drive, CUECAST_CHANGE_PITCH, 2));
    run();
    CHECK(sounded_s(1, 1, 4000) > 0.5);
    OK(cuecast_despawn(target, CAR));
    run();
    run();
    CHECK(never(1, 4000) && cuecast_playing(players[1].machine, &drive, &playing) == CUECAST_EMPTY);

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
    CHECK(cuecast_find(bank, CUECAST_KIND_GLOBAL_CUE, "shot", &name) == CUECAST_FAILED);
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

    CHECK(!strcmp(cuecast_reason(), "unknown_emitter"));
    uint64_t only = 1;
    call = (CuecastCall){.size = sizeof call, .cue = radio, .players = &only, .player_count = 1};
    CHECK(cuecast_play(server, &call) == CUECAST_BAD_ARGUMENT && strstr(cuecast_message(), "`players` set without"));
    call = (CuecastCall){.size = sizeof &call, .cue = radio};
    CHECK(cuecast_play(server, &call) == CUECAST_BAD_ARGUMENT);
    CHECK(cuecast_set_listeners(server, CUECAST_NOBODY, NULL, 0) == CUECAST_BAD_ARGUMENT);
    CHECK(cuecast_connect(server, "127.0.0.1:0", NULL, &out) == CUECAST_FAILED && strstr(cuecast_message(), "only a client"));
    CuecastSetup setup = {.size = sizeof setup, .bank = bank};
    CHECK(cuecast_create(&setup, &out) == CUECAST_FAILED && strstr(cuecast_message(), "sound card"));
    setup.output = CUECAST_OUTPUT_OFFLINE, setup.send_hz = 1;
    CHECK(cuecast_create(&setup, &out) == CUECAST_BAD_ARGUMENT && strstr(cuecast_message(), "send_hz"));

    // A program that was built against a later header.
    struct { CuecastCall call; uint64_t novelty; } later = {{.size = sizeof later, .cue = radio}, 0};
    OK(cuecast_play(server, &later.call));
    later.novelty = 1;
    CHECK(cuecast_play(server, &later.call) == CUECAST_BAD_ARGUMENT);
    OK(cuecast_destroy(server));
}

int main(int count, char **arguments) {
    OK(cuecast_load_bank("bank.toml", &bank));
    OK(cuecast_load_level("level.toml", &level));
    OK(cuecast_find(bank, CUECAST_KIND_SPATIAL_CUE, "shot", &shot));
    OK(cuecast_find(bank, CUECAST_KIND_SPATIAL_CUE, "engine", &engine));
    OK(cuecast_find(bank, CUECAST_KIND_GLOBAL_CUE, "radio", &radio));
    OK(cuecast_find(bank, CUECAST_KIND_LOCAL_CUE, "click", &click));
    OK(cuecast_find(bank, CUECAST_KIND_SPATIAL_CUE, "taunt", &taunt));
    OK(cuecast_find(bank, CUECAST_KIND_SIGNAL, "revs", &revs));

    start_server();
    join(NULL, NULL);
    play_match(server);
    OK(cuecast_destroy(server));
    puts("ok: over the game's own netcode");

    char key[CUECAST_MAX_SECRET_BYTES], token[CUECAST_MAX_SECRET_BYTES], address[32];
    uint16_t port;
    OK(cuecast_generate_key(key, sizeof key));
    start_server();
    OK(cuecast_listen(server, "127.0.0.1:0", key, 0, &server_socket));
    OK(cuecast_port(server_socket, &port));
    snprintf(address, sizeof address, "127.0.0.1:%d", port);
    join(address, key);
    check_messages();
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
    printf("ok: mistakes, in version %u\n", cuecast_version());
    return 0;
}
