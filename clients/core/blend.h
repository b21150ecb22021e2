// Rows between two known states, and rows moved as a whole.
#pragma once

#include "clients/core/columns.h"
#include "sim/math/rotation.h"

typedef struct core_pose {
    vec3 position;
    quat rotation;
} core_pose;

static inline vec3 core_vector_at(const double *row, uint32_t column)
{
    return (vec3){row[column], row[column + 1], row[column + 2]};
}

static inline void core_put_vector(double *row, uint32_t column, vec3 v)
{
    row[column] = v.x;
    row[column + 1] = v.y;
    row[column + 2] = v.z;
}

core_pose core_pose_of(const double *row);
bool core_has_camera(const double *row);

// A share past 1 goes on in the same way.
quat core_slerp(quat from, quat to, double share);
quat core_turn_between(quat from, quat to);

// Shifts an entity with its bones and camera, and turns it about its centre.
void core_shift(double *row, vec3 offset, quat turn);
// Puts it where it would be if it were fixed to something that went from one pose to another.
void core_carry(double *row, core_pose from, core_pose to);
