/* The few calls that the benchmark makes of miniaudio's engine. bench/run builds it. */
#define MA_NO_DEVICE_IO
#define MA_NO_DECODING
#define MA_NO_ENCODING
#define MINIAUDIO_IMPLEMENTATION
#include "miniaudio.h"

typedef struct {
    ma_audio_buffer_ref clip;
    ma_sound sound;
    ma_lpf_node filter;
    int has_filter;
} Voice;

typedef struct {
    ma_engine engine;
    size_t count;
    Voice voices[];
} Mixer;

Mixer *bench_open(unsigned rate_hz, size_t capacity) {
    Mixer *mixer = calloc(1, sizeof(Mixer) + capacity * sizeof(Voice));
    ma_engine_config config = ma_engine_config_init();
    config.noDevice = MA_TRUE;
    config.channels = 2;
    config.sampleRate = rate_hz;
    return mixer && ma_engine_init(&config, &mixer->engine) == MA_SUCCESS ? mixer : NULL;
}

/* `numbers` is gain, pitch, cutoff or 0, minimum distance, x, y and z. Returns 0 on success. */
int bench_play(Mixer *mixer, const float *samples, size_t frames, size_t offset, const float *numbers) {
    Voice *voice = &mixer->voices[mixer->count];
    ma_engine *engine = &mixer->engine;
    ma_uint32 rate_hz = ma_engine_get_sample_rate(engine);
    ma_uint32 flags = numbers[1] == 1 ? MA_SOUND_FLAG_NO_PITCH : 0;
    if (ma_audio_buffer_ref_init(ma_format_f32, 1, samples, frames, &voice->clip)) return 1;
    voice->clip.sampleRate = rate_hz;
    voice->clip.cursor = offset;
    if (ma_sound_init_from_data_source(engine, &voice->clip, flags, NULL, &voice->sound)) return 1;
    mixer->count++;
    if (numbers[2] > 0) {
        ma_lpf_node_config config = ma_lpf_node_config_init(2, rate_hz, numbers[2], 2);
        if (ma_lpf_node_init(ma_engine_get_node_graph(engine), &config, NULL, &voice->filter)) return 1;
        voice->has_filter = 1;
        ma_node_attach_output_bus(&voice->sound, 0, &voice->filter, 0);
        ma_node_attach_output_bus(&voice->filter, 0, ma_engine_get_endpoint(engine), 0);
    }
    ma_sound_set_looping(&voice->sound, MA_TRUE);
    ma_sound_set_doppler_factor(&voice->sound, 0);
    ma_sound_set_volume(&voice->sound, numbers[0]);
    ma_sound_set_pitch(&voice->sound, numbers[1]);
    ma_sound_set_min_distance(&voice->sound, numbers[3]);
    ma_sound_set_position(&voice->sound, numbers[4], numbers[5], numbers[6]);
    return ma_sound_start(&voice->sound);
}

void bench_move(Mixer *mixer, size_t voice, float x, float y, float z) {
    ma_sound_set_position(&mixer->voices[voice].sound, x, y, z);
}

void bench_render(Mixer *mixer, float *out, size_t frames) {
    ma_engine_read_pcm_frames(&mixer->engine, out, frames, NULL);
}

size_t bench_playing(Mixer *mixer) {
    size_t playing = 0;
    for (size_t at = 0; at < mixer->count; at++) playing += ma_sound_is_playing(&mixer->voices[at].sound);
    return playing;
}

void bench_close(Mixer *mixer) {
    for (Voice *voice = mixer->voices; voice < mixer->voices + mixer->count; voice++) {
        ma_sound_uninit(&voice->sound);
        if (voice->has_filter) ma_lpf_node_uninit(&voice->filter, NULL);
    }
    ma_engine_uninit(&mixer->engine);
    free(mixer);
}
