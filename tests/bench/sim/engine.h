// What a physics engine does for the benchmark. orrery_engine.c and jolt/ each implement it.
#pragma once

#include "tests/bench/sim/scene.h"

typedef struct engine engine;

typedef struct observation {
    orr_vec3 position, velocity;
    orr_quat rotation;
    double contact;   // 1 for a grounded walker; the share of a car's wheels that touch
    double joint_gap; // a ragdoll's widest
    bool asleep;
} observation;

engine *create_engine(const scene *layout);
void destroy_engine(engine *self);

// With `layout->asleep`, nothing is controlled and both lists are ignored.
void step_engine(engine *self, const walker_control *walkers, const car_control *cars);

// For PYRAMIDS, `index` counts crates.
observation observe(engine *self, thing_kind kind, uint32_t index);

// The distance to the first thing on the ray, or the ray's length.
double cast_in_engine(engine *self, ray line);
// How many statics are within OVERLAP_RADIUS.
uint32_t overlap_in_engine(engine *self, orr_vec3 center);

void save_engine(engine *self);
void restore_engine(engine *self);
uint64_t hash_engine(engine *self);
