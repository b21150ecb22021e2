// The little vector arithmetic that the tools need.
#pragma once

#include "sim/orrery.h"

#include <math.h>

static inline orr_vec3 vec3_add(orr_vec3 a, orr_vec3 b)
{
    return (orr_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline orr_vec3 vec3_sub(orr_vec3 a, orr_vec3 b)
{
    return (orr_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline orr_vec3 vec3_scale(orr_vec3 a, double factor)
{
    return (orr_vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline double vec3_dot(orr_vec3 a, orr_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline orr_vec3 vec3_cross(orr_vec3 a, orr_vec3 b)
{
    return (orr_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_length(orr_vec3 a)
{
    return sqrt(vec3_dot(a, a));
}

static inline bool vec3_is_zero(orr_vec3 a)
{
    return a.x == 0 && a.y == 0 && a.z == 0;
}

static inline orr_vec3 quat_rotate(orr_quat q, orr_vec3 v)
{
    orr_vec3 axis = {q.x, q.y, q.z}, twice = vec3_scale(vec3_cross(axis, v), 2);
    return vec3_add(vec3_add(v, vec3_scale(twice, q.w)), vec3_cross(axis, twice));
}
