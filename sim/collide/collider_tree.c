#include "sim/collide/collider_tree.h"

#include <assert.h>

#include "sim/math/mix.h"

// A coordinate is a count of these cells in 29 bits, which wraps round every 8,000 km.
#define CELLS_A_METRE 64
#define HIGH_BITS 19
#define LOW_BITS 10
#define SIZE_CLASSES 16

// Puts two zeros after each of up to 21 bits.
static uint64_t spread_bits(uint64_t bits)
{
    bits = (bits | bits << 32) & 0x1f00000000ffff;
    bits = (bits | bits << 16) & 0x1f0000ff0000ff;
    bits = (bits | bits << 8) & 0x100f00f00f00f00f;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
    return (bits | bits << 2) & 0x1249249249249249;
}

static sort_key key_at(const aabb *bounds, orr_id id)
{
    vec3 center = aabb_center(*bounds);
    sort_key key = {0, id};
    for (int axis = 0; axis < 3; axis++) {
        uint64_t cell =
            (uint64_t)(int64_t)(clamp(component(center, axis), -1e12, 1e12) * CELLS_A_METRE + 0x1p47);
        key.high |= spread_bits(cell >> LOW_BITS & ((1U << HIGH_BITS) - 1)) << axis;
        key.low |= spread_bits(cell & ((1U << LOW_BITS) - 1)) << (32 + axis);
    }
    return key;
}

static sort_key key_of(const collider *c)
{
    static_assert(COLLIDER_CARRIED == 1 << ((1 << CLASS_BITS) / SIZE_CLASSES), "the last kind has classes");
    assert(c->kind > COLLIDER_PLANET);
    uint64_t exponent = bits_of(clamp(c->shape->reach * 1024, 1, 0x1p31)) >> 52;
    uint64_t class =
        (uint64_t)__builtin_ctz(c->kind / 2) * SIZE_CLASSES + SIZE_CLASSES - 1 - (exponent - 1023) / 2;
    sort_key key = key_at(&c->bounds, c->id);
    key.high |= class << (64 - CLASS_BITS);
    return key;
}

static sort_key difference(sort_key a, sort_key b)
{
    return (sort_key){a.high ^ b.high, a.low ^ b.low};
}

static uint32_t first_set_bit(sort_key key)
{
    return key.high  ? (uint32_t)__builtin_clzll(key.high)
           : key.low ? 64 + (uint32_t)__builtin_clzll(key.low)
                     : KEY_BITS;
}

static uint32_t bit_of(sort_key key, uint32_t bit)
{
    return (bit < 64 ? key.high : key.low) >> (63 - bit % 64) & 1;
}

static void cover(collider_node *node, const collider_node *a, const collider_node *b)
{
    node->bounds = aabb_merged(a->bounds, b->bounds);
    node->kinds = a->kinds | b->kinds;
    node->layer = a->layer | b->layer;
    node->mask = a->mask | b->mask;
}

static void refit_from(collider_tree *t, uint32_t at)
{
    for (; at != NO_NODE; at = t->nodes[at].parent)
        cover(&t->nodes[at], &t->nodes[t->nodes[at].children[0]], &t->nodes[t->nodes[at].children[1]]);
}

// Hangs `node` where `old` hangs.
static void replace_node(collider_tree *t, uint32_t old, uint32_t node)
{
    uint32_t parent = t->nodes[node].parent = t->nodes[old].parent;
    if (parent == NO_NODE)
        t->root = node;
    else
        t->nodes[parent].children[t->nodes[parent].children[1] == old] = node;
}

static uint32_t take_branch(collider_tree *t)
{
    uint32_t branch = t->free_branch;
    if (branch == NO_NODE)
        return 2 * t->branch_count++ + 1;
    t->free_branch = t->nodes[branch].parent;
    return branch;
}

void clear_tree(collider_tree *t)
{
    t->root = t->free_branch = NO_NODE;
    t->branch_count = 0;
}

void insert_in_tree(collider_tree *t, uint32_t item)
{
    const collider *c = &t->items[item];
    collider_node *leaf = &t->nodes[2 * (size_t)item];
    *leaf = (collider_node){c->bounds, c->kind, c->layer, c->mask, KEY_BITS, key_of(c), NO_NODE};
    if (t->root == NO_NODE) {
        t->root = 2 * item;
        return;
    }
    uint32_t at = t->root, bit;
    while ((bit = first_set_bit(difference(leaf->key, t->nodes[at].key))) >= t->nodes[at].bit) {
        collider_node *node = &t->nodes[at];
        assert(node->bit < KEY_BITS); // or two colliders have one id
        cover(node, node, leaf);
        at = node->children[bit_of(leaf->key, node->bit)];
    }
    uint32_t branch = take_branch(t), side = bit_of(leaf->key, bit);
    collider_node *node = &t->nodes[branch];
    *node = (collider_node){.bit = bit, .key = leaf->key};
    node->children[side] = 2 * item;
    node->children[!side] = at;
    cover(node, leaf, &t->nodes[at]);
    replace_node(t, at, branch);
    leaf->parent = t->nodes[at].parent = branch;
}

void remove_from_tree(collider_tree *t, uint32_t item)
{
    uint32_t branch = t->nodes[2 * (size_t)item].parent;
    if (branch == NO_NODE) {
        assert(t->root == 2 * item);
        t->root = NO_NODE;
        return;
    }
    collider_node *node = &t->nodes[branch];
    assert(node->children[0] == 2 * item || node->children[1] == 2 * item);
    replace_node(t, branch, node->children[node->children[0] == 2 * item]);
    refit_from(t, node->parent);
    node->parent = t->free_branch;
    t->free_branch = branch;
}

bool refit_in_tree(collider_tree *t, uint32_t item)
{
    const collider *c = &t->items[item];
    collider_node *leaf = &t->nodes[2 * (size_t)item];
    if (aabb_contains(&leaf->bounds, &c->bounds) && aabb_contains(&c->bounds, &leaf->bounds))
        return true;
    sort_key key = key_of(c);
    // It keeps its place while it stays on its side of its parent.
    if (leaf->parent != NO_NODE && first_set_bit(difference(key, leaf->key)) <= t->nodes[leaf->parent].bit)
        return false;
    leaf->bounds = c->bounds;
    leaf->key = key;
    refit_from(t, leaf->parent);
    return true;
}

static inline uint32_t visit_some(const collider_tree *t, const aabb *box, uint32_t most,
                                  void (*visit)(void *context, uint32_t item), void *context)
{
    uint32_t stack[KEY_BITS + 1], count = 0;
    stack[0] = t->root;
    for (uint32_t depth = t->root != NO_NODE; depth > 0 && count < most;) {
        uint32_t at = stack[--depth];
        const collider_node *node = &t->nodes[at];
        if (!aabb_overlaps(&node->bounds, box))
            continue;
        if (is_branch(at)) {
            stack[depth++] = node->children[0];
            stack[depth++] = node->children[1];
            continue;
        }
        count++;
        if (visit)
            visit(context, at / 2);
    }
    return count;
}

void visit_tree(const collider_tree *t, const aabb *box, void (*visit)(void *context, uint32_t item),
                void *context)
{
    visit_some(t, box, UINT32_MAX, visit, context);
}

uint32_t count_in_tree(const collider_tree *t, const aabb *box, uint32_t most)
{
    return visit_some(t, box, most, NULL, NULL);
}

void start_walk(tree_walk *w, const collider_tree *t, const collider *asker, aabb box, uint32_t kinds)
{
    w->tree = t;
    w->asker = asker;
    w->box = box;
    w->kinds = kinds;
    w->origin = key_at(&box, asker->id);
    w->stack[0] = t->root;
    w->depth = t->root != NO_NODE;
}

const collider *next_in_walk(tree_walk *w)
{
    const collider_node *nodes = w->tree->nodes;
    for (uint32_t depth = w->depth; depth > 0;) {
        uint32_t at = w->stack[--depth];
        const collider_node *node = &nodes[at];
        if (!aabb_overlaps(&node->bounds, &w->box) || !(node->kinds & w->kinds) ||
            !(node->layer & w->asker->mask) || !(node->mask & w->asker->layer))
            continue;
        if (is_branch(at)) {
            uint32_t side = bit_of(w->origin, node->bit);
            w->stack[depth++] = node->children[!side];
            w->stack[depth++] = node->children[side];
        } else if ((orr_id)node->key.low != w->asker->id) {
            w->depth = depth;
            w->rank = difference(node->key, w->origin);
            return &w->tree->items[at / 2];
        }
    }
    w->depth = 0;
    return NULL;
}

void skip_class(tree_walk *w, uint32_t class)
{
    for (; w->depth > 0; w->depth--) {
        const collider_node *node = &w->tree->nodes[w->stack[w->depth - 1]];
        if (node->bit < CLASS_BITS || class_of(node->key) != class)
            return;
    }
}

sort_key rank_in_walk(const tree_walk *w, const collider *c)
{
    return difference(key_of(c), w->origin);
}
