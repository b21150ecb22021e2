#pragma once

#include "sim/math/scalar.h"
#include "sim/orrery.h"

typedef orr_vec3 vec3;

#define ZERO ((vec3){0, 0, 0})
#define X_AXIS ((vec3){1, 0, 0})
#define Y_AXIS ((vec3){0, 1, 0})
#define Z_AXIS ((vec3){0, 0, 1})

static inline vec3 add(vec3 a, vec3 b)
{
    return (vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec3 sub(vec3 a, vec3 b)
{
    return (vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vec3 negate(vec3 v)
{
    return (vec3){-v.x, -v.y, -v.z};
}

static inline vec3 scale(vec3 v, double factor)
{
    return (vec3){v.x * factor, v.y * factor, v.z * factor};
}

static inline vec3 add_scaled(vec3 base, vec3 v, double factor)
{
    return add(base, scale(v, factor));
}

static inline vec3 splat(double value)
{
    return (vec3){value, value, value};
}

static inline double dot(vec3 a, vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 cross(vec3 a, vec3 b)
{
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double length_squared(vec3 v)
{
    return dot(v, v);
}

static inline double length(vec3 v)
{
    return sqrt(dot(v, v));
}

static inline bool is_zero(vec3 v)
{
    return v.x == 0 && v.y == 0 && v.z == 0;
}

// These two are for assertions. A state from outside may hold unit vectors that are 0.05% off.
static inline bool is_finite(vec3 v)
{
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

static inline bool is_unit(vec3 v)
{
    return magnitude(length_squared(v) - 1) < 0.01;
}

static inline double component(vec3 v, int axis)
{
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): no caller has a fourth axis
    return (const double[]){v.x, v.y, v.z}[axis];
}

static inline vec3 unit_axis(int axis)
{
    return (vec3){axis == 0, axis == 1, axis == 2};
}

static inline vec3 lowest(vec3 a, vec3 b)
{
    return (vec3){minimum(a.x, b.x), minimum(a.y, b.y), minimum(a.z, b.z)};
}

static inline vec3 highest(vec3 a, vec3 b)
{
    return (vec3){maximum(a.x, b.x), maximum(a.y, b.y), maximum(a.z, b.z)};
}

static inline vec3 magnitudes(vec3 v)
{
    return (vec3){magnitude(v.x), magnitude(v.y), magnitude(v.z)};
}

static inline int longest_axis(vec3 v)
{
    vec3 size = magnitudes(v);
    return (size.x < maximum(size.y, size.z)) * (1 + (size.y < size.z));
}

// There is no plain normalise: a caller says what a vector with no direction means, so no NaN is born.
static inline vec3 unit_or(vec3 v, vec3 fallback)
{
    double squared = dot(v, v);
    return squared > 1e-24 ? scale(v, 1 / sqrt(squared)) : fallback;
}

// For a vector whose length has drifted from 1 by rounding alone.
static inline vec3 renormalize(vec3 v)
{
    return scale(v, 1.5 - 0.5 * dot(v, v));
}

// The part of `v` at right angles to a unit normal.
static inline vec3 flatten(vec3 v, vec3 normal)
{
    return add_scaled(v, normal, -dot(v, normal));
}

static inline vec3 any_perpendicular(vec3 unit)
{
    return unit_or(cross(unit, magnitude(unit.x) < 0.7 ? X_AXIS : Y_AXIS), Z_AXIS);
}

static inline vec3 cap_length(vec3 v, double limit)
{
    double squared = dot(v, v);
    return squared > limit * limit ? scale(v, limit / sqrt(squared)) : v;
}

static inline vec3 move_toward(vec3 from, vec3 to, double limit)
{
    vec3 change = sub(to, from);
    double squared = dot(change, change);
    return squared > limit * limit ? add_scaled(from, change, limit / sqrt(squared)) : to;
}
