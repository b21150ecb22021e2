// The rows of what no force moves: statics, zones and platforms.
#pragma once

#include "sim/math/rotation.h"

// A static or a zone.
typedef struct fixture {
    orr_id id;
    uint32_t def;
    vec3 position;
    quat rotation;
} fixture;

typedef struct platform {
    orr_id id;
    uint32_t def;
    vec3 position;
    quat rotation;
    vec3 velocity, angular_velocity; // those that brought it here in the last tick
    double wait;                     // seconds left at a waypoint
    uint32_t waypoint;               // the one that it is heading for
    uint32_t returning;
} platform;

typedef struct occupant {
    orr_id entity, zone;
} occupant;

extern const orr_record fixture_record, platform_record, occupant_record;
extern const fixture default_fixture;
extern const platform default_platform;
