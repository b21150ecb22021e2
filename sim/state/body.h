#pragma once

#include "sim/math/rotation.h"

// A crate, a car's chassis or a ragdoll's bone.
typedef struct body {
    orr_id id;
    uint32_t def;
    vec3 position; // of the shape's centre
    quat rotation;
    vec3 velocity; // of the centre of mass
    vec3 angular_velocity;
    orr_id owner;  // its own id, or a bone's player
    uint32_t part; // which of its definition's solids it is: 0, or 1 + the bone
    uint32_t planet;
    uint32_t asleep;
} body;

extern const orr_record body_record;
