// A small, crowded world with some of everything, and a referee who keeps meddling with it.
#pragma once

#include "sim/orrery.h"

#define BUSY_PLAYERS 80 // at most

// More than a parallel phase's grain of players makes the phases split.
orr_world *create_busy_world(uint32_t seed, uint32_t players);

// Commands and inputs follow from the seed and the state alone, so equal worlds are treated equally.
void step_busy_world(orr_world *world, uint32_t seed);

// The caller frees it.
void *save_image(orr_world *world, size_t *size);
