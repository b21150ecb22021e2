#pragma once

#include "sim/collide/triangles.h"

typedef struct mesh mesh;

// Borrows the points and triangles of `def`.
orr_status build_mesh(const orr_shape *def, mesh **built, orr_error *error);
void release_mesh(mesh *m);

// A search meets the triangles whose bounds overlap its box, both in the mesh's own axes.
static inline aabb mesh_search_box(const collider *c, const aabb *box)
{
    return aabb_to_local(*box, c->position, &c->axes);
}

aabb mesh_face_bounds(const collider *c, uint32_t key);
void visit_mesh(const collider *c, const aabb *box, triangle_visitor *visit, void *context);
