// Vectors, rotations and symmetric matrices, one to a lane.
#pragma once

#include "sim/dynamics/wide/lanes.h"

#define WIDE_ZERO ((wide){0})
#define WIDE3_ZERO ((wide3){{0}, {0}, {0}})

WIDE wide3 add3(wide3 a, wide3 b)
{
    return (wide3){a.x + b.x, a.y + b.y, a.z + b.z};
}

WIDE wide3 sub3(wide3 a, wide3 b)
{
    return (wide3){a.x - b.x, a.y - b.y, a.z - b.z};
}

WIDE wide3 scale3(wide3 v, wide factor)
{
    return (wide3){v.x * factor, v.y * factor, v.z * factor};
}

WIDE wide3 add_scaled3(wide3 base, wide3 v, wide factor)
{
    return add3(base, scale3(v, factor));
}

WIDE wide3 sub_scaled3(wide3 base, wide3 v, wide factor)
{
    return sub3(base, scale3(v, factor));
}

WIDE wide dot3(wide3 a, wide3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

WIDE wide3 cross3(wide3 a, wide3 b)
{
    return (wide3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

WIDE wide3 pick3(wide_mask condition, wide3 yes, wide3 no)
{
    return (wide3){pick(condition, yes.x, no.x), pick(condition, yes.y, no.y), pick(condition, yes.z, no.z)};
}

WIDE wide4 settled4(wide3 v, wide w)
{
    return (wide4){{settled(v.x), settled(v.y), settled(v.z)}, settled(w)};
}

// The factor, at most 1, that brings a vector of this squared length within `limit`.
WIDE wide share_within(wide squared, wide limit)
{
    return wide_min(limit / wide_sqrt(wide_max(squared, spread(1e-30f))), spread(1));
}

// `first`, and then `second`.
WIDE wide4 compose4(wide4 second, wide4 first)
{
    wide3 v = add_scaled3(add_scaled3(cross3(second.v, first.v), first.v, second.w), second.v, first.w);
    return (wide4){v, second.w * first.w - dot3(second.v, first.v)};
}

WIDE wide3 rotate3(wide4 q, wide3 v)
{
    wide3 half = cross3(q.v, add_scaled3(cross3(q.v, v), v, q.w));
    return add3(v, add3(half, half));
}

typedef struct wide_symmetric {
    wide xx, yy, zz, xy, xz, yz;
} wide_symmetric;

WIDE wide3 times3(const wide_symmetric *m, wide3 v)
{
    return (wide3){m->xx * v.x + m->xy * v.y + m->xz * v.z, m->xy * v.x + m->yy * v.y + m->yz * v.z,
                   m->xz * v.x + m->yz * v.y + m->zz * v.z};
}
