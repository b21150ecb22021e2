// Finds the colliders near a place. Whatever its caches hold, the answer depends on the state alone.
//
// Statics, zones and platforms each have a tree. Players and bodies, the movers, have loose bounds in a
// grid, and each keeps lists of its neighbours until something leaves its loose bounds.
#pragma once

#include "sim/collide/grid.h"
#include "sim/collide/tree.h"
#include "sim/collide/triangles.h"

// Past this many around one place, the furthest are left out.
#define MAX_NEARBY 512

typedef struct collider_list {
    uint32_t count;
    terrain_cache *terrain;            // the asker's, or NULL
    const collider *items[MAX_NEARBY]; // planets, and then by id
} collider_list;

typedef struct collider_set {
    collider *items; // by row
    tree tree;
} collider_set;

typedef struct broad_phase {
    collider *planets;
    uint32_t planet_count;
    collider_set statics, zones, platforms;
    collider *movers;           // every row of players, and then of bodies
    collider *players, *bodies; // by row, within `movers`
    uint32_t mover_count;
    struct neighbours *neighbours; // by mover
    uint8_t *escaped;              // by mover: it has left its loose bounds
    aabb *wanted_bounds;           // by mover: the new ones, if it has
    terrain_cache *terrain;        // by mover, if any planet has terrain
    uint32_t terrain_ready;
    grid grid;
} broad_phase;

// Lists the colliders of `kinds` whose bounds overlap `box` and whose layers meet the asker's, apart from
// the asker itself. It may be a copy, or made up. Safe from any thread.
void find_nearby(const broad_phase *broad, const collider *asker, aabb box, uint32_t kinds,
                 collider_list *found);

// The same answer, much sooner, for a box near one of `movers`. It updates that mover's caches, so in a
// parallel phase only the task that has the mover may ask.
void find_near_mover(broad_phase *broad, const collider *mover, aabb box, uint32_t kinds,
                     collider_list *found);

// Starts loading what find_near_mover will probably read, which in a big world has left the caches.
void expect_search(const broad_phase *broad, const collider *mover);

// True only if no other mover's bounds overlap this one's: a quick way to skip a search that would find none.
bool is_alone(const broad_phase *broad, const collider *mover);

// Call after changing a mover's bounds, from the task that has it. `travel` is how far it goes in a tick.
void note_mover_bounds(broad_phase *broad, const collider *mover, vec3 travel);
// Call after a phase that changed bounds and before one that asks.
void update_neighbours(broad_phase *broad);

// Gives memory that its owner frees, or NULL.
typedef struct allocator {
    void *(*allocate)(void *owner, size_t count, size_t size);
    void *owner;
} allocator;

// `planet_count` is already set.
bool reserve_broad_phase(broad_phase *broad, const orr_limits *limits, bool has_terrain,
                         const allocator *from);
// Forgets every mover, and makes room for these.
void reset_movers(broad_phase *broad, uint32_t players, uint32_t bodies);
void rebuild_collider_tree(collider_set *set, uint32_t count);
