// Vectors and quaternions for rules. On a planet there is no one up, so whatever needs it takes it.
#pragma once

#include <stdbool.h>

#define PI 3.14159265358979323846

typedef struct Vec3 {
    double x, y, z;
} Vec3;

typedef struct Quat {
    double x, y, z, w;
} Quat;

#define ZERO ((Vec3){0, 0, 0})
#define UNROTATED ((Quat){0, 0, 0, 1})

static inline double minimum(double a, double b)
{
    return a < b ? a : b;
}

static inline double maximum(double a, double b)
{
    return a > b ? a : b;
}

static inline double clamp(double value, double low, double high)
{
    return minimum(maximum(value, low), high);
}

static inline double absolute(double value)
{
    return __builtin_fabs(value);
}

static inline double square_root(double value)
{
    return __builtin_sqrt(value);
}

static inline Vec3 add(Vec3 a, Vec3 b)
{
    return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vec3 sub(Vec3 a, Vec3 b)
{
    return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vec3 scale(Vec3 v, double factor)
{
    return (Vec3){v.x * factor, v.y * factor, v.z * factor};
}

static inline double dot(Vec3 a, Vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 cross(Vec3 a, Vec3 b)
{
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double length(Vec3 v)
{
    return square_root(dot(v, v));
}

static inline double distance(Vec3 a, Vec3 b)
{
    return length(sub(a, b));
}

// Zero stays zero.
static inline Vec3 unit(Vec3 v)
{
    double size = length(v);
    return size > 0 ? scale(v, 1 / size) : v;
}

// The part that lies along the ground.
static inline Vec3 level(Vec3 v, Vec3 up)
{
    return sub(v, scale(up, dot(v, up)));
}

static inline Vec3 rotate(Quat q, Vec3 v)
{
    Vec3 axis = {q.x, q.y, q.z}, twice = scale(cross(axis, v), 2);
    return add(add(v, scale(twice, q.w)), cross(axis, twice));
}

static inline Quat inverse(Quat q)
{
    return (Quat){-q.x, -q.y, -q.z, q.w};
}

// Turns by `b` and then by `a`.
static inline Quat multiply(Quat a, Quat b)
{
    Vec3 u = {a.x, a.y, a.z}, v = {b.x, b.y, b.z};
    Vec3 axis = add(add(scale(v, a.w), scale(u, b.w)), cross(u, v));
    return (Quat){axis.x, axis.y, axis.z, a.w * b.w - dot(u, v)};
}

static inline Vec3 forward_of(Quat q)
{
    return rotate(q, (Vec3){0, 0, -1});
}

static inline Vec3 right_of(Quat q)
{
    return rotate(q, (Vec3){1, 0, 0});
}

static inline Vec3 up_of(Quat q)
{
    return rotate(q, (Vec3){0, 1, 0});
}

// Stands along `up`, and faces as nearly along `forward` as that allows.
static inline Quat facing(Vec3 forward, Vec3 up)
{
    up = unit(up);
    // Near straight down the shortest tilt is ill-defined, so go by way of a half turn.
    Quat tilt = up.y >= 0 ? (Quat){up.z, 0, -up.x, 1 + up.y}
                          : multiply((Quat){-up.z, 0, up.x, 1 - up.y}, (Quat){1, 0, 0, 0});
    double size = square_root(2 + 2 * absolute(up.y));
    tilt = (Quat){tilt.x / size, tilt.y / size, tilt.z / size, tilt.w / size};
    Vec3 local = rotate(inverse(tilt), forward);
    double reach = square_root(local.x * local.x + local.z * local.z);
    if (!(reach > 1e-12))
        return tilt;
    double cos = clamp(-local.z / reach, -1, 1), half_sin = square_root((1 - cos) / 2);
    return multiply(tilt, (Quat){0, local.x > 0 ? -half_sin : half_sin, 0, square_root((1 + cos) / 2)});
}
