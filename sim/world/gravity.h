#pragma once

#include "sim/world/world.h"

typedef struct gravity {
    vec3 up; // a unit vector; ZERO where there is no direction, and then `strength` is 0 too
    double strength;
} gravity;

// At a position, for something with the asker's layers. `planet` is the one that it was under, and is kept
// until another's surface is nearer by the handover margin. Safe from any thread.
gravity gravity_at(const orr_world *world, const collider *asker, vec3 position, uint32_t *planet);

uint32_t nearest_planet(const orr_world *world, vec3 position);
