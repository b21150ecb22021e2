// Reads the client core's meshes back as triangles.
#pragma once

#include "clients/core/mesh/orrery_mesh.h"
#include "sim/math/rotation.h"

typedef struct facet {
    vec3 a, b, c;
} facet;

static inline vec3 floats_at(const float *floats, size_t index)
{
    return (vec3){floats[3 * index], floats[3 * index + 1], floats[3 * index + 2]};
}

static inline facet facet_at(const orr_mesh *mesh, size_t index)
{
    const uint32_t *corners = orr_mesh_indices(mesh) + 3 * index;
    const float *points = orr_mesh_positions(mesh);
    return (facet){floats_at(points, corners[0]), floats_at(points, corners[1]),
                   floats_at(points, corners[2])};
}

// Twice its area long, toward the side from which it is counter-clockwise.
static inline vec3 area_of(facet f)
{
    return cross(sub(f.b, f.a), sub(f.c, f.a));
}

static inline vec3 centroid_of(facet f)
{
    return scale(add(f.a, add(f.b, f.c)), 1.0 / 3);
}
