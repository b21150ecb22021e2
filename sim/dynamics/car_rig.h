// What a car's controller and its rows in the solver hand each other in one tick.
#pragma once

#include "sim/dynamics/quad.h"
#include "sim/state/car.h"

// Vectors are in world axes, and arms count from a centre of mass. Torques are given as forces at the tread.
typedef struct wheel_rig {
    quad anchor;     // its arm; w: the spring's compression, negative past full droop
    quad contact;    // its arm; w: the friction coefficient
    quad normal;     // zero in the air; w: the drive
    quad pointing;   // the way that the wheel is steered, of any length; w: the brake
    quad ground_arm; // of the contact; w: the handbrake
    quad creep;      // x, y: forward, right; z: the tread's speed; w: the anti-roll bar's stiffness
    quad forces;     // in and out: forward, right, load; w, out: grip
    quad outcome;    // out: the tread's speed, the compression, and 1 if it gripped forward, and to the right
} wheel_rig;

typedef struct car_rig {
    quad spring;  // stiffness, damping, travel; w: the mass that a wheel's inertia amounts to at its tread
    quad tyre;    // peak slip forward, and to the right; sliding grip; w: rolling resistance
    quad aids;    // top speed, reverse speed, 1 for anti-lock, 1 for traction control
    quad balance; // x: stability
    wheel_rig wheels[WHEEL_COUNT];
} car_rig;
