#pragma once

#include "sim/world/world.h"

// Finds what is in each zone, reports who came and went, and applies launches and boosts.
void update_zones(orr_world *world);
