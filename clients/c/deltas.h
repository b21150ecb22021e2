// Rebuilds snapshots from deltas, by the rule in docs/protocol.md.
#pragma once

#include <cjson/cJSON.h>
#include <stdbool.h>

// Start from zeroes.
typedef struct delta_reader {
    cJSON *layouts;
    struct delta_entity *entities; // by rising id
    size_t count, capacity;
} delta_reader;

// Forgets every entity, and takes the layouts of this welcome, which may be NULL.
void orr_deltas_restart(delta_reader *reader, const cJSON *welcome);

// Turns the delta into a snapshot in place. False if it is malformed, or memory ran out.
bool orr_deltas_apply(delta_reader *reader, cJSON *delta);
