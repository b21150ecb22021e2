#pragma once

#include "sim/math/rotation.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef struct aabb {
    vec3 low, high;
} aabb;

// Overlaps and contains nothing, and vanishes in a merge.
#define EMPTY_AABB ((aabb){{DBL_MAX, DBL_MAX, DBL_MAX}, {-DBL_MAX, -DBL_MAX, -DBL_MAX}})

static inline aabb aabb_around(vec3 center, vec3 half)
{
    return (aabb){sub(center, half), add(center, half)};
}

static inline aabb aabb_between(vec3 a, vec3 b)
{
    return (aabb){lowest(a, b), highest(a, b)};
}

static inline aabb aabb_merged(aabb a, aabb b)
{
    return (aabb){lowest(a.low, b.low), highest(a.high, b.high)};
}

static inline aabb aabb_grown(aabb box, double margin)
{
    return (aabb){sub(box.low, splat(margin)), add(box.high, splat(margin))};
}

static inline aabb aabb_swept(aabb box, vec3 displacement)
{
    return (aabb){add(box.low, lowest(displacement, ZERO)), add(box.high, highest(displacement, ZERO))};
}

static inline vec3 aabb_center(aabb box)
{
    return scale(add(box.low, box.high), 0.5);
}

static inline vec3 aabb_half(aabb box)
{
    return scale(sub(box.high, box.low), 0.5);
}

// One branch for the caller, in place of six that the processor would guess badly.
static inline bool aabb_overlaps(const aabb *a, const aabb *b)
{
#ifdef __SSE2__
    __m128d xy = _mm_and_pd(_mm_cmple_pd(_mm_loadu_pd(&a->low.x), _mm_loadu_pd(&b->high.x)),
                            _mm_cmple_pd(_mm_loadu_pd(&b->low.x), _mm_loadu_pd(&a->high.x)));
    __m128d z = _mm_cmple_pd(_mm_set_pd(a->low.z, b->low.z), _mm_set_pd(b->high.z, a->high.z));
    return _mm_movemask_pd(_mm_and_pd(xy, z)) == 3;
#else
    return (a->low.x <= b->high.x) & (b->low.x <= a->high.x) & (a->low.y <= b->high.y) &
           (b->low.y <= a->high.y) & (a->low.z <= b->high.z) & (b->low.z <= a->high.z);
#endif
}

static inline bool aabb_contains(const aabb *outer, const aabb *inner)
{
    return outer->low.x <= inner->low.x && inner->high.x <= outer->high.x && outer->low.y <= inner->low.y &&
           inner->high.y <= outer->high.y && outer->low.z <= inner->low.z && inner->high.z <= outer->high.z;
}

static inline double aabb_distance_squared(const aabb *box, vec3 point)
{
    return length_squared(sub(point, lowest(highest(point, box->low), box->high)));
}

// Around a box given in an entity's own axes.
static inline aabb aabb_to_world(aabb box, vec3 position, const mat3 *axes)
{
    mat3 spread = {magnitudes(axes->x), magnitudes(axes->y), magnitudes(axes->z)};
    return aabb_around(add(position, to_world(axes, aabb_center(box))), to_world(&spread, aabb_half(box)));
}

static inline aabb aabb_to_local(aabb box, vec3 position, const mat3 *axes)
{
    mat3 spread = {magnitudes(axes->x), magnitudes(axes->y), magnitudes(axes->z)};
    return aabb_around(to_local(axes, sub(aabb_center(box), position)), to_local(&spread, aabb_half(box)));
}
