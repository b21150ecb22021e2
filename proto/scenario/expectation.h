// One entry of a scenario's `expect` list. See docs/test-boxes.md.
#pragma once

#include "proto/scenario/model.h"

#define MAX_EXPECTATIONS 100000
// As a range's last tick: until the run ends.
#define END_OF_RUN UINT64_MAX

typedef enum expect_timing {
    EXPECT_AT,
    EXPECT_BY,
    EXPECT_ALWAYS,
    EXPECT_NEVER,
} expect_timing;

typedef enum measure {
    MEASURE_HEIGHT,
    MEASURE_X,
    MEASURE_Y,
    MEASURE_Z,
    MEASURE_DISTANCE,
    MEASURE_TRAVELLED,
    MEASURE_DRIFT,
    MEASURE_TURN,
    MEASURE_SPEED,
    MEASURE_FORWARD_SPEED,
    MEASURE_SIDEWAYS_SPEED,
    MEASURE_VERTICAL_SPEED,
    MEASURE_SLIP,
    MEASURE_PITCH,
    MEASURE_ROLL,
    MEASURE_TILT,
    MEASURE_WHEELS_DOWN,
    MEASURE_EVENT_COUNT,
    MEASURE_GROUNDED,
    MEASURE_ASLEEP,
    MEASURE_EXISTS,
    MEASURE_MODE,
    MEASURE_PLANET,
    MEASURE_ON,
    MEASURE_INSIDE,
    MEASURE_EVENT,
    MEASURE_TOTAL,
    MEASURE_FIELD, // one number of the rules' fields, which `measures` does not list
} measure;

typedef enum measure_type {
    MEASURED_NUMBER,
    MEASURED_FLAG,
    MEASURED_CHOICE,
    MEASURED_PLANET,
    MEASURED_ENTITY,
} measure_type;

typedef struct measure_info {
    const char *key;
    measure_type type;
    uint32_t kinds; // 1 << kind for each kind that has it; 0 is all
    const char *help;
    const char *const *choices;
} measure_info;

extern const measure_info measures[MEASURE_TOTAL];

// Each is indexed by its enum, and ends in NULL.
extern const char *const timing_names[], *const mode_names[], *const event_names[];

#define MAX_CONDITIONS 48
// As the value of `event`: this, and the index of one that the rules declare.
#define FIRST_GAME_EVENT 1000
// As the value of a field that holds an entity, in place of its id.
#define HOLDS_WANTED_ENTITY (-1)

typedef struct condition {
    measure what;
    double min, max; // a flag, a choice or a planet is both
    bool inclusive;
    entity_ref entity; // of `on`, `inside` and a field
    uint32_t field, index;
} condition;

typedef struct expectation {
    const char *json; // as it was written
    const char *name;
    expect_timing timing;
    uint64_t first, last; // ticks, inclusive
    uint64_t since;
    entity_ref entity; // nobody is anyone
    entity_ref other;  // of the event; nobody is anything
    entity_ref to_entity;
    bool has_to_point;
    orr_vec3 to_point;
    const condition *conditions;
    uint32_t condition_count;
} expectation;
