#pragma once

#include "sim/world/world.h"

struct orr_checkpoint {
    orr_world *world;             // NULL until it holds a state
    orr_checkpoint *next, **link; // in that world's list, and what points here; NULL unless it collects
    uint64_t rules_loads;         // the world's, when it was saved
    stamps stamps;
    table tables[TABLE_COUNT];
};

static inline bool holds_state_of(const orr_checkpoint *checkpoint, const orr_world *world)
{
    return checkpoint->world == world && checkpoint->rules_loads == world->rules_loads;
}

// Afterwards it holds no state, and keeps no definition from being collected.
void detach_checkpoint(orr_checkpoint *checkpoint);
