// A platform's way to a waypoint on the ground: a great circle, along which its height changes evenly.
#pragma once

#include "sim/world/world.h"

// Moves and turns it for at most `seconds`, and returns how many the whole of the way would have taken.
double advance_on_arc(const orr_world *world, platform *p, const orr_waypoint *to, double seconds);
