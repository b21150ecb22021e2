// What sets one kind of entity apart from the others.
#pragma once

#include "sim/place.h"

typedef struct placement {
    pose at;
    vec3 velocity, spin;
} placement;

// Every operation but `place` and `view` may be NULL. A `row` is one of `table`.
typedef struct entity_kind {
    table_id table;
    uint32_t bones;  // how many solids its definition has after its own
    bool falls;      // so it is put clear of the terrain
    bool is_upright; // unless it is given a rotation
    bool is_ground;  // it may be a mesh, and players in its way find their feet again

    void (*set_defaults)(orr_entity_def *def);
    // What ranges alone can't say.
    orr_status (*check_def)(const orr_entity_def *def, orr_error *error);
    // Fills in the rest of a new definition, whose `shape`, if it has one, is built.
    orr_status (*derive)(definition *d, uint32_t tick_rate, orr_error *error);

    // A spawn calls these three in turn, and may be refused only by the first. A teleport calls the last.
    orr_status (*check_spawn)(const orr_world *world, const orr_command *command, orr_error *error);
    void (*spawn)(orr_world *world, void *row, const orr_command *command);
    void (*place)(orr_world *world, void *row, const placement *to);
    // May refuse a retune, before anything has changed.
    orr_status (*check_retune)(orr_world *world, const void *row, const orr_entity_def *def,
                               orr_error *error);
    // The row already has its new definition.
    void (*retune)(orr_world *world, void *row, const definition *before);
    // Its row and its joints are removed afterwards.
    void (*despawn)(orr_world *world, void *row);

    void (*view)(const orr_world *world, const void *row, orr_entity *entity);
    // Of any row of `table` that comes from outside, once every table's ranges hold.
    orr_status (*check_row)(const orr_world *world, const void *row, orr_error *error);
} entity_kind;

extern const entity_kind entity_kinds[ORR_KIND_COUNT];
