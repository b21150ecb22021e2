// Finds the ground under a car's wheels.
#pragma once

#include "sim/controllers/car/car.h"

typedef struct wheel_contact {
    const collider *ground; // NULL in the air
    vec3 point, normal;
    double compression; // negative while the ground is further than full droop
} wheel_contact;

// `anchors` are in the world. Looks `lookahead` past full droop, to see a landing coming.
void probe_wheels(orr_world *world, const collider *chassis, const orr_car_def *def,
                  const vec3 anchors[WHEEL_COUNT], double lookahead, wheel_contact contacts[WHEEL_COUNT]);
