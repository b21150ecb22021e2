// Hulls, meshes and compounds, each held once however many definitions have it.
#pragma once

#include "sim/collide/shape.h"
#include "sim/state/hash_index.h"

typedef struct geometry {
    orr_shape lists; // only its type, points, triangles and parts
    uint64_t hash;   // of those
    shape built;
    // A shared one borrows its lists and is never written to, since worlds on any thread read it. The others
    // belong to one world, and last while it has a definition that uses them.
    bool is_shared;
    uint32_t users;
} geometry;

// A world has one of these for its own geometry, and may read the host's too.
struct orr_assets {
    hash_index by_content, by_address;
};

static inline bool is_geometry(const orr_shape *s)
{
    return s->type == ORR_HULL || s->type == ORR_MESH || s->type == ORR_COMPOUND;
}

// Takes the points, triangles and parts of `from`, or none if that is NULL.
void set_lists(orr_shape *s, const orr_shape *from);
// Reads every point and triangle.
uint64_t hash_geometry(const orr_shape *s);
// Roughly, with its tree.
size_t geometry_bytes(const geometry *g);

// The one whose very lists `s` points to, in constant time. In both, `assets` may be NULL.
geometry *find_geometry_by_address(const orr_assets *assets, const orr_shape *s);
geometry *find_geometry(const orr_assets *assets, const orr_shape *s, uint64_t hash);

// Of a shape whose ranges hold. NULL on failure.
geometry *add_geometry(orr_assets *assets, const orr_shape *s, uint64_t hash, bool shared, orr_error *error);
void remove_geometry(orr_assets *assets, geometry *g);
void release_assets(orr_assets *assets);
