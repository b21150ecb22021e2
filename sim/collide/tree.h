// A bounding volume tree of four branches a node, built at once. The same items always give the same tree.
//
// It is full from the left and needs no links: lane i of node n covers node 4n + i of the level below, or at
// level 0, the leaves, item 4n + i.
#pragma once

#include "sim/collide/four.h"

#define MAX_TREE_LEVELS 16
#define CUT_NODES 16

typedef struct tree {
    four_boxes *levels[MAX_TREE_LEVELS]; // one allocation, which starts at the first
    uint32_t top;                        // the level of the root
} tree;

typedef struct tree_item {
    vec3 center;
    uint32_t index;
} tree_item;

// Puts those that are near each other together.
void order_for_tree(tree_item *items, uint32_t count);

// For items in that order: reserve, set each one's bounds, and finish. False if there is no memory.
bool reserve_tree_for(tree *t, uint32_t count);
void set_tree_item(tree *t, uint32_t item, aabb bounds);
void finish_tree(tree *t);
void release_tree(tree *t);

// Nodes of one level, rising, under which lies all that some box overlaps. A search within it may start
// there.
typedef struct tree_cut {
    uint32_t level, count;
    uint32_t nodes[CUT_NODES];
} tree_cut;

// As low down as fits.
void cut_tree(const tree *t, const four_boxes *box, tree_cut *cut);

typedef void leaves_visitor(void *context, const uint32_t *leaves, uint32_t count);
// Gives, rising and a few at a time, at least the leaves that overlap `box`. `from` is NULL for the root.
void visit_leaves(const tree *t, const tree_cut *from, const four_boxes *box, leaves_visitor *visit,
                  void *context);
