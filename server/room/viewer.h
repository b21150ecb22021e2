// What one client has in view, and the entities of its snapshots or deltas.
#pragma once

#include "server/room/scene.h"

typedef struct sightings {
    orr_id *ids;     // rising; never NULL after a snapshot
    uint64_t *since; // for each, the first snapshot of the unbroken run that has shown it; only for deltas
    uint32_t count;
    size_t capacity;
} sightings;

// Start from zeroes.
typedef struct viewer {
    sightings seen;
    uint64_t last_snapshot; // 0 makes the next delta start afresh
    orr_id car;             // whose own fields that snapshot showed
} viewer;

typedef struct viewpoint {
    bool everywhere; // then the query gives only a limit
    interest_query query;
    bool deltas;
    bool all_cameras;      // or only that of query.always[0]
    orr_audience audience; // of the rules' fields: all, or referees
    orr_id player, car;    // whose fields it is shown as their owner
} viewpoint;

static inline bool viewpoint_shows_camera(const viewpoint *point, orr_id id)
{
    return point->all_cameras || id == point->query.always[0];
}

static inline orr_audience viewpoint_audience(const viewpoint *point, orr_id id)
{
    return id == point->player || id == point->car ? ORR_TO_OWNER : point->audience;
}

void viewer_free(viewer *client);

// Only brings `seen` up to date. Returns the scene's indices of those, which last until the next look or
// write.
const uint32_t *viewer_look(viewer *client, scene *shown, const viewpoint *point, uint32_t *count);

// Writes `entities`, or a delta's `reset`, `remove`, `update` and `add`, with the rules' fields.
// `scratch` is shared by all viewers.
void viewer_write(viewer *client, scene *shown, const viewpoint *point, viewer *scratch, json_writer *out);
