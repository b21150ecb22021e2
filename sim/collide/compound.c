#include "sim/collide/compound.h"

#include <assert.h>
#include <stdlib.h>

#include "sim/collide/mass.h"
#include "sim/math/error.h"

// For rounding, as a box is turned into a compound's axes.
#define BOUNDS_SLACK 1e-6

// Each shape is the hull of these points, grown by its radius.
static uint32_t count_corners(const shape *s)
{
    return s->type == ORR_HULL ? s->hull->vertex_count : s->type == ORR_BOX ? 8 : 2;
}

static vec3 corner_of(const shape *s, uint32_t i)
{
    if (s->type == ORR_HULL)
        return s->hull->vertices[i];
    vec3 half = s->type == ORR_BOX ? s->half : (vec3){0, s->half_length, 0};
    return (vec3){i & 2 ? half.x : -half.x, i & 1 ? half.y : -half.y, i & 4 ? half.z : -half.z};
}

static orr_status build_part(const orr_part *def, compound_part *part, orr_error *error)
{
    if (def->shape.type > ORR_HULL)
        return refuse(error, ORR_INVALID, "shape", "is not convex: a part is a box, sphere, capsule or hull");
    if (build_shape(&def->shape, &part->shape, error) != ORR_OK)
        return blame(error, "shape", NO_INDEX);
    part->shape.is_part = true;
    part->position = def->position;
    part->axes = axes_of(unit_quat(def->rotation));
    part->centroid = mass_of(&part->shape, 1).center;
    part->inner_radius = inner_radius(&part->shape, part->centroid);
    return ORR_OK;
}

static void take_in_part(shape *whole, uint32_t index)
{
    compound *c = whole->compound;
    const compound_part *part = &c->parts[index];
    c->bounds[index] = EMPTY_AABB;
    for (uint32_t i = 0; i < count_corners(&part->shape); i++) {
        vec3 corner = add(part->position, to_world(&part->axes, corner_of(&part->shape, i)));
        c->bounds[index] = aabb_merged(c->bounds[index], aabb_around(corner, splat(part->shape.radius)));
        whole->reach = maximum(whole->reach, length(corner) + part->shape.radius);
    }
    whole->bounds = aabb_merged(whole->bounds, c->bounds[index]);
    whole->half = highest(whole->bounds.high, negate(whole->bounds.low));
    c->volume += volume_of(&part->shape);
    c->thickest = part->inner_radius > c->parts[c->thickest].inner_radius ? index : c->thickest;
}

orr_status build_compound(const orr_shape *def, shape *built, orr_error *error)
{
    assert(def->part_count <= ORR_MAX_PARTS);
    if (def->part_count == 0)
        return refuse(error, ORR_INVALID, "parts", "is empty");
    compound *c = calloc(1, sizeof *c + def->part_count * (sizeof(compound_part) + sizeof(aabb)));
    if (!c)
        return out_of_memory(error);
    c->count = def->part_count;
    c->bounds = (aabb *)(c->parts + c->count);
    *built = (shape){.type = SHAPE_COMPOUND, .bounds = EMPTY_AABB, .compound = c};
    for (uint32_t i = 0; i < c->count; i++) {
        if (build_part(&def->parts[i], &c->parts[i], error) != ORR_OK)
            return blame(error, "parts", i);
        take_in_part(built, i);
    }
    return ORR_OK;
}

void release_compound(compound *c)
{
    for (uint32_t i = 0; c && i < c->count; i++)
        release_shape(&c->parts[i].shape);
    free(c);
}

collider part_collider(const collider *whole, uint32_t index)
{
    assert(is_compound(whole->shape) && index < whole->shape->compound->count);
    const compound_part *part = &whole->shape->compound->parts[index];
    const mat3 *axes = &whole->axes;
    collider c = *whole;
    c.shape = &part->shape;
    c.position = point_to_world(whole, part->position);
    c.axes = (mat3){to_world(axes, part->axes.x), to_world(axes, part->axes.y), to_world(axes, part->axes.z)};
    c.bounds = tight_bounds(&c);
    return c;
}

part_walk walk_parts(const collider *whole, aabb box)
{
    return (part_walk){whole, aabb_grown(aabb_to_local(box, whole->position, &whole->axes), BOUNDS_SLACK)};
}

bool next_part(part_walk *walk)
{
    const compound *c = walk->whole->shape->compound;
    if (!c) {
        walk->part = *walk->whole;
        return walk->next++ == 0;
    }
    while (walk->next < c->count) {
        if (aabb_overlaps(&c->bounds[walk->next++], &walk->box)) {
            walk->part = part_collider(walk->whole, walk->next - 1);
            return true;
        }
    }
    return false;
}
