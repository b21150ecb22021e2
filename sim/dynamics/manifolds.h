// Finds one body's manifolds, from its neighbours' patches and last tick's impulses.
#pragma once

#include "sim/dynamics/scratch.h"

typedef struct finder {
    orr_world *world;
    const contact *old, *old_end; // from the first that this body or a later one had last tick
    manifold *room, *room_end;

    uint32_t row;
    const body *body;
    const collider *self;
    body_tick *tick;
    double margin;
    bool in_pile, crowded, turns_fast;
    uint32_t neighbour_count;
    uint32_t pile_pairs;
    uint32_t level_manifolds;
    const support_list *supports; // or NULL, until they are known to be needed
} finder;

// For bodies from `row` upward, whose manifolds go in `room`.
finder start_finder(orr_world *world, uint32_t row, manifold *room, uint32_t size);
void find_manifolds(finder *f, uint32_t row);
