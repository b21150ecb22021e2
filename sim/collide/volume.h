// The space that a shape sweeps, as a search of triangles takes it.
#pragma once

#include "sim/collide/shape.h"

#define MAX_ARMS 4

// All within `radius` of the middle, plus or minus any share of each arm.
typedef struct swept_volume {
    vec3 middle;
    double radius;
    const mat3 *axes; // a box's, or NULL
    uint32_t arm_count;
    vec3 arms[MAX_ARMS];
} swept_volume;

static inline void set_capsule_volume(swept_volume *v, const capsule *body, vec3 displacement, double margin)
{
    v->arms[0] = scale(sub(body->b, body->a), 0.5);
    v->arms[1] = scale(displacement, 0.5);
    v->arm_count = 2;
    v->middle = add(body->a, add(v->arms[0], v->arms[1]));
    v->radius = body->radius + maximum(margin, 0);
    v->axes = NULL;
}

// A shape that is not round is taken as its box.
static inline void set_solid_volume(swept_volume *v, const collider *c, vec3 displacement, double margin)
{
    if (is_round(c->shape)) {
        capsule body = capsule_at(c->shape, c->position, c->axes.y);
        set_capsule_volume(v, &body, displacement, margin);
        return;
    }
    vec3 half = aabb_half(c->shape->bounds), onward = scale(displacement, 0.5);
    *v = (swept_volume){
        add(point_to_world(c, aabb_center(c->shape->bounds)), onward),
        margin,
        &c->axes,
        MAX_ARMS,
        {scale(c->axes.x, half.x), scale(c->axes.y, half.y), scale(c->axes.z, half.z), onward}};
}

// From its middle, along a unit direction.
static inline double volume_extent(const swept_volume *v, vec3 direction)
{
    double extent = v->radius;
    for (uint32_t i = 0; i < v->arm_count; i++)
        extent += magnitude(dot(v->arms[i], direction));
    return extent;
}
