// The surfaces of shapes whose numbers have been checked. Each is false if memory runs out.
#pragma once

#include "clients/core/mesh/mesh.h"

bool mesh_put_capsule(orr_mesh *mesh, double radius, double height);
bool mesh_put_cylinder(orr_mesh *mesh, double radius, double height);

typedef struct facets {
    const double *points; // x, y, z
    uint32_t point_count;
    const uint32_t *corners;
    uint32_t triangle_count;
} facets;

static inline vec3 vector_at(const double *numbers, size_t index)
{
    return (vec3){numbers[3 * index], numbers[3 * index + 1], numbers[3 * index + 2]};
}

// With flat shading, and thinned out if the mesh's level is coarse.
bool mesh_put_facets(orr_mesh *mesh, const facets *surface);
