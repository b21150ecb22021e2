#include "server/room/interest.h"

#include "proto/base/memory.h"
#include "proto/wire/ids.h"

#include <math.h>
#include <stdlib.h>

#define LEAF_SIZE 16
#define MARK_BITS 64

typedef struct ranked {
    double key;
    uint32_t index;
} ranked;

// Node n has the children 2n and 2n + 1, which halve its range of `order`. The root is 1.
typedef struct interest_node {
    double low[3], high[3];
} interest_node;

typedef struct search {
    interest_tree *tree;
    const interest_query *query;
    double center[3];
    double cutoff; // shrinks from the radius once the limit is reached
    uint32_t limit, count;
    uint32_t weighed; // how many of the nearest have weighed distances
} search;

void interest_free(interest_tree *tree)
{
    free(tree->nodes);
    free(tree->order);
    free(tree->ordered);
    free(tree->nearest);
    free(tree->marks);
    free(tree->found);
}

// Puts the item of that rank in its sorted place, with none greater before it and none less after.
static void select_rank(ranked *items, uint32_t count, uint32_t rank)
{
    for (int64_t low = 0, high = (int64_t)count - 1; low < high;) {
        double pivot = items[rank].key;
        int64_t i = low, j = high;
        while (i <= j) {
            while (items[i].key < pivot)
                i++;
            while (pivot < items[j].key)
                j--;
            if (i <= j) {
                ranked swapped = items[i];
                items[i++] = items[j];
                items[j--] = swapped;
            }
        }
        low = j < rank ? i : low;
        high = rank < i ? j : high;
    }
}

static double coordinate(orr_vec3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static interest_node bound(const interest_tree *tree, uint32_t begin, uint32_t end, double radius_share)
{
    interest_node box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (uint32_t i = begin; i < end; i++) {
        const interest_sphere *sphere = &tree->spheres[tree->order[i].index];
        for (int axis = 0; axis < 3; axis++) {
            double low = coordinate(sphere->center, axis) - radius_share * sphere->radius;
            double high = coordinate(sphere->center, axis) + radius_share * sphere->radius;
            box.low[axis] = low < box.low[axis] ? low : box.low[axis];
            box.high[axis] = high > box.high[axis] ? high : box.high[axis];
        }
    }
    return box;
}

static int longest_axis(interest_node box)
{
    int longest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (box.high[axis] - box.low[axis] > box.high[longest] - box.low[longest])
            longest = axis;
    return longest;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the count
static void build_node(interest_tree *tree, uint32_t node, uint32_t begin, uint32_t end)
{
    tree->nodes[node] = bound(tree, begin, end, 1);
    if (end - begin <= LEAF_SIZE)
        return;
    int axis = longest_axis(bound(tree, begin, end, 0));
    for (uint32_t i = begin; i < end; i++)
        tree->order[i].key = coordinate(tree->spheres[tree->order[i].index].center, axis);
    uint32_t half = (end - begin) / 2;
    select_rank(tree->order + begin, end - begin, half);
    build_node(tree, 2 * node, begin, begin + half);
    build_node(tree, 2 * node + 1, begin + half, end);
}

static void reserve(interest_tree *tree, size_t count)
{
    if (count < tree->capacity)
        return;
    interest_free(tree);
    size_t capacity = tree->capacity = 2 * count + MARK_BITS;
    tree->nodes = allocate(4 * capacity / LEAF_SIZE + 2, sizeof *tree->nodes);
    tree->order = allocate(capacity, sizeof *tree->order);
    tree->ordered = allocate(capacity, sizeof *tree->ordered);
    tree->nearest = allocate(capacity, sizeof *tree->nearest);
    tree->marks = allocate(capacity / MARK_BITS + 1, sizeof *tree->marks);
    tree->found = allocate(capacity, sizeof *tree->found);
}

void interest_build(interest_tree *tree, const interest_sphere *spheres, uint32_t count)
{
    reserve(tree, count);
    tree->spheres = spheres;
    tree->count = count;
    for (uint32_t i = 0; i < count; i++)
        tree->order[i].index = i;
    build_node(tree, 1, 0, count);
    for (uint32_t i = 0; i < count; i++)
        tree->ordered[i] = spheres[tree->order[i].index];
}

static double weigh(const interest_query *query, orr_id id, double distance)
{
    if (id == query->always[0] || id == query->always[1])
        return -1;
    if (distance <= 0)
        return 0;
    return ids_contain(query->seen, query->seen_count, id) ? distance / INTEREST_HYSTERESIS : distance;
}

static void keep_nearest(search *s)
{
    ranked *nearest = s->tree->nearest;
    for (uint32_t i = s->weighed; i < s->count; i++)
        nearest[i].key = weigh(s->query, s->tree->spheres[nearest[i].index].id, nearest[i].key);
    select_rank(nearest, s->count, s->limit - 1);
    s->count = s->weighed = s->limit;
    s->cutoff = nearest[s->limit - 1].key > 0 ? nearest[s->limit - 1].key : 0;
}

// Weighing takes a search, so it is put off unless it decides something.
static void consider(search *s, uint32_t place)
{
    const interest_sphere *sphere = &s->tree->ordered[place];
    double x = sphere->center.x - s->center[0], y = sphere->center.y - s->center[1],
           z = sphere->center.z - s->center[2];
    double squared = x * x + y * y + z * z, reach = s->cutoff * INTEREST_HYSTERESIS + sphere->radius;
    if (squared > reach * reach)
        return;
    double distance = sqrt(squared) - sphere->radius;
    if (distance > s->cutoff && weigh(s->query, sphere->id, distance) > s->cutoff)
        return;
    s->tree->nearest[s->count++] = (ranked){distance, s->tree->order[place].index};
    if (s->count / 2 >= s->limit)
        keep_nearest(s);
}

static double squared_gap(const search *s, uint32_t node)
{
    const interest_node *box = &s->tree->nodes[node];
    double sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        double below = box->low[axis] - s->center[axis], above = s->center[axis] - box->high[axis];
        double gap = below > above ? below : above;
        gap = gap > 0 ? gap : 0;
        sum += gap * gap;
    }
    return sum;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the count
static void search_node(search *s, uint32_t node, uint32_t begin, uint32_t end)
{
    if (end - begin <= LEAF_SIZE) {
        for (uint32_t i = begin; i < end; i++)
            consider(s, i);
        return;
    }
    const uint32_t edges[] = {begin, begin + (end - begin) / 2, end};
    const double gaps[] = {squared_gap(s, 2 * node), squared_gap(s, 2 * node + 1)};
    // The nearer half goes first, so that the cutoff shrinks early.
    for (uint32_t turn = 0; turn < 2; turn++) {
        uint32_t side = turn ^ (gaps[1] < gaps[0]);
        double reach = s->cutoff * INTEREST_HYSTERESIS;
        if (gaps[side] <= reach * reach)
            search_node(s, 2 * node + side, edges[side], edges[side + 1]);
    }
}

// Sorts by marking bits, and leaves the marks clear.
static void sort_found(interest_tree *tree, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        tree->marks[tree->nearest[i].index / MARK_BITS] |= (uint64_t)1 << tree->nearest[i].index % MARK_BITS;
    for (uint32_t word = 0, sorted = 0; sorted < count; word++)
        for (; tree->marks[word]; tree->marks[word] &= tree->marks[word] - 1)
            tree->found[sorted++] = word * MARK_BITS + (uint32_t)__builtin_ctzll(tree->marks[word]);
}

const uint32_t *interest_find(interest_tree *tree, const interest_query *query, uint32_t *count)
{
    uint32_t least = query->always[1] ? 2 : 1;
    search s = {
        .tree = tree,
        .query = query,
        .center = {query->center.x, query->center.y, query->center.z},
        .cutoff = query->radius,
        .limit = query->limit > least ? query->limit : least,
    };
    search_node(&s, 1, 0, tree->count);
    if (s.count > s.limit)
        keep_nearest(&s);
    sort_found(tree, s.count);
    *count = s.count;
    return tree->found;
}

const uint32_t *interest_first(interest_tree *tree, uint32_t limit, uint32_t *count)
{
    *count = tree->count < limit ? tree->count : limit;
    for (uint32_t i = 0; i < *count; i++)
        tree->found[i] = i;
    return tree->found;
}
