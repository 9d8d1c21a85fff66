// Checks, and a way to measure what a player hears.
#include <cuecast.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(holds) \
    ((holds) ? (void)0 : (printf("line %d: %s (%s)\n", __LINE__, #holds, cuecast_message()), exit(1)))
#define OK(call) CHECK((call) == CUECAST_OK)

enum { FRAMES = 960, SECOND = 50 };
static const double TICK_S = 0.02, TAU = 6.283185307179586;

// For how many seconds a tone was in one ear, of a second of stereo.
static double seconds_of(const float *heard, int ear, double hz) {
    double total_s = 0;
    for (int block = 0; block < 100; block++) {
        double real = 0, imaginary = 0;
        for (int frame = 0; frame < 480; frame++) {
            double sample = heard[2 * (480 * block + frame) + ear] * (1 - cos(TAU * frame / 480));
            real += sample * cos(TAU * hz * frame / 48000);
            imaginary += sample * sin(TAU * hz * frame / 48000);
        }
        total_s += hypot(real, imaginary) / 240 > 0.02 ? 0.01 : 0;
    }
    return total_s;
}
