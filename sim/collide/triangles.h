// Meshes and terrain, met one triangle at a time.
#pragma once

#include "sim/collide/trail.h"
#include "sim/collide/volume.h"

// In world axes. A mesh's triangles are solid from both sides, and terrain's from above.
typedef struct triangle {
    vec3 corners[3]; // counter-clockwise about `normal`
    vec3 normal;
    uint32_t key; // the same every time, and not that of any triangle near it in the same shape
    // How far the surface falls away past the edge from corner i to the next: 1 - the cosine of the angle. It
    // is 0 at a seam, which is flat or hollow, and 2 at a rim.
    float folds[3];
} triangle;

typedef struct triangle_cache triangle_cache;

typedef void triangle_visitor(void *context, const collider *c, const triangle *t);

// Visits, in a fixed order, the triangles that may touch a volume. `cache` may be NULL.
void visit_triangles(const collider *c, const swept_volume *v, triangle_cache *cache, triangle_visitor *visit,
                     void *context);

// How far a point is above a planet's surface, bare or not, measured toward its centre.
double altitude_over(const collider *planet, vec3 point);
