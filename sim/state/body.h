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
    orr_id island[2];     // while it sleeps, the lowest and highest ids of those that fell asleep with it
    uint32_t still_ticks; // for which it has hardly moved
    uint32_t ticks_left;  // until it despawns; 0 is for ever
} body;

extern const orr_record body_record;
extern const body default_body;
