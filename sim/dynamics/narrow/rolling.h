// A corner of a many-sided wheel comes down along an arc, and lands more gently than it set out. Taken along
// a straight line, it would throw the wheel up at twice the speed.
#pragma once

#include "sim/dynamics/narrow/narrow_phase.h"

// Moves each point that a hull is rolling onto to where it will land, or come nearest. `turn` and `travel`
// are the hull's in a tick. Boxes go without: their corners are far apart, so a straight line is little out.
void follow_corners(patch *found, const collider *wheel, vec3 center, vec3 turn, vec3 travel);
