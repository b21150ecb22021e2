// Shows the world just far enough in the past that each entity has a sample on either side. Snapshots may be
// lost, and may leave an entity at an older tick, so each has a track of its own.
#pragma once

#include "clients/core/blend.h"
#include "clients/core/clock.h"
#include "clients/core/welcome.h"

// An entity in the last picture, before smoothing.
typedef struct core_trace {
    bool is_drawn, is_predicted;
    core_pose pose;
    vec3 velocity;
} core_trace;

typedef struct core_track {
    orr_id id;
    uint32_t oldest, newest; // samples, counted from 1
    bool mended;             // a sample came after the picture had passed the one before
    double entered, listed;  // the ticks of the first and the last snapshot that had it
    double teleported;       // a tick across which nothing is blended
    core_trace last;
} core_track;

typedef struct core_interpolation {
    core_list tracks, samples;
    uint32_t spare; // the first of the samples that are not in use
    core_clock clock;
    double rate, interval;
    bool started;
    double newest, previous; // the last two snapshots' ticks; at first the latter is -infinity
    double tick;             // of the picture
    double unheld_tick;      // the same, but it runs on when snapshots stop
    double pruned_tick;
} core_interpolation;

void core_interpolation_init(core_interpolation *past);
void core_interpolation_free(core_interpolation *past);
void core_interpolation_restart(core_interpolation *past, const core_welcome *welcome);

// Begins a snapshot, whose tick must be later than the last one's.
void core_interpolation_begin(core_interpolation *past, double now, double tick);
// An entity in it, as it was at `tick`. False if memory ran out.
bool core_interpolation_add(core_interpolation *past, double tick, const double *row);

// Moves the picture's tick, and forgets what it has passed.
void core_interpolation_advance(core_interpolation *past, double now);
// Where the picture is between two ticks. A share past 1 is a guess.
typedef struct core_between {
    double from, to, share;
} core_between;

core_between core_track_between(const core_interpolation *past, const core_track *track);
// False if the entity is not in view at the picture's tick.
bool core_interpolate(const core_interpolation *past, const core_track *track, double *row);
const double *core_newest_row(const core_interpolation *past, const core_track *track);
