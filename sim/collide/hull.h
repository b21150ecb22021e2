#pragma once

#include "sim/math/aabb.h"

typedef struct hull_face {
    vec3 normal; // outward
    double offset;
    uint16_t first, count; // of `corners`, counter-clockwise from outside
} hull_face;

// Each edge once. It runs counter-clockwise round faces[0].
typedef struct hull_edge {
    uint16_t ends[2], faces[2];
} hull_edge;

// Faces that lie in one plane are merged.
typedef struct hull {
    const vec3 *vertices;
    const hull_face *faces;
    const hull_edge *edges;
    const uint16_t *corners; // indices of vertices
    uint32_t vertex_count, face_count, edge_count;
    double volume;
} hull;

// One allocation, to be freed. ORR_INVALID if the points enclose no volume.
orr_status build_hull(const vec3 *points, uint32_t count, hull **built);
