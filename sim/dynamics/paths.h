// A pair's patches are found along a straight path, at the velocities that the tick begins with. These add
// those that lie along the path after a knock, and along a fast turn. They take no heed of the ground, and
// would lead through one tile into the side of the next, so what lies under a support is left out.
#pragma once

#include "sim/dynamics/narrow/turning.h"
#include "sim/dynamics/scratch.h"

// A convex pair's patches are told apart by these, and a mesh's by its triangles.
enum {
    KEY_SURFACE,
    KEY_CORE,
    KEY_TURN,
};

// Takes the `count` patches that a body's pair has, and returns how many it has now. With `turning`, those
// that only the swing's share of the margin found may go.
uint32_t follow_paths(const orr_world *world, const shape_pair *m, bool turning, triangle_cache *cache,
                      patch patches[MAX_PATCHES], uint32_t count);

// A quick test, which passes whatever may have turning patches.
static inline bool turns_fast(const orr_world *world, const collider *c)
{
    vec3 spin = is_body(c)                     ? world->bodies[c->row].angular_velocity
                : c->kind == COLLIDER_PLATFORM ? world->platforms[c->row].angular_velocity
                                               : ZERO;
    return length_squared(spin) * square(world->dt) > square(TURN_SLICE) && c->shape->type != ORR_SPHERE;
}
