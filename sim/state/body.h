#pragma once

#include "sim/math/rotation.h"

// Values of `asleep`. The solver takes a carried body for a sleeping one, which nothing wakes.
enum {
    BODY_ASLEEP = 1,
    BODY_CARRIED = 2,
};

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

#define MAX_CARRY_OFFSET 1000.0

// Where a carried body is, in its carrier's axes.
typedef struct attachment {
    orr_id id, carrier;
    vec3 offset;
    quat rotation;
} attachment;

extern const orr_record body_record, attachment_record;
extern const attachment default_attachment;
extern const body default_body;
