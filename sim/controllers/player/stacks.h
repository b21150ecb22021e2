#pragma once

#include "sim/controllers/player/player.h"

// Sets each player's `base`, and returns whether any stands on another.
bool find_stacks(orr_world *world);

// How far a player above the base of a stack must go to keep its place, after the base's `ride`.
vec3 stack_shift(const orr_world *world, uint32_t row);
