// Makes a car pay for the steps that its wheels mount.
//
// A probe finds a step's top from one tick to the next, and a spring that was compressed by that much would
// have its energy for nothing. So the spring takes up a rise gradually, as if on a ramp, and the car is
// slowed by just the energy that goes in. The ramp is kept from the damper, which at speed would throw the
// car.
#pragma once

#include "sim/controllers/car/car.h"

// Of a wheel's spring as the last tick ended. It goes on past the bump stop.
static inline double spring_compression(const wheel *w)
{
    return (double)w->compression - w->lag;
}

typedef struct climb {
    vec3 velocity; // the car's along the ground
    bool still;    // over what it stands on, so a new rise is the work of whatever came up under it
    double compressions[WHEEL_COUNT]; // in: those that the probes found; out: the springs'
} climb;

// Returns the force on the chassis for this tick.
vec3 climb_steps(const orr_car_def *def, const car *c, double dt, climb *state);
