#include "sim/collide/grid.h"

#include <assert.h>

#include <string.h>

#include "sim/math/hints.h"

#define SMALLEST_CELL 2.0
#define BUCKET_SIZE 48

static double cell_size(uint32_t level)
{
    return SMALLEST_CELL * (1U << level);
}

static void cell_of(vec3 point, uint32_t level, int32_t cell[3])
{
    double cells_a_metre = 1 / cell_size(level);
    cell[0] = floor_to_int(point.x * cells_a_metre);
    cell[1] = floor_to_int(point.y * cells_a_metre);
    cell[2] = floor_to_int(point.z * cells_a_metre);
}

static uint32_t *bucket_of(const grid *g, uint32_t level, const int32_t cell[3])
{
    uint32_t hash = (uint32_t)cell[0] * 0x9e3779b1U + (uint32_t)cell[1] * 0x85ebca77U + level * 0x27d4eb2fU;
    // Cells in a row along z get buckets in a row, which share a cache line.
    return &g->buckets[((hash ^ hash >> 15) + (uint32_t)cell[2]) & g->bucket_mask];
}

uint32_t grid_buckets_for(uint32_t items)
{
    uint32_t buckets = 16;
    while (buckets < 8 * items)
        buckets *= 2;
    return buckets;
}

void reset_grid(grid *g, uint32_t items)
{
    g->item_count = items;
    g->bucket_mask = grid_buckets_for(items) - 1;
    memset(g->buckets, 0xff, ((size_t)g->bucket_mask + 1) * sizeof *g->buckets);
    memset(g->level_counts, 0, sizeof g->level_counts);
    for (uint32_t i = 0; i < items; i++)
        g->items[i] = (grid_item){.bounds = EMPTY_AABB, .level = NOT_IN_GRID};
}

void take_from_grid(grid *g, uint32_t item)
{
    grid_item *entry = &g->items[item];
    if (entry->level == NOT_IN_GRID)
        return;
    assert(g->level_counts[entry->level] > 0);
    if (entry->previous == NOT_IN_GRID)
        *bucket_of(g, entry->level, entry->cell) = entry->next;
    else
        g->items[entry->previous].next = entry->next;
    if (entry->next != NOT_IN_GRID)
        g->items[entry->next].previous = entry->previous;
    g->level_counts[entry->level]--;
    *entry = (grid_item){.bounds = EMPTY_AABB, .level = NOT_IN_GRID};
}

bool put_in_grid(grid *g, uint32_t item, aabb bounds)
{
    assert(item < g->item_count && g->items[item].level == NOT_IN_GRID);
    assert(bounds.low.x <= bounds.high.x && bounds.low.y <= bounds.high.y && bounds.low.z <= bounds.high.z);
    grid_item *entry = &g->items[item];
    vec3 size = sub(bounds.high, bounds.low);
    double longest = maximum(size.x, maximum(size.y, size.z));
    entry->bounds = bounds;
    entry->level = 0;
    while (entry->level + 1 < GRID_LEVELS && longest > 0.999 * cell_size(entry->level))
        entry->level++;
    cell_of(bounds.low, entry->level, entry->cell);

    uint32_t *bucket = bucket_of(g, entry->level, entry->cell);
    entry->previous = NOT_IN_GRID;
    entry->next = *bucket;
    if (*bucket != NOT_IN_GRID)
        g->items[*bucket].previous = item;
    *bucket = item;
    g->level_counts[entry->level]++;

    uint32_t length = 0;
    for (uint32_t i = item; i != NOT_IN_GRID; i = g->items[i].next)
        length++;
    if (length > BUCKET_SIZE)
        take_from_grid(g, item);
    return length <= BUCKET_SIZE;
}

static void visit_cell(const grid *g, uint32_t level, const int32_t cell[3], const aabb *box,
                       grid_visitor *visit, void *context)
{
    for (uint32_t i = *bucket_of(g, level, cell); i != NOT_IN_GRID; i = g->items[i].next) {
        const grid_item *item = &g->items[i];
        if (aabb_overlaps(&item->bounds, box) && item->level == level && item->cell[0] == cell[0] &&
            item->cell[1] == cell[1] && item->cell[2] == cell[2])
            visit(context, i);
    }
}

static void visit_level(const grid *g, uint32_t level, const aabb *box, grid_visitor *visit, void *context)
{
    int32_t low[3], high[3], cell[3];
    cell_of(sub(box->low, splat(cell_size(level))), level, low);
    cell_of(box->high, level, high);
    double cells = 1;
    for (int axis = 0; axis < 3; axis++)
        cells *= (double)high[axis] - low[axis] + 1;
    // The top level takes whatever is too big for it, so its cells say nothing.
    if (cells > g->item_count || level + 1 == GRID_LEVELS) {
        for (uint32_t i = 0; i < g->item_count; i++)
            if (g->items[i].level == level && aabb_overlaps(&g->items[i].bounds, box))
                visit(context, i);
        return;
    }
    for (cell[0] = low[0]; cell[0] <= high[0]; cell[0]++)
        for (cell[1] = low[1]; cell[1] <= high[1]; cell[1]++)
            for (cell[2] = low[2]; cell[2] <= high[2]; cell[2]++)
                visit_cell(g, level, cell, box, visit, context);
}

NEVER_INLINE void visit_grid(const grid *g, const aabb *box, grid_visitor *visit, void *context)
{
    for (uint32_t level = 0; level < GRID_LEVELS; level++)
        if (g->level_counts[level] > 0)
            visit_level(g, level, box, visit, context);
}
