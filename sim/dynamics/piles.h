// Bodies that were put inside each other, many at once. Their shapes would part them all along one axis, into
// a row or a tower, so they part as balls until they are nearly clear.
#pragma once

#include "sim/dynamics/narrow/narrow_phase.h"
#include "sim/world/world.h"

// A body with this many neighbours of one class looks for more only if it is not in a pile.
#define CROWD 32
// In a pile, it meets only so many bodies, and those that are far larger.
#define PILE_PAIRS 5

// Whether several of a body's neighbours are deep in it. Those that it is joined to don't count.
bool is_in_pile(const orr_world *world, uint32_t row, const collider_list *nearby);

// Whether the pair's centres are too near for their shapes to give a useful normal, and if so their patch.
bool part_as_balls(const orr_world *world, const shape_pair *m, patch *found);
