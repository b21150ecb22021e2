// Shapes, floors and measurements for tests of rigid bodies in a yard.
#pragma once

#include "tests/support/yard.h"

// A box, a sphere, a capsule and a hull, by orr_shape_type.
#define PROP_SHAPES 4
// Each fits in a cube of 1 m, or of 0.3 m.
orr_entity_def prop_def(int shape);
orr_entity_def small_prop_def(int shape);

// A square mesh about its origin, flat if `height` is NULL. It lasts until the next one is made.
#define MOST_SHEET_CELLS 50
orr_shape sheet(uint32_t cells, double cell_size, double (*height)(double x, double z));

// Level floors of 40 m a side, whose tops are at FLOOR_HEIGHT.
#define FLOOR_HEIGHT 2.0
enum {
    FLOOR_BOX,
    FLOOR_HULL,
    FLOOR_MESH, // of 2 m squares, with no thickness
    FLOOR_KINDS,
};
orr_entity_def floor_def(int kind, orr_kind entity_kind);
// Turned about the middle of its top, which is at `top`.
orr_id put_floor_def(yard *y, const orr_entity_def *def, vec3 top, quat rotation);
orr_id put_floor(yard *y, int kind);

// Swaps an empty yard's world for one of this definition.
void remake_yard(yard *y, const orr_world_def *def);
yard open_roomy_yard(int mix, uint32_t contacts);
// Covers an empty yard's planet in hills of up to `height`.
void raise_hills(yard *y, double height);

orr_id join_in_yard(yard *y, orr_joint_def limits, orr_id entity, orr_id other, vec3 position, quat rotation);

vec3 random_vector(test_random *dice, double most);

// Of a body's lowest point, in the yard.
double lowest_point(const yard *y, orr_id id);
// Kinetic and potential, of all bodies, in joules.
double energy_of(const yard *y);
