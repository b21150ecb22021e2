// Spends a frame's budget on the planets' quadtrees, and tells the host which patches came and went.
#include "clients/core/mesh/quadtree.h"

#include <stdlib.h>

// A hundred times as far as a world reaches.
#define FARTHEST_EYE 1e11

typedef struct patch_change {
    uint32_t patch, planet;
    orr_mesh *mesh; // NULL for a removal
    double position[3], spacing;
} patch_change;

struct orr_ground {
    int32_t convention;
    uint32_t seed, planet_count, last_patch;
    uint32_t unmeshed; // leaves, which is what a budget counts
    uint64_t round;    // ends when a leaf that the eye needs is split
    patch_change *changes;
    uint32_t change_count, change_capacity;
    quadtree planets[ORR_MAX_PLANETS];
};

orr_ground *orr_ground_create(int32_t convention, uint32_t scenario_seed)
{
    orr_ground *ground = is_convention(convention) ? calloc(1, sizeof *ground) : NULL;
    if (ground) {
        ground->convention = convention;
        ground->seed = scenario_seed;
        ground->round = 1;
    }
    return ground;
}

static void forget_changes(orr_ground *ground)
{
    while (ground->change_count > 0)
        orr_mesh_destroy(ground->changes[--ground->change_count].mesh);
}

void orr_ground_destroy(orr_ground *ground)
{
    if (!ground)
        return;
    for (uint32_t i = 0; i < ground->planet_count; i++) {
        free_children(&ground->planets[i].top);
        globe_close(&ground->planets[i].globe);
    }
    forget_changes(ground);
    free(ground->changes);
    free(ground);
}

const char *orr_ground_add_planet(orr_ground *ground, const double *numbers, uint32_t number_count,
                                  const uint8_t *samples, uint32_t byte_count)
{
    if (ground->planet_count == ORR_MAX_PLANETS)
        return "there are more than 256 planets";
    const char *refusal = globe_open(&ground->planets[ground->planet_count].globe, ground->seed, numbers,
                                     number_count, samples, byte_count);
    ground->planet_count += !refusal;
    return refusal;
}

double orr_ground_radius(const orr_ground *ground, uint32_t planet, double x, double y, double z)
{
    return planet < ground->planet_count
               ? orr_surface_radius(ground->planets[planet].globe.world, 0, unit_or((vec3){x, y, z}, Y_AXIS))
               : 0;
}

// Room for all that is owed, and for one more split or merge.
static bool reserve_changes(orr_ground *ground)
{
    uint32_t needed = ground->change_count + ground->unmeshed + FACE_COUNT;
    if (needed <= ground->change_capacity)
        return true;
    patch_change *grown = realloc(ground->changes, 2 * (size_t)needed * sizeof *grown);
    if (!grown)
        return false;
    ground->changes = grown;
    ground->change_capacity = 2 * needed;
    return true;
}

static void retire_leaf(orr_ground *ground, uint32_t planet, quad *leaf)
{
    if (leaf->patch)
        ground->changes[ground->change_count++] = (patch_change){.patch = leaf->patch, .planet = planet};
    else if (leaf != &ground->planets[planet].top)
        ground->unmeshed--;
    leaf->patch = 0;
}

static void merge_under(orr_ground *ground, uint32_t planet, quad *q, uint32_t budget)
{
    for (uint32_t i = 0; i < q->child_count; i++)
        merge_under(ground, planet, &q->children[i], budget);
    if (ground->unmeshed >= budget || q->held == ground->round || !may_merge(&ground->planets[planet], q) ||
        !reserve_changes(ground))
        return;
    for (uint32_t i = 0; i < q->child_count; i++)
        retire_leaf(ground, planet, &q->children[i]);
    free_children(q);
    ground->unmeshed++;
}

static void merge_far_tiles(orr_ground *ground, uint32_t budget)
{
    for (uint32_t i = 0; i < ground->planet_count; i++)
        merge_under(ground, i, &ground->planets[i].top, budget);
}

static bool split_neediest(orr_ground *ground, uint32_t budget)
{
    quad *neediest = NULL;
    uint32_t planet = 0;
    double need = 0;
    for (uint32_t i = 0; i < ground->planet_count; i++) {
        quad *leaf = neediest_leaf(&ground->planets[i], &need);
        if (leaf) {
            neediest = leaf;
            planet = i;
        }
    }
    if (!neediest) {
        ground->round++;
        return false;
    }
    quadtree *tree = &ground->planets[planet];
    quad *leaf = first_to_split(tree, neediest);
    if (ground->unmeshed + count_children(tree, leaf) > budget || !reserve_changes(ground) ||
        !split_quad(tree, leaf))
        return false;
    ground->unmeshed += leaf->child_count;
    retire_leaf(ground, planet, leaf);
    if (leaf == neediest)
        ground->round++;
    else
        leaf->held = ground->round;
    return true;
}

// A leaf for which memory runs out is tried again in the next update.
static void mesh_leaves(orr_ground *ground, uint32_t planet, quad *parent)
{
    const globe *g = &ground->planets[planet].globe;
    for (uint32_t i = 0; i < parent->child_count && ground->unmeshed > 0; i++) {
        quad *q = &parent->children[i];
        mesh_leaves(ground, planet, q);
        if (q->children || q->patch)
            continue;
        orr_mesh *mesh = orr_mesh_create(ground->convention, 0);
        if (!mesh || !mesh_put_patch(mesh, g, q->tile, q->middle)) {
            orr_mesh_destroy(mesh);
            continue;
        }
        vec3 place = add(g->center, q->middle);
        q->patch = ++ground->last_patch;
        ground->unmeshed--;
        ground->changes[ground->change_count++] =
            (patch_change){q->patch, planet, mesh, {place.x, place.y, place.z}, tile_spacing(g, q->tile)};
    }
}

uint32_t orr_ground_update(orr_ground *ground, double x, double y, double z, uint32_t budget)
{
    forget_changes(ground);
    vec3 eye = {x, y, z};
    if (!is_finite(eye))
        return 0;
    budget = budget < ORR_GROUND_BUDGET ? ORR_GROUND_BUDGET : budget;
    eye = lowest(highest(eye, splat(-FARTHEST_EYE)), splat(FARTHEST_EYE));
    for (uint32_t i = 0; i < ground->planet_count; i++)
        quadtree_look_from(&ground->planets[i], eye);
    // Merges have first call on a share, or a fast eye would leave a trail that only grows.
    merge_far_tiles(ground, budget / 4);
    while (split_neediest(ground, budget))
        continue;
    merge_far_tiles(ground, budget);
    for (uint32_t i = 0; i < ground->planet_count; i++)
        mesh_leaves(ground, i, &ground->planets[i].top);
    return ground->change_count;
}

static const patch_change *change_at(const orr_ground *ground, uint32_t change)
{
    static const patch_change none;
    return change < ground->change_count ? &ground->changes[change] : &none;
}

uint32_t orr_ground_patch(const orr_ground *ground, uint32_t change)
{
    return change_at(ground, change)->patch;
}

uint32_t orr_ground_planet(const orr_ground *ground, uint32_t change)
{
    return change_at(ground, change)->planet;
}

const orr_mesh *orr_ground_mesh(const orr_ground *ground, uint32_t change)
{
    return change_at(ground, change)->mesh;
}

const double *orr_ground_position(const orr_ground *ground, uint32_t change)
{
    return change_at(ground, change)->position;
}

double orr_ground_spacing(const orr_ground *ground, uint32_t change)
{
    return change_at(ground, change)->spacing;
}
