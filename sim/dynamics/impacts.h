// Impacts that the solver's rows can't tell of, since they know only the speeds that the tick began with.
#pragma once

#include "sim/dynamics/scratch.h"

// Once the kernel has run, for each island of a batch that gets several passes. A body that a blow sends
// across a gap and into something else within the tick has hit that too, and bounces off it.
void find_second_impacts(orr_world *world, const batch *b, uint32_t first_row);

// Once a crate is moved. The solver took each player that it hit for a wall; this adds the player's own
// speed.
void bounce_off_players(orr_world *world, uint32_t row);
