// One entity through a run of ticks: a player's frames for the timeline, or anything's state for the
// inspector.
#pragma once

#include "server/viewer/commentary.h"
#include "server/viewer/cursor.h"

#define TRACK_MAX_TICKS 1200

// Each has a cursor of its own, so that while the match plays, none has to seek.
typedef struct track {
    cursor at;
    commentary voice;
} track;

typedef struct track_request {
    uint64_t entity, from, to;
} track_request;

// Each writes {"samples", "error", "damage"}, which clients/web/src/view/track.ts reads.
void track_write_frames(json_writer *out, track *along, const track_request *request);
void track_write_states(json_writer *out, track *along, const track_request *request);
