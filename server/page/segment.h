// A short run of a log's ticks, as the replay viewer asks for them.
#pragma once

#include "proto/replay/playback.h"

#define SEGMENT_MAX_SHOTS 120
#define SEGMENT_MAX_EVERY 64
// No shot is added to a segment of this size, once it has two.
#define SEGMENT_FULL_BYTES (16u << 20)

typedef struct segment_request {
    uint64_t from;
    uint64_t shots, every; // after the one at `from`, and how many ticks apart
    uint64_t world, debug; // 0 or 1: whether to include them
} segment_request;

// Writes {"scenario", "shots", "events", "error"}, which clients/web/src/view/tape.ts reads.
void segment_write(json_writer *out, playback *play, const segment_request *request);
