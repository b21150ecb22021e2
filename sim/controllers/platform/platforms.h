#pragma once

#include "sim/world/world.h"

void move_platforms(orr_world *world);

// The turn that a platform made in this tick.
quat platform_turn(const orr_world *world, const platform *p);
// How far the platform's point that began this tick at `point` has moved.
vec3 platform_shift(const orr_world *world, const platform *p, vec3 point);
