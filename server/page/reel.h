// A short run of a log's ticks, as the replay viewer asks for them.
#pragma once

#include "proto/replay/playback.h"

#define REEL_MAX_SHOTS 120
#define REEL_MAX_EVERY 64
// No shot is added to a reel of this size, once it has two.
#define REEL_FULL_BYTES (16u << 20)

typedef struct reel_request {
    uint64_t from;
    uint64_t shots, every; // after the one at `from`, and how many ticks apart
    uint64_t world, debug; // 0 or 1: whether to include them
} reel_request;

// Writes {"scenario", "shots", "events", "error"}, which clients/web/src/view/tape.ts reads.
void reel_write(json_writer *out, playback *play, const reel_request *request);
