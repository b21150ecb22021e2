// Finds the colliders near a place. Whatever its caches hold, the answer depends on the state alone.
//
// Statics, zones and platforms each have a tree. Players and bodies, the movers, have loose bounds in a
// grid, and each keeps lists of its neighbours until something leaves its loose bounds. A mover that would
// have too many neighbours there goes in a tree instead, where a search can stop early.
#pragma once

#include "sim/collide/search.h"
#include "sim/collide/triangle_cache.h"

// A mover that has missed more changes of statics than this lists them afresh.
#define STATIC_CHANGES 32

typedef struct collider_set {
    collider *items; // platforms by row, and the rest in any slot
    collider_tree tree;
} collider_set;

// By mover. Nothing is reserved until the world has terrain or a mesh.
typedef struct triangle_caches {
    triangle_cache *items;
    cached_corner *corners; // if any planet has terrain
    uint32_t with_many;     // corners: so many movers, from the first
    uint32_t started;       // likewise
} triangle_caches;

typedef struct broad_phase {
    collider *planets;
    uint32_t planet_count;
    collider_set statics, zones, platforms;
    collider *movers;                  // every row of players, and then of bodies
    collider *players, *bodies;        // by row, within `movers`
    uint32_t mover_count, most_movers; // now, and ever
    struct neighbours *neighbours;     // by mover
    uint8_t *escaped;                  // by mover: it has left its loose bounds
    uint8_t *moved;                    // by mover: it was placed, or lost a neighbour, since forget_moves
    aabb *wanted_bounds;               // by mover: the new ones, if it has
    triangle_caches triangles;
    grid grid;
    collider_tree dense; // the movers that are not in the grid
    uint64_t static_change_count;
    aabb static_changes[STATIC_CHANGES]; // the latest
} broad_phase;

// Lists the colliders of `kinds` whose bounds overlap `box` and whose layers meet the asker's, apart from
// the asker itself and what search.h leaves out. It may be a copy, or made up. Safe from any thread.
void find_nearby(const broad_phase *broad, const collider *asker, aabb box, uint32_t kinds,
                 collider_list *found);

// The same answer, much sooner, for a box near one of `movers`. It updates that mover's caches, so in a
// parallel phase only the task that has the mover may ask.
// With `most`, it takes no more than that of each class of movers.
void find_few_near_mover(broad_phase *broad, const collider *mover, aabb box, uint32_t kinds, uint32_t most,
                         collider_list *found);

static inline void find_near_mover(broad_phase *broad, const collider *mover, aabb box, uint32_t kinds,
                                   collider_list *found)
{
    find_few_near_mover(broad, mover, box, kinds, 0, found);
}

// Searches again for `kinds`, and keeps what else is in the list.
void widen_search(broad_phase *broad, const collider *mover, aabb box, uint32_t kinds, collider_list *found);

// Visits every mover whose bounds overlap `box`, and perhaps some near it, in no fixed order.
void visit_movers(const broad_phase *broad, const aabb *box, grid_visitor *visit, void *context);

// Starts loading what find_near_mover will probably read, which in a big world has left the caches.
void expect_search(const broad_phase *broad, const collider *mover);

// The same for the triangles near it, a while after expect_search. Only the task that has the mover may ask.
static inline void expect_triangles(const broad_phase *broad, const collider *mover)
{
    size_t index = (size_t)(mover - broad->movers);
    if (index < broad->triangles.started)
        follow_trail(&broad->triangles.items[index].last_search);
}

// True only if no other mover is within `reach` of a player's bounds: a quick way to skip a search that would
// find none.
bool is_alone_within(const broad_phase *broad, const collider *player, double reach);

bool has_platform_in(const broad_phase *broad, const collider *asker, const aabb *box);

// For a mover that stays where it is, from the task that has it. If true, has_neighbour_moved tells from now
// on of every mover that comes into `box`, leaves it or moves within it. If not, it may in a later tick.
bool watch_neighbours(broad_phase *broad, const collider *mover, const aabb *box);
// Since forget_moves. It may tell of movers further off too.
bool has_neighbour_moved(const broad_phase *broad, const collider *mover);
bool has_any_moved(const broad_phase *broad);
void forget_moves(broad_phase *broad);

// Call after changing a mover's bounds, from the task that has it. `travel` is how far it goes in a tick.
void note_mover_bounds(broad_phase *broad, const collider *mover, vec3 travel);
// Call after a phase that changed bounds and before one that asks.
void update_neighbours(broad_phase *broad);
// Call when a static with these bounds comes or goes.
void note_static_change(broad_phase *broad, aabb bounds);

// Gives memory that its owner frees, or NULL.
typedef struct allocator {
    void *(*allocate)(void *owner, size_t count, size_t size);
    void *owner;
} allocator;

// `planet_count` is already set.
bool reserve_broad_phase(broad_phase *broad, const orr_limits *limits, bool has_terrain,
                         const allocator *from);
// Call when a mesh is defined. Only the first call does anything.
bool reserve_triangle_caches(broad_phase *broad, const orr_limits *limits, const allocator *from);
// Forgets where every mover is, and makes room for these.
void reset_movers(broad_phase *broad, uint32_t players, uint32_t bodies);
