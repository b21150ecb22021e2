// The rows that a game's rules keep. All else of theirs is forgotten after each hook.
#pragma once

#include "sim/math/rotation.h"

// Every whole number up to this is exact, in JSON too.
#define MAX_FIELD_VALUE 9007199254740991.0

// One number of a field. An entity has a row for every number of its kind's fields, or none until one is set.
typedef struct field_value {
    orr_id entity; // 0 is the room
    uint32_t slot; // its scope, and below SCOPE_SHIFT its place among that scope's numbers
    double value;
} field_value;

#define SCOPE_SHIFT 16
#define ROOM_SCOPE 0U // an entity's is 1 + its kind
#define SCOPE_COUNT (1 + ORR_KIND_COUNT)

typedef struct timer {
    orr_id entity; // 0 is the room
    uint32_t event;
    uint64_t due; // the tick at whose start it goes off
} timer;

// Where something was as a tick ended.
typedef struct past_pose {
    uint32_t age; // 1 for the last tick
    orr_id id;
    vec3 position;
    quat rotation;
    double radius, height; // of a player, which may have crouched since
} past_pose;

extern const past_pose default_past_pose;

extern const orr_record field_value_record, timer_record, past_pose_record;
