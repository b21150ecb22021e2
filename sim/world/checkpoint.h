#pragma once

#include "sim/world/world.h"

struct orr_checkpoint {
    const orr_world *world; // NULL until it holds a state
    stamps stamps;
    table tables[TABLE_COUNT];
};
