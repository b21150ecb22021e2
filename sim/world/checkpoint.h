#pragma once

#include "sim/world/world.h"

struct orr_checkpoint {
    orr_world *world;             // NULL until it holds a state
    orr_checkpoint *next, **link; // in that world's list, and what points here
    stamps stamps;
    table tables[TABLE_COUNT];
};

// Afterwards it holds no state, and keeps no definition from being collected.
void detach_checkpoint(orr_checkpoint *checkpoint);
