// Turns an orr_place into a pose.
#pragma once

#include "sim/world/world.h"

typedef struct pose {
    vec3 position;
    quat rotation;
    uint32_t planet; // whose gravity it starts under
} pose;

// For an entity of that definition, which may already exist as `id` and then has `rotation`. Taking one of
// the world's spawns changes the state, so call this once nothing can refuse the command.
pose take_place(orr_world *world, const definition *d, const orr_place *place, orr_id id, quat rotation);
