#pragma once

#include "sim/orrery.h"

// Front left, front right, rear left, rear right.
#define WHEEL_COUNT 4
#define MAX_TREAD_SPEED 1e5

typedef struct wheel {
    float force[2], load; // means over the last tick, which the next one starts from
    float grip;           // the radius of the friction circle
    float tread_speed;    // its spin, as the speed that it would roll at
    float spin;
    float compression; // from full droop, and on past the bump stop
    float lag;         // how much of that is a step which the spring has yet to take up
    float creep[2];    // how far a standing tyre has been dragged from where it gripped: forward, right
    uint32_t contact;
} wheel;

// What a car has beyond its chassis, which is the body with the same id.
typedef struct car {
    orr_id id;
    orr_id driver;
    float steer; // of an imagined wheel between the front two
    // The last controls that a driver gave: a sleeping car wakes when the steering moves or the brakes ease.
    float wanted_steer, braking;
    uint32_t parked;   // it is empty, and its brakes hold it
    uint32_t steering; // the wheels have yet to reach the angle asked for
    uint32_t placed;   // put here or sped from outside: its wheels take up its speed at once
    wheel wheels[WHEEL_COUNT];
} car;

// Each car with more than one seat has a row of these, empty or not, so that getting in moves no rows.
typedef struct passengers {
    orr_id id;
    orr_id players[ORR_MAX_SEATS - 1]; // in seats 1 and up, or 0
} passengers;

extern const orr_record car_record, passengers_record;
extern const car default_car;
