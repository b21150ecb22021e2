// A hashed grid of boxes that move. Each box lives in the cell of its low corner, on the level whose cells
// are just big enough to hold it, so moving one takes constant time at any size.
#pragma once

#include "sim/math/aabb.h"

#define GRID_LEVELS 10
#define NOT_IN_GRID UINT32_MAX

typedef struct grid_item {
    aabb bounds;
    int32_t cell[3];
    uint32_t level;          // or NOT_IN_GRID
    uint32_t previous, next; // in its bucket
} grid_item;

typedef struct grid {
    grid_item *items;
    uint32_t *buckets;
    uint32_t item_count, bucket_mask;
    uint32_t level_counts[GRID_LEVELS];
} grid;

// How many buckets to reserve for that many items.
uint32_t grid_buckets_for(uint32_t items);
void reset_grid(grid *g, uint32_t items);
// False if its cell is full. An item that is not in the grid has empty bounds.
bool put_in_grid(grid *g, uint32_t item, aabb bounds);
void take_from_grid(grid *g, uint32_t item);

typedef void grid_visitor(void *context, uint32_t item);
// Visits each item that overlaps `box` once, in no fixed order.
void visit_grid(const grid *g, const aabb *box, grid_visitor *visit, void *context);
