// Where a body touches something, or will within a tick. Geometry alone, in doubles and world axes.
#pragma once

#include "sim/collide/distance.h"

#define PATCH_POINTS 4
#define MAX_PATCHES 4 // of one pair; only meshes and terrain give more than one
#define PATCH_KEYS (1u << 22)

// A plane of the level, or of a compound, that a contact holds the whole body above, so that it can reach
// nothing under it.
typedef struct support_plane {
    vec3 normal, point;
    double rise; // the body's travel along the normal, relative to the plane
} support_plane;

#define MAX_SUPPORTS 4

typedef struct support_list {
    uint32_t count;
    support_plane items[MAX_SUPPORTS];
} support_list;

// Normals whose cosine is over this are the same but for rounding.
#define SAME_NORMAL 0.999999
// Triangles or parts whose normals have a cosine over this share a patch.
#define SAME_PATCH 0.996
#define TOUCHING 0.001 // metres

typedef struct shape_pair {
    const collider *a; // the body, or a part of it
    piece b;
    vec3 center;            // of a's mass, which is inside it
    vec3 travel;            // of a relative to b in what is left of the tick, if nothing stops it
    double margin;          // points that stay further apart than this are left out
    double graze;           // an overlap shallower than this, met side on, is a seam to glide over
    const collider *before; // unless NULL, an earlier pose of a, which says what side of a mesh it is on
    const support_list *supports; // or NULL
    bool supports_b;              // they are planes of a, which hold b
} shape_pair;

typedef struct patch_point {
    vec3 position; // on a
    double gap;    // along the normal; negative in an overlap
} patch_point;

typedef struct patch {
    vec3 normal;  // from b to a
    vec3 advance; // the points are where they will be once a has moved this far; their gaps are of now
    uint32_t key; // from its first triangle's, or 0; under PATCH_KEYS
    uint32_t count;
    double closed; // how much of each gap is gone by then
    patch_point points[PATCH_POINTS];
} patch;

static inline double least_gap_of(const patch *p)
{
    double least = DBL_MAX;
    for (uint32_t i = 0; i < p->count; i++)
        least = minimum(least, p->points[i].gap);
    return least;
}

// How much a normal counts in a patch that is made of several.
static inline double normal_weight(double least_gap)
{
    return 1 / square(maximum(least_gap, 0) + TOUCHING);
}

// Of two that are not compounds. Returns how many it found, by rising key. `cache` may be NULL.
uint32_t find_patches(const shape_pair *m, triangle_cache *cache, patch patches[MAX_PATCHES]);

// Whether a patch pushes another way than a support, from points that are no more than `graze` above it.
bool support_hides(const support_plane *s, const patch *p, double graze);

// Whether one of the pair's supports hides the patch.
bool is_under_supports(const shape_pair *m, const patch *p);

void sort_patches(patch *patches, uint32_t count);

// How far a convex or compound collider reaches from its position along a direction.
double extent_along(const collider *c, vec3 direction);
