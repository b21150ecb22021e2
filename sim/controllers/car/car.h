// Cars: their phases, and what commands do to them.
#pragma once

#include "sim/dynamics/car_rig.h"
#include "sim/world/world.h"

// What a driver, or the parking brake, asks for in this tick.
typedef struct car_controls {
    double steer, throttle, brake;
    bool handbrake;
} car_controls;

// A point of the chassis and one of the ground that were in one place as the tick began.
typedef struct friction_anchor {
    const collider *ground; // NULL unless the wheel is standing
    vec3 on_chassis, on_ground;
} friction_anchor;

// What a car's phases tell each other within one tick.
typedef struct car_tick {
    car_controls controls;
    uint32_t chassis_row, driver_row;
    bool linked; // its wheels were rows of the solver, and what follows is filled in
    vec3 center; // of mass, as the tick began
    vec3 end;    // where the chassis was left: `rig` describes the car for as long as it is there
    car_rig rig;
    float lags[WHEEL_COUNT]; // of each spring behind its wheel
    friction_anchor friction_anchors[WHEEL_COUNT];
} car_tick;

typedef struct car_scratch {
    car_tick *ticks; // by row of cars
    uint32_t *rows;  // of cars, by row of bodies
    uint32_t count;  // of `ticks` that the last step filled in
    uint64_t stamp;  // for which `rows` and each chassis_row hold
} car_scratch;

bool reserve_cars(orr_world *world);

// Reads the drivers' inputs, and wakes the cars that they would move.
void control_cars(orr_world *world);
// After bodies have moved: takes in what the wheels did, and brings those in each car along.
void finish_cars(orr_world *world);

// Gives a new chassis its wheels; reset_car follows. The caller has made sure that TABLE_CARS has room.
void add_car(orr_world *world, orr_id id);
// After a command has changed the chassis's place, velocity or definition.
void reset_car(orr_world *world, orr_id id);

// Of the chassis's centre above level ground, if its wheels bear it.
double car_rest_height(const orr_car_def *def, double gravity_strength);

static inline const orr_car_def *tuning_of(const orr_world *world, const body *chassis)
{
    return &tuned_definition(world, chassis->id, chassis->def)->def.car;
}

static inline bool is_front(int wheel_index)
{
    return wheel_index < 2;
}

// 1 on the right, and -1 on the left.
static inline double side_of(int wheel_index)
{
    return wheel_index & 1 ? 1 : -1;
}

// In the chassis's axes.
static inline vec3 wheel_anchor(const orr_car_def *def, int index)
{
    return (vec3){side_of(index) * def->track / 2, def->anchor_height,
                  (is_front(index) ? -def->wheelbase : def->wheelbase) / 2};
}

// A front wheel's own angle, not of unit length. The inner one turns further, so that neither scrubs.
static inline angle front_wheel_angle(const orr_car_def *def, int index, angle steer)
{
    return (angle){steer.sin * def->wheelbase,
                   steer.cos * def->wheelbase - side_of(index) * steer.sin * def->track / 2};
}
