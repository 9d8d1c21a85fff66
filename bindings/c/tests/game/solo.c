// Checks what a game can bring of its own: its files, its ray cast, its samples and its mixer.
// Run it in this folder.
#include "meter.h"

static CuecastHandle bank, machine, renderer;
static float heard[2 * FRAMES * SECOND];
static double now_s;

static void start(uint32_t output) {
    CuecastSetup setup = {.size = sizeof setup, .bank = bank, .output = output};
    CuecastPose ears = {.position = {0}};
    OK(cuecast_create(&setup, &machine));
    if (output != CUECAST_OUTPUT_COMMANDS) OK(cuecast_take_renderer(machine, &renderer));
    OK(cuecast_set_listeners(machine, 0, &ears, 1));
    OK(cuecast_update(machine, now_s));
}

static void finish(void) {
    OK(cuecast_destroy(machine));
    OK(cuecast_destroy(renderer));
}

static void run(void) {
    for (int tick = 0; tick < SECOND; tick++) {
        OK(cuecast_update(machine, now_s += TICK_S));
        OK(cuecast_render(renderer, heard + 2 * FRAMES * tick, 2 * FRAMES));
    }
}

static CuecastCall to_the_right(CuecastHandle from, const char *name) {
    CuecastCall call = {.size = sizeof call, .flags = CUECAST_CALL_AT, .position = {3}};
    OK(cuecast_find(from, CUECAST_KIND_SPATIAL_CUE, name, &call.cue));
    return call;
}

// Half a second of 700 Hz, in a WAV whose header promises more.
static const uint8_t *read_file(void *wav, const char *path, size_t *length) {
    static const char text[] = "format = 1\ncue.horn = { kind = 'spatial', sounds = 'horn.wav' }";
    static const char header[] = "RIFF\x24\0\1\0WAVEfmt \x10\0\0\0\1\0\1\0\x80\xbb\0\0\x80\xbb\0\0\1\0\x08\0data\0\0\1\0";
    if (!strcmp(path, "mod/bank.toml")) return *length = strlen(text), (const uint8_t *)text;
    if (strcmp(path, "mod/horn.wav")) return NULL;
    uint8_t *bytes = memcpy(wav, header, 44);
    for (int frame = 0; frame < 24000; frame++) bytes[44 + frame] = (uint8_t)lround(128 + 64 * sin(TAU * 700 * frame / 48000));
    return *length = 44 + 24000, bytes;
}

static CuecastHandle add_mod(void) {
    static uint8_t wav[44 + 24000];
    CuecastHandle mod;
    OK(cuecast_load_bank_with("mod/bank.toml", read_file, wav, &mod));
    OK(cuecast_add_bank(machine, mod));
    return mod;
}

static void check_files(void) {
    char warning[200];
    start(CUECAST_OUTPUT_CALLBACK);
    CuecastHandle mod = add_mod();
    OK(cuecast_poll_warning(warning, sizeof warning));
    CHECK(strstr(warning, "horn.wav is cut short") && cuecast_poll_warning(warning, sizeof warning) == CUECAST_EMPTY);
    CuecastCall horn = to_the_right(mod, "horn");
    OK(cuecast_destroy(mod));
    run();
    OK(cuecast_play(machine, &horn));
    run();
    CHECK(fabs(seconds_of(heard, 1, 700) - 0.5) < 0.025);
    OK(cuecast_remove_bank(machine, mod));
    CHECK(cuecast_play(machine, &horn) == CUECAST_REFUSED && !strcmp(cuecast_reason(), "unknown_cue"));
    finish();
}

// An endless wall at x = 2.
static uint32_t cast(void *material, CuecastRay *ray) {
    ray->distance_m = (float)(2 - ray->origin[0]) / ray->direction[0];
    ray->normal[0] = -1, ray->normal[1] = ray->normal[2] = 0;
    ray->material = *(CuecastMaterial *)material;
    return ray->distance_m >= 0 && ray->distance_m <= ray->max_m;
}

static void check_obstacles(void) {
    CuecastMaterial material;
    OK(cuecast_material("soundproof", &material));
    CuecastCall engine = to_the_right(bank, "engine");
    start(CUECAST_OUTPUT_OFFLINE);
    OK(cuecast_set_obstacles(machine, cast, &material));
    OK(cuecast_play(machine, &engine));
    for (int is_solid = 1; is_solid >= 0; is_solid--) {
        OK(cuecast_material(is_solid ? "soundproof" : "fence", &material));
        run();
        run();
        CHECK(fabs(seconds_of(heard, 1, 500) - !is_solid) < 0.025);
    }
    OK(cuecast_destroy(machine));
    OK(cuecast_render(renderer, heard, 2 * FRAMES * SECOND));
    CHECK(seconds_of(heard, 1, 500) < 0.1);
    OK(cuecast_destroy(renderer));
}

// A river that passes on the left, though its emitter is out of earshot on the right.
static void check_shape(void) {
    CuecastEmitter river = {.size = sizeof river, .pose.position = {500}};
    CuecastCall flow = {.size = sizeof flow, .flags = CUECAST_CALL_ON, .cue = to_the_right(bank, "engine").cue};
    double points[] = {-505, 0, -50, -505, 0, 50};
    start(CUECAST_OUTPUT_OFFLINE);
    OK(cuecast_spawn(machine, 0, &river));
    OK(cuecast_set_shape(machine, 0, CUECAST_SHAPE_LINE, points, 2));
    OK(cuecast_play(machine, &flow));
    run();
    CHECK(seconds_of(heard, 0, 500) > 0.9);
    finish();
}

static void check_feed(void) {
    static float speech[4800];
    CuecastCall chat = to_the_right(bank, "chat");
    chat.position[0] = 10;
    CuecastHandle feed;
    size_t frames;
    for (int frame = 0; frame < 4800; frame++) speech[frame] = 0.25f * (float)sin(TAU * 900 * frame / 16000);
    start(CUECAST_OUTPUT_OFFLINE);
    OK(cuecast_play_feed(machine, &chat, 16000, 1, &feed));
    OK(cuecast_push(feed, speech, 4800, &frames));
    OK(cuecast_destroy(feed));
    run();
    CHECK(frames == 4800 && fabs(seconds_of(heard, 1, 900) - 0.3) < 0.035 && seconds_of(heard, 0, 900) == 0);
    finish();
}

// The least of mixers: each clip goes whole to the nearer ear.
static void check_commands(void) {
    start(CUECAST_OUTPUT_COMMANDS);
    CuecastHandle mod = add_mod();
    CuecastCall horn = to_the_right(mod, "horn");
    CuecastCommand command = {.size = sizeof command};
    CuecastName effects;
    uint32_t bus;
    OK(cuecast_find(bank, CUECAST_KIND_GROUP, "effects", &effects));
    OK(cuecast_bus(machine, effects, &bus));
    OK(cuecast_play(machine, &horn));
    horn.position[0] = -60;
    OK(cuecast_play(machine, &horn));
    horn.position[0] = -9;
    OK(cuecast_play(machine, &horn));
    static float clip[24000];
    int starts = 0, copies = 0, forgotten = 0;
    memset(heard, 0, sizeof heard);
    while (cuecast_poll_command(machine, &command) == CUECAST_OK) {
        if (command.kind != CUECAST_COMMAND_START) continue;
        float gain, x = (float)command.pose.position[0];
        CHECK(command.frames == 24000 && command.channels == 1 && command.bus == bus && fabs(command.at_s - now_s) < 1e-6);
        if (command.flags & CUECAST_COMMAND_IS_NEW) copies++, OK(cuecast_start_samples(machine, clip, 24000));
        OK(cuecast_start_falloff(machine, fabsf(x), &gain));
        CHECK(x > 0 ? gain == 1 : 0.3 < gain && gain < 0.7);
        for (int frame = 0; frame < 24000; frame++) heard[2 * frame + (x > 0)] += gain * command.gain * clip[frame];
        starts++;
    }
    CHECK(starts == 2 && copies == 1 && fabs(seconds_of(heard, 0, 700) - 0.5) < 0.025 && fabs(seconds_of(heard, 1, 700) - 0.5) < 0.025);
    OK(cuecast_remove_bank(machine, mod));
    OK(cuecast_destroy(mod));
    for (int tick = 0; tick < 10 * SECOND; tick++) {
        OK(cuecast_update(machine, now_s += TICK_S));
        while (cuecast_poll_command(machine, &command) == CUECAST_OK) forgotten += command.kind == CUECAST_COMMAND_FORGET;
    }
    CHECK(forgotten == 1);
    OK(cuecast_destroy(machine));
}

int main(void) {
    CHECK(cuecast_version() == CUECAST_VERSION);
    OK(cuecast_load_bank("bank.toml", &bank));
    check_files();
    check_obstacles();
    check_shape();
    check_feed();
    check_commands();
    OK(cuecast_destroy(bank));
    puts("ok: the game's own files, ray cast, samples and mixer");
    return 0;
}
