// Affine transforms, as glTF's nodes, instances and skins give them.
#pragma once

#include "proto/base/vector.h"

typedef struct transform {
    orr_vec3 x, y, z, origin;
} transform;

#define IDENTITY_TRANSFORM ((transform){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}})

static inline orr_vec3 transform_vector(const transform *by, orr_vec3 v)
{
    return vec3_add(vec3_add(vec3_scale(by->x, v.x), vec3_scale(by->y, v.y)), vec3_scale(by->z, v.z));
}

static inline orr_vec3 transform_point(const transform *by, orr_vec3 point)
{
    return vec3_add(transform_vector(by, point), by->origin);
}

// `inner` acts first.
static inline transform transform_product(const transform *outer, transform inner)
{
    return (transform){transform_vector(outer, inner.x), transform_vector(outer, inner.y),
                       transform_vector(outer, inner.z), transform_point(outer, inner.origin)};
}

// Negative for a mirror image.
static inline double transform_determinant(const transform *t)
{
    return vec3_dot(vec3_cross(t->x, t->y), t->z);
}

// Column-major.
static inline transform transform_of_matrix(const double m[16])
{
    return (transform){{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

static inline transform transform_of_parts(const double translation[3], const double q[4],
                                           const double scale[3])
{
    orr_quat rotation = {q[0], q[1], q[2], q[3]};
    return (transform){quat_rotate(rotation, (orr_vec3){scale[0], 0, 0}),
                       quat_rotate(rotation, (orr_vec3){0, scale[1], 0}),
                       quat_rotate(rotation, (orr_vec3){0, 0, scale[2]}),
                       {translation[0], translation[1], translation[2]}};
}
