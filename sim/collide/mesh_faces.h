// What building a mesh leaves for its searches.
#pragma once

#include "sim/collide/mesh.h"

typedef struct mesh_face {
    vec3 normal;
    uint32_t corners[3];
    float folds[3];
} mesh_face;

typedef struct four_planes {
    four_vectors normal;
    four offset;
} four_planes;

// Of the faces in one leaf. The edges' look outward.
typedef struct leaf_planes {
    four_planes face, edges[3];
} leaf_planes;

typedef struct mesh {
    const vec3 *points;
    mesh_face *faces; // the triangles that have an area, in the tree's order
    uint32_t face_count;
    double face_size;
    leaf_planes *planes; // within `plane_memory`, at the start of a cache line
    void *plane_memory;
    tree tree;
} mesh;
