// Shapes as collision needs them, and colliders: shapes with a place in the world.
#pragma once

#include "sim/collide/hull.h"

// Those with triangles come last, so that one comparison finds them.
enum {
    SHAPE_COMPOUND = -1,
    SHAPE_TERRAIN = ORR_COMPOUND + 1, // a planet with terrain; a bare one is an ORR_SPHERE
};

typedef struct shape {
    int32_t type;       // orr_shape_type, with SHAPE_COMPOUND for ORR_COMPOUND, or SHAPE_TERRAIN
    bool is_part;       // of a compound
    vec3 half;          // box; for a compound, that of the least box about its centre that holds it
    double radius;      // sphere, capsule; 0 for the rest
    double half_length; // of a capsule's axis, between the centres of its caps; 0 for a sphere
    double reach;       // of its furthest point from its centre
    aabb bounds;        // in its own axes
    hull *hull;
    struct mesh *mesh;
    struct terrain *terrain;
    struct compound *compound;
} shape;

// Borrows a mesh's points and triangles from `def`. Release it even after a failure.
orr_status build_shape(const orr_shape *def, shape *built, orr_error *error);
void release_shape(shape *s);
shape box_shape(vec3 size);
shape sphere_shape(double radius);
shape capsule_shape(double radius, double height);

static inline bool is_round(const shape *s)
{
    return s->type == ORR_SPHERE || s->type == ORR_CAPSULE;
}

static inline bool is_compound(const shape *s)
{
    return s->type == SHAPE_COMPOUND;
}

static inline bool has_triangles(const shape *s)
{
    return s->type >= ORR_MESH;
}

// Bits, so that a query can ask for several.
typedef enum collider_kind {
    COLLIDER_PLANET = 1 << 0,
    COLLIDER_STATIC = 1 << 1,
    COLLIDER_PLATFORM = 1 << 2,
    COLLIDER_PLAYER = 1 << 3,
    COLLIDER_CRATE = 1 << 4,
    COLLIDER_CAR = 1 << 5,
    COLLIDER_BONE = 1 << 6,
    COLLIDER_ZONE = 1 << 7,
    COLLIDER_CARRIED = 1 << 8, // a body that meets nothing
    COLLIDERS_LEVEL = COLLIDER_PLANET | COLLIDER_STATIC | COLLIDER_PLATFORM,
    COLLIDERS_BODIES = COLLIDER_CRATE | COLLIDER_CAR | COLLIDER_BONE,
    COLLIDERS_SOLID = COLLIDERS_LEVEL | COLLIDERS_BODIES | COLLIDER_PLAYER,
} collider_kind;

typedef struct collider {
    aabb bounds;
    uint32_t kind; // collider_kind; 0 for a player who drives or lies, whose capsule meets nothing
    orr_id id;     // 0 for a planet
    orr_id owner;  // a bone's player, or else `id`
    uint32_t row;  // in its table, or among the planets; for a static or zone, its definition
    uint32_t layer, mask;
    float friction, restitution;
    const shape *shape;
    vec3 position;
    mat3 axes;        // a player has only `y`
    uint64_t version; // names a planet, or a static with its shape and pose, for good; 0 for the rest
} collider;

static inline bool layers_meet(const collider *a, const collider *b)
{
    return ((a->layer & b->mask) != 0) & ((b->layer & a->mask) != 0);
}

static inline vec3 point_to_world(const collider *c, vec3 local)
{
    return add(c->position, to_world(&c->axes, local));
}

static inline vec3 point_to_local(const collider *c, vec3 point)
{
    return to_local(&c->axes, sub(point, c->position));
}

static inline aabb tight_bounds(const collider *c)
{
    const shape *s = c->shape;
    if (is_round(s))
        return aabb_around(c->position, add_scaled(splat(s->radius), magnitudes(c->axes.y), s->half_length));
    return aabb_to_world(s->bounds, c->position, &c->axes);
}

// Points within `radius` of the segment from a to b: a sphere if they are equal, a point with no radius.
typedef struct capsule {
    vec3 a, b;
    double radius;
} capsule;

static inline capsule capsule_at(const shape *s, vec3 center, vec3 axis)
{
    return (capsule){add_scaled(center, axis, -s->half_length), add_scaled(center, axis, s->half_length),
                     s->radius};
}

static inline aabb capsule_bounds(const capsule *c)
{
    return aabb_grown(aabb_between(c->a, c->b), c->radius);
}

// True only if `inner` lies within `outer`.
static inline bool holds_capsule(const capsule *outer, const capsule *inner)
{
    double room = outer->radius - inner->radius;
    return room >= 0 && maximum(length_squared(sub(inner->a, outer->a)),
                                length_squared(sub(inner->b, outer->b))) <= square(room);
}
