// Four floats at a time, for tests that rule out boxes and triangles. Every machine gives the same lanes.
#pragma once

#include <stddef.h>

#include "sim/math/aabb.h"

// Aligned no more strictly than malloc's memory.
typedef float four __attribute__((vector_size(16), aligned(_Alignof(max_align_t))));
typedef int32_t four_truths __attribute__((vector_size(16)));

typedef struct four_vectors {
    four x, y, z;
} four_vectors;

typedef struct four_boxes {
    four_vectors low, high;
} four_boxes;

// A bit for each.
static inline uint32_t true_lanes(four_truths truths)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_ps((four)truths);
#else
    return (uint32_t)((truths[0] & 1) | (truths[1] & 2) | (truths[2] & 4) | (truths[3] & 8));
#endif
}

static inline four greater(four a, four b)
{
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return (four)(((a > b) & (four_truths)a) | (~(a > b) & (four_truths)b));
#endif
}

static inline four four_magnitudes(four values)
{
    return (four)((four_truths)values & INT32_MAX);
}

static inline four four_of(double value)
{
    return (float)value - (four){0};
}

static inline four_vectors four_vectors_of(vec3 v)
{
    return (four_vectors){four_of(v.x), four_of(v.y), four_of(v.z)};
}

// Rounding keeps order, so boxes that overlap still do as floats.
static inline four_boxes four_boxes_of(aabb box)
{
    return (four_boxes){four_vectors_of(box.low), four_vectors_of(box.high)};
}

static inline void set_lane(four_vectors *to, uint32_t lane, vec3 v)
{
    to->x[lane] = (float)v.x;
    to->y[lane] = (float)v.y;
    to->z[lane] = (float)v.z;
}

static inline vec3 vector_in_lane(const four_vectors *v, uint32_t lane)
{
    return (vec3){v->x[lane], v->y[lane], v->z[lane]};
}

static inline four four_dots(const four_vectors *a, const four_vectors *b)
{
    return a->x * b->x + a->y * b->y + a->z * b->z;
}

static inline uint32_t overlapping_lanes(const four_boxes *a, const four_boxes *b)
{
    return true_lanes((a->low.x <= b->high.x) & (a->low.y <= b->high.y) & (a->low.z <= b->high.z) &
                      (b->low.x <= a->high.x) & (b->low.y <= a->high.y) & (b->low.z <= a->high.z));
}
