#include "sim/collide/shape.h"

#include <stdlib.h>

#include "sim/collide/compound.h"
#include "sim/collide/mesh.h"
#include "sim/math/error.h"

#define SMALLEST_SIZE 0.001

shape box_shape(vec3 size)
{
    vec3 half = scale(size, 0.5);
    return (shape){.type = ORR_BOX, .half = half, .reach = length(half), .bounds = aabb_around(ZERO, half)};
}

shape capsule_shape(double radius, double height)
{
    double half_length = maximum(height / 2 - radius, 0);
    return (shape){
        .type = ORR_CAPSULE,
        .radius = radius,
        .half_length = half_length,
        .reach = half_length + radius,
        .bounds = aabb_around(ZERO, (vec3){radius, half_length + radius, radius}),
    };
}

shape sphere_shape(double radius)
{
    shape sphere = capsule_shape(radius, 0);
    sphere.type = ORR_SPHERE;
    return sphere;
}

static shape shape_around(const orr_shape *def)
{
    shape built = {.type = def->type, .bounds = EMPTY_AABB};
    for (uint32_t i = 0; i < def->point_count; i++) {
        built.bounds = aabb_merged(built.bounds, (aabb){def->points[i], def->points[i]});
        built.reach = maximum(built.reach, length(def->points[i]));
    }
    return built;
}

static orr_status build_hull_shape(const orr_shape *def, shape *built, orr_error *error)
{
    if (def->point_count > ORR_MAX_HULL_POINTS)
        return refuse(error, ORR_INVALID, "points", "has more than a hull's 256");
    *built = shape_around(def);
    orr_status status = build_hull(def->points, def->point_count, &built->hull);
    if (status == ORR_INVALID)
        return refuse(error, status, "points",
                      "encloses no volume: a hull needs four that are not in one plane");
    return status == ORR_OK ? status : out_of_memory(error);
}

orr_status build_shape(const orr_shape *def, shape *built, orr_error *error)
{
    switch (def->type) {
    case ORR_BOX:
        if (minimum(def->size.x, minimum(def->size.y, def->size.z)) < SMALLEST_SIZE)
            return refuse(error, ORR_INVALID, "size", "is under 0.001");
        *built = box_shape(def->size);
        return ORR_OK;
    case ORR_HULL:
        return build_hull_shape(def, built, error);
    case ORR_MESH:
        *built = shape_around(def);
        return build_mesh(def, &built->mesh, error);
    case ORR_COMPOUND:
        return build_compound(def, built, error);
    default:
        if (def->radius < SMALLEST_SIZE)
            return refuse(error, ORR_INVALID, "radius", "is under 0.001");
        if (def->type == ORR_CAPSULE && def->height < 2 * def->radius)
            return refuse(error, ORR_INVALID, "height", "is less than twice the radius");
        *built =
            def->type == ORR_CAPSULE ? capsule_shape(def->radius, def->height) : sphere_shape(def->radius);
        return ORR_OK;
    }
}

void release_shape(shape *s)
{
    free(s->hull);
    release_mesh(s->mesh);
    release_compound(s->compound);
}
