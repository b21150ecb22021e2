#pragma once

#include "sim/math/vector.h"

typedef orr_quat quat;

// Columns: an entity's own axes, seen from the world.
typedef struct mat3 {
    vec3 x, y, z;
} mat3;

#define UNROTATED ((quat){0, 0, 0, 1})

static inline quat inverse(quat q)
{
    return (quat){-q.x, -q.y, -q.z, q.w};
}

// `first`, and then `second`.
static inline quat compose(quat second, quat first)
{
    quat a = second;
    quat b = first;
    return (quat){
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
        a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static inline quat unit_quat(quat q)
{
    double squared = q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w;
    if (!(squared > 1e-24))
        return UNROTATED;
    double factor = 1 / sqrt(squared);
    return (quat){q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

static inline vec3 rotate(quat q, vec3 v)
{
    vec3 axis = {q.x, q.y, q.z};
    return add_scaled(v, cross(axis, add_scaled(cross(axis, v), v, q.w)), 2);
}

static inline quat turn_about(vec3 axis, double radians)
{
    angle half = angle_of(radians / 2);
    return (quat){axis.x * half.sin, axis.y * half.sin, axis.z * half.sin, half.cos};
}

// The turn about `v` by its length.
static inline quat turn_by(vec3 v)
{
    return turn_about(unit_or(v, X_AXIS), length(v));
}

static inline mat3 axes_of(quat q)
{
    double xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z;
    double xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    double xw = q.x * q.w, yw = q.y * q.w, zw = q.z * q.w;
    return (mat3){{1 - 2 * (yy + zz), 2 * (xy + zw), 2 * (xz - yw)},
                  {2 * (xy - zw), 1 - 2 * (xx + zz), 2 * (yz + xw)},
                  {2 * (xz + yw), 2 * (yz - xw), 1 - 2 * (xx + yy)}};
}

static inline vec3 to_world(const mat3 *axes, vec3 v)
{
    return add_scaled(add_scaled(scale(axes->x, v.x), axes->y, v.y), axes->z, v.z);
}

static inline vec3 to_local(const mat3 *axes, vec3 v)
{
    return (vec3){dot(axes->x, v), dot(axes->y, v), dot(axes->z, v)};
}

// Carries a vector at right angles to `from` by the least turn that takes `from` to `to`. Unlike projecting
// it, this neither shortens it nor lets it creep round. The two must not be opposite.
static inline vec3 transport(vec3 v, vec3 from, vec3 to)
{
    return add_scaled(v, add(from, to), -dot(v, to) / (1 + dot(from, to)));
}

// `direction` laid level and made a unit; some level direction if it is straight up or down.
static inline vec3 level_heading(vec3 direction, vec3 up)
{
    vec3 level = flatten(direction, up);
    return length_squared(level) > 1e-12 ? unit_or(level, direction) : any_perpendicular(up);
}

// The rotation whose -Z is `forward` and whose +Y is `up`: unit vectors at right angles.
quat facing(vec3 forward, vec3 up);

// Turns one unit vector toward another by at most `limit`, about `pivot` if they are opposite.
vec3 turn_toward(vec3 from, vec3 to, angle limit, vec3 pivot);
