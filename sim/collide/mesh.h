#pragma once

#include "sim/collide/triangles.h"

typedef struct mesh mesh;

// Borrows the points and triangles of `def`.
orr_status build_mesh(const orr_shape *def, mesh **built, orr_error *error);
void release_mesh(mesh *m);

void visit_mesh(const collider *c, const aabb *box, triangle_visitor *visit, void *context);
