// The arrays that shapes and patches are written into.
#pragma once

#include "clients/core/mesh/orrery_mesh.h"
#include "sim/math/aabb.h"

#define NO_MEMORY "there is not enough memory"

struct orr_mesh {
    int32_t convention;
    uint32_t level;
    double error;  // the farthest that it strays from the true surface
    vec3 position; // with `rotation`, where what is being added goes
    quat rotation;
    float *positions, *normals, *uvs, *relief;
    uint32_t *indices;
    uint32_t vertex_count, vertex_capacity, index_count, index_capacity;
};

typedef struct mesh_vertex {
    vec3 position, normal;
    double uv[2], relief[2];
} mesh_vertex;

static inline bool is_convention(int32_t convention)
{
    return convention >= ORR_FOR_OPENGL && convention <= ORR_FOR_UNITY;
}

// Makes room for so many more, so that adding them cannot fail.
bool mesh_reserve(orr_mesh *mesh, uint32_t vertices, uint32_t triangles);
uint32_t mesh_put_vertex(orr_mesh *mesh, const mesh_vertex *vertex);
// Counter-clockwise from outside, in Orrery's axes.
void mesh_put_triangle(orr_mesh *mesh, uint32_t a, uint32_t b, uint32_t c);
