#pragma once

#include "sim/math/rotation.h"

// Four floats, the unit in which numbers pass to and from the solver's lanes.
typedef struct quad {
    float x, y, z, w;
} quad;

static inline quad quad_of(vec3 v, double w)
{
    return (quad){(float)v.x, (float)v.y, (float)v.z, (float)w};
}

static inline vec3 vector_of(quad q)
{
    return (vec3){q.x, q.y, q.z};
}

static inline quad quad_of_quat(quat q)
{
    return (quad){(float)q.x, (float)q.y, (float)q.z, (float)q.w};
}

static inline float lane_of(quad q, int i)
{
    return i == 0 ? q.x : i == 1 ? q.y : i == 2 ? q.z : q.w;
}
