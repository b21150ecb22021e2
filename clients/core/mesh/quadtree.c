#include "clients/core/mesh/quadtree.h"

#include <stdlib.h>

// A tile is split while the eye is within this many of its widths.
#define SPLIT_DISTANCE 1.6
// Merging farther out stops a tile from flickering between the two.
#define MERGE_DISTANCE 1.92
// The most along a face of a planet that is seen from afar.
#define FAR_CELLS 16

void quadtree_look_from(quadtree *tree, vec3 eye)
{
    vec3 from_center = sub(eye, tree->globe.center), up = unit_or(from_center, Y_AXIS);
    tree->ground_radius = orr_surface_radius(tree->globe.world, 0, up);
    tree->eye = scale(up, maximum(length(from_center), tree->ground_radius));
}

// To its middle, or to that point at the height of the ground underfoot, so that a cliff is no excuse.
static double widths_away(const quadtree *tree, const quad *q)
{
    vec3 level = scale(q->middle, tree->ground_radius / length(q->middle));
    double squared =
        minimum(length_squared(sub(q->middle, tree->eye)), length_squared(sub(level, tree->eye)));
    // A cell's area falls with the cube of its angle's cosine from the middle of the face.
    double out = magnitude(component(q->middle, q->tile.face / 2));
    double cell = 2 * out * sqrt(out / length(q->middle)) * q->tile.step / tree->globe.cells;
    return sqrt(squared) / (PATCH_CELLS * cell);
}

static quad *neediest_under(const quadtree *tree, quad *q, double *need)
{
    quad *found = NULL;
    for (uint32_t i = 0; i < q->child_count; i++) {
        quad *leaf = neediest_under(tree, &q->children[i], need);
        found = leaf ? leaf : found;
    }
    if (q->children || q->tile.step == 1)
        return found;
    double own = SPLIT_DISTANCE - widths_away(tree, q);
    if (own <= *need)
        return NULL;
    *need = own;
    return q;
}

quad *neediest_leaf(quadtree *tree, double *need)
{
    if (tree->top.children)
        return neediest_under(tree, &tree->top, need);
    // A planet that is not drawn at all always has some need, and more the larger it looks.
    double own = SPLIT_DISTANCE * tree->ground_radius / length(tree->eye);
    if (own <= *need)
        return NULL;
    *need = own;
    return &tree->top;
}

static bool holds(const globe *g, tile t, tile cell)
{
    return cell.u >= t.u && cell.u < tile_end(g, t.u, t.step) && cell.v >= t.v &&
           cell.v < tile_end(g, t.v, t.step);
}

// Of the same level, or else the coarser leaf that is in its place.
static quad *neighbour(quadtree *tree, const quad *q, int side)
{
    tile cell = cell_beyond(&tree->globe, q->tile, side);
    quad *found = &tree->top.children[cell.face];
    while (found->children && found->tile.step > q->tile.step) {
        found = found->children;
        while (!holds(&tree->globe, found->tile, cell))
            found++;
    }
    return found;
}

quad *first_to_split(quadtree *tree, quad *leaf)
{
    for (int side = 0; leaf != &tree->top && side < 4; side++) {
        quad *beside = neighbour(tree, leaf, side);
        if (beside->tile.step > leaf->tile.step)
            return first_to_split(tree, beside);
    }
    return leaf;
}

static uint32_t list_children(const quadtree *tree, const quad *leaf, tile tiles[FACE_COUNT])
{
    const globe *g = &tree->globe;
    uint32_t count = 0;
    if (leaf == &tree->top) {
        int32_t step = 1;
        while (step * FAR_CELLS < g->cells)
            step *= 2;
        for (int32_t face = 0; face < FACE_COUNT; face++)
            tiles[count++] = (tile){face, 0, 0, step};
        return count;
    }
    tile t = leaf->tile;
    for (int32_t v = t.v; v < tile_end(g, t.v, t.step); v = tile_end(g, v, t.step / 2))
        for (int32_t u = t.u; u < tile_end(g, t.u, t.step); u = tile_end(g, u, t.step / 2))
            tiles[count++] = (tile){t.face, u, v, t.step / 2};
    return count;
}

uint32_t count_children(const quadtree *tree, const quad *leaf)
{
    tile tiles[FACE_COUNT];
    return list_children(tree, leaf, tiles);
}

bool split_quad(quadtree *tree, quad *leaf)
{
    tile tiles[FACE_COUNT];
    uint32_t count = list_children(tree, leaf, tiles);
    leaf->children = count > 0 ? malloc(count * sizeof *leaf->children) : NULL;
    if (!leaf->children)
        return false;
    leaf->child_count = count;
    for (uint32_t i = 0; i < count; i++)
        leaf->children[i] = (quad){.tile = tiles[i], .middle = tile_middle(&tree->globe, tiles[i])};
    return true;
}

bool may_merge(quadtree *tree, const quad *parent)
{
    if (parent == &tree->top || !parent->children || widths_away(tree, parent) < MERGE_DISTANCE)
        return false;
    for (const quad *child = parent->children; child < parent->children + parent->child_count; child++) {
        if (child->children)
            return false;
        for (int side = 0; side < 4; side++)
            if (neighbour(tree, child, side)->children)
                return false;
    }
    return true;
}

void free_children(quad *parent)
{
    for (uint32_t i = 0; i < parent->child_count; i++)
        free_children(&parent->children[i]);
    free(parent->children);
    parent->children = NULL;
    parent->child_count = 0;
}
