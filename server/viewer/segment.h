// A short run of a log's ticks, as the replay viewer draws them.
#pragma once

#include "server/viewer/cursor.h"

#define SEGMENT_MAX_SHOTS 120
#define SEGMENT_MAX_EVERY 64

typedef struct segment_request {
    uint64_t from, to;     // no shot is of a tick after `to`
    uint64_t shots, every; // after the one at `from`, and how many ticks apart
    uint64_t world, debug; // 0 or 1: whether to include them
    uint64_t brief;        // 0 or 1: whether an entity that is as in the shot before is only its id
} segment_request;

// Writes {"scenario", "shots", "events", "error", "damage"}, which clients/web/src/view/tape.ts reads.
void segment_write(json_writer *out, cursor *at, const segment_request *request);
