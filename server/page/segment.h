// A short run of a log's ticks, as the replay viewer asks for them.
#pragma once

#include "proto/replay/playback.h"
#include "proto/replay/rerun.h"

#define SEGMENT_MAX_SHOTS 120
#define SEGMENT_MAX_EVERY 64
// No shot is added to a segment of this size, once it has two.
#define SEGMENT_FULL_BYTES (16u << 20)

typedef struct segment_request {
    uint64_t from;
    uint64_t shots, every; // after the one at `from`, and how many ticks apart
    uint64_t world, debug; // 0 or 1: whether to include them
} segment_request;

// One file of a match, which has one for each physics revision.
typedef struct viewed_part {
    playback *play;
    rerun earlier;
    bool has_earlier; // each shot's state then comes from there, and today's physics gives only the events
    struct viewed_part *next;
} viewed_part;

// Writes {"scenario", "shots", "events", "error"}, which clients/web/src/view/tape.ts reads.
void segment_write(json_writer *out, viewed_part *first, const segment_request *request);

// Of a log and its successors, the one that steps this tick.
viewed_part *part_for_tick(viewed_part *part, uint64_t tick);
