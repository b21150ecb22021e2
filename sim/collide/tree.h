// A bounding volume tree, built at once from its items. The same items always give the same tree.
#pragma once

#include "sim/math/aabb.h"

typedef struct tree_node {
    aabb bounds;
    uint32_t item; // of a leaf
    uint32_t size; // nodes in its subtree, which follow it; 1 is a leaf
} tree_node;

typedef struct tree {
    tree_node *nodes;
    uint32_t count;
} tree;

static inline size_t tree_nodes_for(size_t items)
{
    return 2 * items;
}

// Before building, the caller writes item i's bounds with this.
static inline void set_tree_item(tree *t, uint32_t i, aabb bounds)
{
    t->nodes[i] = (tree_node){bounds, i, 1};
}

// Builds in place, in room for tree_nodes_for(items).
void build_tree(tree *t, uint32_t items);

// Steps through the items whose bounds overlap `box`. `cursor` starts at 0.
static inline bool next_in_tree(const tree *t, const aabb *box, uint32_t *cursor, uint32_t *item)
{
    for (uint32_t at = *cursor; at < t->count;) {
        const tree_node *node = &t->nodes[at];
        bool overlaps = aabb_overlaps(&node->bounds, box);
        at += overlaps ? 1 : node->size;
        if (overlaps && node->size == 1) {
            *cursor = at;
            *item = node->item;
            return true;
        }
    }
    return false;
}
