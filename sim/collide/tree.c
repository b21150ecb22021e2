#include "sim/collide/tree.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define NOWHERE ((aabb){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}})

// ---- Building ----

// Ties go by index, so the order is total.
static bool comes_before(const tree_item *a, const tree_item *b, int axis)
{
    double first = component(a->center, axis), second = component(b->center, axis);
    return first < second || (first == second && a->index < b->index);
}

static void swap_items(tree_item *a, tree_item *b)
{
    tree_item held = *a;
    *a = *b;
    *b = held;
}

// Puts the `lower` first items along the axis before the others.
static void split_items(tree_item *items, uint32_t count, uint32_t lower, int axis)
{
    uint32_t random = count;
    while (count > 1) {
        // A pivot that jumps about keeps ordered levels, which are the usual ones, from being slow.
        random = random * 1664525 + 1013904223;
        swap_items(&items[(random >> 8) % count], &items[count - 1]);
        uint32_t below = 0;
        for (uint32_t i = 0; i + 1 < count; i++)
            if (comes_before(&items[i], &items[count - 1], axis))
                swap_items(&items[i], &items[below++]);
        swap_items(&items[below], &items[count - 1]);
        if (below >= lower) {
            count = below;
        } else {
            items += below + 1;
            count -= below + 1;
            lower -= below + 1;
        }
    }
}

// Splits come at powers of two, where the nodes end.
void order_for_tree(tree_item *items, uint32_t count)
{
    while (count > 4) {
        aabb centers = EMPTY_AABB;
        for (uint32_t i = 0; i < count; i++)
            centers = aabb_merged(centers, (aabb){items[i].center, items[i].center});
        uint32_t lower = 1U << (31 - __builtin_clz(count - 1));
        split_items(items, count, lower, longest_axis(aabb_half(centers)));
        order_for_tree(items + lower, count - lower);
        count = lower;
    }
}

static size_t nodes_for(size_t lanes)
{
    return (lanes + 3) / 4;
}

bool reserve_tree_for(tree *t, uint32_t count)
{
    assert(count > 0);
    size_t total = 1;
    for (size_t nodes = nodes_for(count); nodes > 1; nodes = nodes_for(nodes))
        total += nodes;
    *t = (tree){{malloc(total * sizeof(four_boxes))}};
    if (!t->levels[0])
        return false;
    for (size_t i = 0; i < total; i++)
        t->levels[0][i] = four_boxes_of(NOWHERE);
    for (size_t nodes = nodes_for(count); nodes > 1; nodes = nodes_for(nodes), t->top++)
        t->levels[t->top + 1] = t->levels[t->top] + nodes;
    return true;
}

static void set_box(four_boxes *level, size_t lane, aabb bounds)
{
    set_lane(&level[lane / 4].low, lane % 4, bounds.low);
    set_lane(&level[lane / 4].high, lane % 4, bounds.high);
}

void set_tree_item(tree *t, uint32_t item, aabb bounds)
{
    set_box(t->levels[0], item, bounds);
}

void finish_tree(tree *t)
{
    for (uint32_t level = 0; level < t->top; level++) {
        for (const four_boxes *node = t->levels[level]; node < t->levels[level + 1]; node++) {
            aabb bounds = NOWHERE;
            for (uint32_t lane = 0; lane < 4; lane++)
                bounds = aabb_merged(
                    bounds, (aabb){vector_in_lane(&node->low, lane), vector_in_lane(&node->high, lane)});
            set_box(t->levels[level + 1], (size_t)(node - t->levels[level]), bounds);
        }
    }
}

void release_tree(tree *t)
{
    free(t->levels[0]);
}

// ---- Searching ----

// A level at a time and with no branch, so that the processor waits for many nodes at once.
static uint32_t find_children(const four_boxes *level, const uint32_t *nodes, uint32_t count,
                              const four_boxes *box, uint32_t children[4 * CUT_NODES])
{
    assert(count <= CUT_NODES);
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t lanes = overlapping_lanes(&level[nodes[i]], box), first = 4 * nodes[i];
#pragma GCC unroll 4
        for (uint32_t lane = 0; lane < 4; lane++) {
            children[found] = first + lane;
            found += lanes >> lane & 1;
        }
    }
    return found;
}

void cut_tree(const tree *t, const four_boxes *box, tree_cut *cut)
{
    *cut = (tree_cut){t->top, 1};
    for (uint32_t children[4 * CUT_NODES] = {0}; cut->level > 0; cut->level--) {
        uint32_t count = find_children(t->levels[cut->level], cut->nodes, cut->count, box, children);
        if (count > CUT_NODES)
            return;
        memcpy(cut->nodes, children, sizeof cut->nodes);
        cut->count = count;
    }
}

typedef struct descent {
    const tree *tree;
    const four_boxes *box;
    leaves_visitor *visit;
    void *context;
} descent;

static void descend_from(const descent *d, uint32_t level, const uint32_t *nodes, uint32_t count)
{
    if (level == 0) {
        d->visit(d->context, nodes, count);
        return;
    }
    uint32_t children[4 * CUT_NODES];
    uint32_t found = find_children(d->tree->levels[level], nodes, count, d->box, children);
    for (uint32_t at = 0; at < found; at += CUT_NODES)
        descend_from(d, level - 1, children + at, found - at < CUT_NODES ? found - at : CUT_NODES);
}

void visit_leaves(const tree *t, const tree_cut *from, const four_boxes *box, leaves_visitor *visit,
                  void *context)
{
    descent d = {t, box, visit, context};
    if (from)
        descend_from(&d, from->level, from->nodes, from->count);
    else
        descend_from(&d, t->top, &(uint32_t){0}, 1);
}
