// Measures an entity as expectations speak of it.
#pragma once

#include "proto/match/match.h"
#include "proto/scenario/expectation.h"

typedef struct observation {
    double values[MEASURE_TOTAL]; // NaN for what the entity lacks, and for what takes more than one entity
    orr_vec3 position;
    orr_id ground;
} observation;

// What is remembered of an entity between ticks. Start from zeroes.
typedef struct trail {
    bool started;
    orr_vec3 origin, right;     // at the first observation
    orr_vec3 position, forward; // at the last
    double travelled, turn_deg;
} trail;

// Call at every tick from the first that counts. If there is no such entity, only `exists` has a value.
void observe(const orr_world *world, orr_id id, trail *past, observation *seen);
