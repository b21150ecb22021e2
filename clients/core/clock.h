// Turns local seconds into server ticks: ticks = seconds × rate + offset. It eases the offset toward the
// safest of those recently asked for: the highest if it must stay ahead of the server, the lowest if behind.
#pragma once

#include <stdint.h>

#define CORE_CLOCK_SAMPLES 512

typedef enum core_side {
    CORE_BEHIND = -1,
    CORE_AHEAD = 1,
} core_side;

typedef struct core_clock_sample {
    double time, safety; // the offset times the side
} core_clock_sample;

typedef struct core_clock {
    double rate, side;
    double offset, target, last_read;
    uint32_t count;
    core_clock_sample samples[CORE_CLOCK_SAMPLES]; // by rising safety
} core_clock;

// Forgets what was asked, and goes straight to showing `tick`.
void core_clock_start(core_clock *clock, double rate, core_side side, double now, double tick);
void core_clock_ask(core_clock *clock, double now, double offset);
double core_clock_read(core_clock *clock, double now);
