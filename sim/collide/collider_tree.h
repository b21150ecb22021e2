// A bounding volume tree that changes one collider at a time. It is a binary radix tree over Morton codes
// (a linear BVH), so its shape depends on the colliders in it and not on the order in which they came, and it
// is never rebalanced.
#pragma once

#include "sim/collide/shape.h"

#define NO_NODE UINT32_MAX
#define KEY_BITS 128
#define CLASS_BITS 7

// From the top: the collider's class, the Morton code of its bounds' centre, and its id.
typedef struct sort_key {
    uint64_t high, low;
} sort_key;

typedef struct collider_node {
    aabb bounds;
    uint32_t kinds, layer, mask; // of all below it
    uint32_t bit;                // the first in which the keys below it differ; KEY_BITS in a leaf
    sort_key key;                // shares those before `bit` with them
    uint32_t parent, children[2];
} collider_node;

typedef struct collider_tree {
    const collider *items;
    collider_node *nodes; // two for each item: node 2i is item i's leaf, and odd ones are branches
    uint32_t root;
    uint32_t branch_count, free_branch;
} collider_tree;

static inline bool is_branch(uint32_t node)
{
    return node % 2 == 1;
}

void clear_tree(collider_tree *t);
void insert_in_tree(collider_tree *t, uint32_t item);
void remove_from_tree(collider_tree *t, uint32_t item);
// After an item's bounds have changed. False, with nothing done, if it has to be removed and inserted.
bool refit_in_tree(collider_tree *t, uint32_t item);

// Visits each item that overlaps `box`, whatever its layers.
void visit_tree(const collider_tree *t, const aabb *box, void (*visit)(void *context, uint32_t item),
                void *context);
// How many it would visit, up to `most`.
uint32_t count_in_tree(const collider_tree *t, const aabb *box, uint32_t most);

static inline bool tree_overlaps(const collider_tree *t, const aabb *box)
{
    return t->root != NO_NODE && aabb_overlaps(&t->nodes[t->root].bounds, box);
}

static inline bool key_is_less(sort_key a, sort_key b)
{
    return a.high < b.high || (a.high == b.high && a.low < b.low);
}

// Colliders of one kind, whose sizes are within the same factor of four. Larger ones come first.
static inline uint32_t class_of(sort_key key)
{
    return (uint32_t)(key.high >> (64 - CLASS_BITS));
}

// Yields the colliders that a search matches by rising rank, which is by class, and then nearest first as
// Morton codes measure it.
typedef struct tree_walk {
    const collider_tree *tree;
    const collider *asker;
    aabb box;
    uint32_t kinds;
    sort_key origin;
    sort_key rank; // of the last one yielded
    uint32_t depth;
    uint32_t stack[KEY_BITS + 1];
} tree_walk;

void start_walk(tree_walk *w, const collider_tree *t, const collider *asker, aabb box, uint32_t kinds);
// NULL at the end. The asker is left out.
const collider *next_in_walk(tree_walk *w);
void skip_class(tree_walk *w, uint32_t class);
// The rank that any collider would have in this walk.
sort_key rank_in_walk(const tree_walk *w, const collider *c);
