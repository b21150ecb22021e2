// One search of the broad phase: what it matches, and what it leaves out so that its cost is bounded.
//
// A pile is colliders of one class that have more volume than the box around them holds, which they can only
// by lying inside each other. A search takes the nearest few of a pile, and all of anything else.
#pragma once

#include "sim/collide/collider_tree.h"
#include "sim/collide/grid.h"
#include "sim/collide/triangles.h"

// How many of a pile a search takes, at least: of players or bodies, and of statics or platforms.
#define PILE_MOVERS 12
#define PILE_LEVEL 64
// Past this many around one place, the furthest are left out.
#define MAX_NEARBY 512
// A search looks at no more than this many each of movers, statics, platforms and zones.
#define MAX_EXAMINED 2048
// Room to go past a limit, so that a list is cut back once for many that are added.
#define LIST_SLACK 128

typedef struct collider_list {
    uint32_t count;
    bool cut_short;            // it met a pile of movers or the query's `most`, and took no more
    triangle_cache *triangles; // the asker's, or NULL
    const collider *items[MAX_NEARBY + LIST_SLACK]; // planets, and then by id
} collider_list;

typedef struct box_query {
    const collider *asker;
    aabb box;
    uint32_t kinds;
    collider_list *found;
    uint32_t most; // of each class of movers, or 0 for no such limit; over PILE_MOVERS
} box_query;

// The kind comes first, since other threads may be moving colliders of the kinds that are not asked for.
static inline bool matches(const box_query *s, const collider *c)
{
    return (c->kind & s->kinds) &&
           ((int)aabb_overlaps(&c->bounds, &s->box) & (c->id != s->asker->id) & layers_meet(c, s->asker));
}

// In any order, until finish_search.
void add_found(const box_query *s, const collider *c);
// Of statics, platforms or zones.
void search_tree(const box_query *s, const collider_tree *t);
// Each mover is in one of the two, and the answer doesn't depend on which.
void search_movers(const box_query *s, const grid *sparse, const collider_tree *dense);
void finish_search(const box_query *s);
