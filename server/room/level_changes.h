// How a room's world differs from its level. It follows the match's events, whose `seq` dates each change,
// so that nothing here costs more for the statics and zones that were left alone.
#pragma once

#include "server/room/level.h"

// One that moves by itself, or that a command has made, changed or removed.
typedef struct changed_entity {
    orr_id id;
    bool gone;
    uint64_t changed_seq;        // of the last change that predictors must be told of, or 0
    uint64_t defined_seq;        // of its last spawn or retune
    shared_text shape;           // as it is since then, once that has been needed
    struct entity_text *encoded; // for welcomes, or NULL
} changed_entity;

typedef struct scenery_patch {
    uint64_t from_seq, to_seq;
    shared_text base64;
} scenery_patch;

typedef struct level_changes {
    const level *base;
    const match *game;
    changed_entity *entities; // by rising id
    size_t count, capacity;
    size_t gone_count;        // of those that the level never had
    uint64_t seq;             // of the last event followed
    uint64_t scenery_seq;     // of the last that predictors must be told of
    scenery_patch patches[2]; // the last made for a client with only the level, and for any other
} level_changes;

void level_changes_start(level_changes *changes, const match *game);
void level_changes_free(level_changes *changes);

// Call after every step, and before reading between steps, since commands take effect at once.
void level_changes_follow(level_changes *changes);

// Removed entities pile up until level_changes_prune, which is given the oldest `scenery_seq` of any client.
bool level_changes_need_pruning(const level_changes *changes);
void level_changes_prune(level_changes *changes, uint64_t seq);

// `,"shape":{…}` for an entity whose shape was this one at that event. Release it.
shared_text level_changes_shape(level_changes *changes, orr_id id, const orr_shape *shape, uint64_t seq);

// ---- level_welcome.c

// A welcome's `scenario`.
void level_write_world(level_changes *changes, json_writer *out, splice_list *splices);
// Its `level`, and a `scenario` with only the changes, for a client that has the level of this digest.
void level_write_changes(level_changes *changes, json_writer *out, splice_list *splices, const char *digest);
// Whether this entity is as the level has it.
bool level_shows(const level *base, const match *game, const match_label *label);

// ---- level_patch.c

// Base64 of orr_export_scenery, for a predictor that is right up to that `scenery_seq`; 0 is the level. Valid
// until the next call.
shared_text level_patch(level_changes *changes, uint64_t seq);
