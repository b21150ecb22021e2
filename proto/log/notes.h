// What a log keeps beside the inputs, outside the hash, to explain why they were what they were.
#pragma once

#include "sim/orrery.h"

// What became of one player's frames in one tick. Members that don't apply are zero.
typedef struct frame_note {
    orr_id entity;
    uint64_t seq;           // of the last frame that this tick applied
    bool repeated;          // the queue was empty, so no frame was applied
    uint32_t merged;        // frames folded into another
    uint32_t late;          // frames that came after the tick that they named
    uint32_t round_trip_us; // when it has just been measured
    uint32_t late_by;       // in ticks, of the oldest late frame
    uint32_t lost_presses;  // buttons of which two presses or more became one
} frame_note;

typedef struct tick_notes {
    const frame_note *frames; // at most one a player; quickest by rising id
    uint32_t frame_count;
    int64_t wall_ms; // since 1970, or 0 for a tick that was not played live
} tick_notes;

// Now, for wall_ms.
int64_t wall_clock_ms(void);
