#include "sim/collide/tree.h"

#include <assert.h>

#include <string.h>

// Ties go by item, so the order is total.
static bool comes_before(const tree_node *a, const tree_node *b, int axis)
{
    double first = component(a->bounds.low, axis) + component(a->bounds.high, axis);
    double second = component(b->bounds.low, axis) + component(b->bounds.high, axis);
    return first < second || (first == second && a->item < b->item);
}

static void swap_nodes(tree_node *a, tree_node *b)
{
    tree_node held = *a;
    *a = *b;
    *b = held;
}

// Puts the `lower` first leaves along the axis before the others.
static void split_leaves(tree_node *leaves, uint32_t count, uint32_t lower, int axis)
{
    uint32_t random = count;
    while (count > 1) {
        // A pivot that jumps about keeps ordered levels, which are the usual ones, from being slow.
        random = random * 1664525 + 1013904223;
        swap_nodes(&leaves[(random >> 8) % count], &leaves[count - 1]);
        uint32_t below = 0;
        for (uint32_t i = 0; i + 1 < count; i++)
            if (comes_before(&leaves[i], &leaves[count - 1], axis))
                swap_nodes(&leaves[i], &leaves[below++]);
        swap_nodes(&leaves[below], &leaves[count - 1]);
        if (below >= lower) {
            count = below;
        } else {
            leaves += below + 1;
            count -= below + 1;
            lower -= below + 1;
        }
    }
}

// Nodes are written from the front while the leaves wait at the back, and never catch up with them.
static void build_subtree(tree_node *node, tree_node *leaves, uint32_t count)
{
    assert(count > 0 && node <= leaves);
    if (count == 1) {
        *node = *leaves;
        return;
    }
    aabb bounds = EMPTY_AABB;
    aabb centers = EMPTY_AABB;
    for (uint32_t i = 0; i < count; i++) {
        vec3 center = aabb_center(leaves[i].bounds);
        bounds = aabb_merged(bounds, leaves[i].bounds);
        centers = aabb_merged(centers, (aabb){center, center});
    }
    uint32_t lower = count / 2;
    split_leaves(leaves, count, lower, longest_axis(aabb_half(centers)));
    *node = (tree_node){bounds, 0, 2 * count - 1};
    build_subtree(node + 1, leaves, lower);
    build_subtree(node + 2 * (size_t)lower, leaves + lower, count - lower);
}

void build_tree(tree *t, uint32_t items)
{
    t->count = items > 0 ? 2 * items - 1 : 0;
    if (items > 0) {
        memcpy(t->nodes + items, t->nodes, items * sizeof *t->nodes);
        build_subtree(t->nodes, t->nodes + items, items);
    }
}
