#pragma once

#include "sim/collide/tree.h"
#include "sim/collide/triangles.h"

// Borrows the points of `def`.
orr_status build_mesh(const orr_shape *def, struct mesh **built, orr_error *error);
void release_mesh(struct mesh *m);

// About how wide its triangles are, on average.
double mesh_face_size(const struct mesh *m);

#define MESH_CUTS 4

// Where searches round one mover start in a mesh's tree.
typedef struct mesh_cut {
    uint64_t version; // the collider's, or 0
    uint32_t last_used;
    bool is_wide;     // for searches that reach far from the mover, as a camera's does
    uint8_t wait;     // sweeps, before another clearing is looked for
    capsule clearing; // touches no triangle
    aabb box;         // in the mesh's axes
    tree_cut cut;
} mesh_cut;

// It starts zeroed, but for the mover.
typedef struct mesh_cache {
    const collider *mover;
    uint32_t searches;
    mesh_cut cuts[MESH_CUTS];
} mesh_cache;

// `cache` and `read` may be NULL.
void visit_mesh(const collider *c, const swept_volume *v, mesh_cache *cache, trail *read,
                triangle_visitor *visit, void *context);

// True only if a sphere's sweep is well clear of the mesh. Once it is, it takes no search for a few ticks.
bool is_in_clearing(const collider *c, mesh_cache *cache, const capsule *sphere, vec3 displacement);
