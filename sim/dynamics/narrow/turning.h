// Pairs that turn too far in a tick for the points that are nearest now to be those that will meet.
#pragma once

#include "sim/dynamics/narrow/narrow_phase.h"

// In radians: the most that a turn is taken to be straight for.
#define TURN_SLICE 0.2

// A collider's motion in a tick, if nothing stops it.
typedef struct rigid_motion {
    vec3 center; // of mass
    vec3 pivot;  // a point of it that goes straight
    vec3 travel; // of the pivot
    vec3 turn;   // as a rotation vector
} rigid_motion;

// The part of a turn that moves a collider's surface, in radians.
double visible_turn(const collider *c, vec3 turn);

// Finds the patches where the two first meet, if they do. Each gap is what the motion until then takes off a
// row. Returns false if they turn so little, or meet so soon, that find_patches does as well. The pair's own
// travel and margin are not used.
bool find_turning_patches(const shape_pair *m, const rigid_motion *a, const rigid_motion *b,
                          triangle_cache *cache, patch patches[MAX_PATCHES], uint32_t *count);
