// The triangles round one mover, kept between ticks with boxes and planes that rule out four at a time.
//
// Only the task that has the mover uses it. What it holds names the version of its collider, so it stays true
// for any mover after any edit. It gives the triangles that find_triangles would, in the same order, less
// only those that are surely out of reach.
#pragma once

#include "sim/collide/terrain.h"

#define BLOCK_LANES 4
#define CACHE_BLOCKS 24
#define CACHE_LISTS 4

typedef float four __attribute__((vector_size(4 * BLOCK_LANES)));

typedef struct four_vectors {
    four x, y, z;
} four_vectors;

typedef struct four_planes {
    four_vectors normal;
    four offset;
} four_planes;

typedef struct listed_triangle {
    aabb bounds; // in the frame in which its shape is searched
    triangle triangle;
} listed_triangle;

typedef struct triangle_block {
    _Alignas(64) four_vectors low, high; // from the low corner of the list's box
    uint32_t count;
    bool has_planes;
    _Alignas(64) four_planes face, edges[3]; // from the list's origin; the edges' look outward
    listed_triangle items[BLOCK_LANES];
    char stagger[64]; // or all blocks would start in a few sets of the processor's cache
} triangle_block;

// All that a box meets of one collider.
typedef struct triangle_list {
    uint64_t version;     // the collider's, or 0
    uint32_t blocks;      // a bit for each, in order
    uint32_t last_chosen; // of those
    uint32_t last_used;
    bool is_wide;    // for searches that reach far from the mover, as a camera's does
    bool overflowed; // so searches within its box do without it
    aabb box;
    vec3 origin; // where the mover was
} triangle_list;

struct triangle_cache {
    const collider *mover;
    corner_cache *corners;  // or NULL
    triangle_block *blocks; // CACHE_BLOCKS of them, or NULL
    uint32_t free_blocks, searches;
    triangle_list lists[CACHE_LISTS];
    terrain_ceiling ceiling;
};

void start_triangle_cache(triangle_cache *cache, const collider *mover, corner_cache *corners,
                          triangle_block *blocks);

static inline corner_cache *corners_of(const triangle_cache *cache)
{
    return cache ? cache->corners : NULL;
}

// Starts loading what the mover's searches, or its camera's, will probably read.
void prefetch_triangles(const triangle_cache *cache, bool for_camera);

// Some of a list's triangles. It lasts until the cache is next asked.
typedef struct selection {
    const collider *collider;
    const triangle_list *list;
    triangle_block *blocks;
    aabb box;
    uint32_t chosen_blocks;      // a bit for each that has any
    uint8_t lanes[CACHE_BLOCKS]; // of those: a bit for each triangle
} selection;

// Those that may overlap `box`. False if the cache, which may be NULL, can't say.
bool select_triangles(triangle_cache *cache, const collider *c, const aabb *box, selection *s);
// Leaves out only triangles of which misses_triangle is true.
void drop_missed(selection *s, const capsule *body, vec3 displacement, double margin);
// Leaves out only triangles whose planes a box stays more than `margin` over.
void drop_cleared(selection *s, const collider *box, vec3 displacement, double margin);
// Takes out one that a point is over or under, if there is one.
const triangle *take_facing(selection *s, vec3 point);
void visit_selection(const selection *s, triangle_visitor *visit, void *context);

// True only if a capsule keeps a gap of over `margin` from every triangle, all the way.
bool keeps_clear(triangle_cache *cache, const collider *c, const capsule *body, vec3 displacement,
                 double margin);
// The same for a sphere that goes a long way, with no margin.
bool sweeps_clear(triangle_cache *cache, const collider *c, const capsule *sphere, vec3 displacement);
