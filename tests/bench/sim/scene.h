// The seeded layouts and inputs that Orrery and its peer are both given.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "sim/orrery.h"

#define TICK_RATE 60
#define GRAVITY 24.0
#define PLANET_RADIUS 200.0
#define HILL_HEIGHT 8.0
#define HILL_LENGTH 80.0
#define FENCE_RADIUS 14.0 // round a crowd, at the north pole
#define OVERLAP_RADIUS 5.0
#define OBSTACLE_WIDTH 2.0
#define CRATE_MASS 50.0
#define CRATES_PER_PYRAMID 10
#define RAGDOLL_PUSH 100.0 // N·s

typedef enum thing_kind {
    OBSTACLES,
    PYRAMIDS,
    CARS,
    RAGDOLLS,
    WALKERS,
    HEAPED, // crates
    THING_KINDS,
} thing_kind;

// A place on the planet, with a heading.
typedef struct spot {
    orr_vec3 right, up, back;
    orr_quat rotation;
    double height; // of an obstacle
} spot;

typedef struct level {
    orr_vec3 *points;
    orr_triangle *triangles;
    uint32_t point_count, triangle_count;
} level;

typedef struct scene {
    double radius;
    uint32_t counts[THING_KINDS];
    spot *spots[THING_KINDS];
    level level; // with `mesh`
    bool terrain, mesh, packed, asleep;
    uint32_t threads;
} scene;

// Fills `spots` from `radius` and `counts`.
void lay_out(scene *layout);
void free_layout(scene *layout);

// Turns the obstacles into part of `level`.
void build_level(scene *layout);
// Of the level's ground over the planet, give or take HILL_SLACK.
double hill_height(const scene *layout, orr_vec3 up);
#define HILL_SLACK 0.2

// How far from the planet's centre something is put to stand on bare ground or on the level.
double standing_radius(const scene *layout, const spot *place);

typedef struct ray {
    orr_vec3 origin, displacement;
} ray;

// From just over the obstacles, anywhere on the planet, and a little downward.
ray random_ray(const scene *layout, uint64_t *random);

// A pyramid stands on a pad, whose top is flat and clear of the ground. Offsets are in the spot's axes.
extern const orr_vec3 pad_size, pad_offset;
orr_vec3 crate_offset(uint32_t crate);

// The heap and its pad are at the north pole. Offsets are in the pole's axes.
#define HEAP_FLOOR 1.0
extern const spot pole;
extern const orr_vec3 heap_pad_size, heap_pad_offset;
orr_vec3 heaped_offset(uint32_t crate);

// The point at `offset` from a spot whose ground is `ground_radius` from the planet's centre.
orr_vec3 point_at(const spot *place, double ground_radius, orr_vec3 offset);

typedef struct walker_control {
    uint32_t ticks_left;
    double right, forward;
    bool jump;
} walker_control;

typedef struct car_control {
    uint32_t ticks_left, stuck_ticks, reverse_ticks;
    double wanted_speed, wanted_steer;
    double steer, throttle; // -1 to 1
} car_control;

// Each advances one tick.
void control_walker(walker_control *control, uint64_t *random);
void control_car(car_control *control, double forward_speed, uint64_t *random);

static inline double dot(orr_vec3 a, orr_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

// a + b × scale
static inline orr_vec3 add_scaled(orr_vec3 a, orr_vec3 b, double scale)
{
    orr_vec3 sum = {a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
    return sum;
}

double distance(orr_vec3 a, orr_vec3 b);
orr_vec3 unit(orr_vec3 v);
orr_vec3 rotate(orr_quat q, orr_vec3 v);
