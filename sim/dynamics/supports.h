// The level is many parts that lie flush or run into each other, and a body meets each alone. The planes that
// it meets first tell which of the other parts' edges are hidden.
#pragma once

#include "sim/dynamics/scratch.h"

// Whether any of a body's manifolds may be on an inner edge, and if so the planes to find them again with.
bool find_supports(const orr_world *world, uint32_t row, support_list *found);
