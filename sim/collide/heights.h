// Where terrain's heights come from. Both sources are functions of direction, so they have no seams.
#pragma once

#include "sim/math/vector.h"

// In 0..1, at a point on the bare sphere, measured from its centre.
double noise_height(const orr_terrain_def *def, uint64_t seed, vec3 point);

// In 0..1, along a unit direction. `poles` are the heights that the map eases to at north and south.
double mapped_height(const orr_terrain_def *def, const double poles[2], vec3 direction);
void find_pole_heights(const orr_terrain_def *def, double poles[2]);
