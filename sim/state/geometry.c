#include "sim/state/geometry.h"

#include <assert.h>
#include <stdlib.h>

#include "sim/collide/compound.h"
#include "sim/math/mix.h"
#include "sim/state/codec.h"
#include "sim/state/definitions.h"
#include "sim/state/record.h"

#define BYTES_A_POINT 96     // with its share of a hull's faces and edges
#define BYTES_A_TRIANGLE 176 // with its face and its two nodes

void set_lists(orr_shape *s, const orr_shape *from)
{
    s->points = from ? from->points : NULL;
    s->point_count = from ? from->point_count : 0;
    s->triangles = from ? from->triangles : NULL;
    s->triangle_count = from ? from->triangle_count : 0;
    s->parts = from ? from->parts : NULL;
    s->part_count = from ? from->part_count : 0;
}

static orr_shape lists_of(const orr_shape *s)
{
    orr_shape lists = {.type = s->type};
    set_lists(&lists, s);
    return lists;
}

uint64_t hash_geometry(const orr_shape *s)
{
    orr_shape lists = lists_of(s);
    return hash_record(&shape_record, &lists);
}

static uint64_t hash_address(const orr_shape *s)
{
    return scramble(s->type == ORR_COMPOUND ? (uintptr_t)s->parts : (uintptr_t)s->points);
}

size_t geometry_bytes(const geometry *g)
{
    size_t points = g->lists.point_count;
    for (uint32_t i = 0; i < g->lists.part_count; i++)
        points += g->lists.parts[i].shape.point_count;
    return points * BYTES_A_POINT + (size_t)g->lists.triangle_count * BYTES_A_TRIANGLE +
           g->lists.part_count * (sizeof(orr_part) + sizeof(compound_part) + sizeof(aabb));
}

geometry *find_geometry_by_address(const orr_assets *assets, const orr_shape *s)
{
    geometry *g;
    for (uint32_t cursor = 0;
         assets && (g = next_in_hash_index(&assets->by_address, hash_address(s), &cursor));)
        if (g->lists.type == s->type && g->lists.points == s->points &&
            g->lists.point_count == s->point_count && g->lists.triangle_count == s->triangle_count &&
            (s->triangle_count == 0 || g->lists.triangles == s->triangles) &&
            g->lists.part_count == s->part_count && (s->part_count == 0 || g->lists.parts == s->parts))
            return g;
    return NULL;
}

geometry *find_geometry(const orr_assets *assets, const orr_shape *s, uint64_t hash)
{
    orr_shape lists = lists_of(s);
    geometry *g;
    for (uint32_t cursor = 0; assets && (g = next_in_hash_index(&assets->by_content, hash, &cursor));)
        if (records_equal(&shape_record, &g->lists, &lists))
            return g;
    return NULL;
}

static void free_geometry(geometry *g)
{
    release_shape(&g->built);
    if (!g->is_shared)
        release_record(&shape_record, &g->lists);
    free(g);
}

geometry *add_geometry(orr_assets *assets, const orr_shape *s, uint64_t hash, bool shared, orr_error *error)
{
    assert(is_geometry(s));
    bool has_room =
        make_room_in_hash_index(&assets->by_content) && make_room_in_hash_index(&assets->by_address);
    geometry *g = has_room ? malloc(sizeof *g) : NULL;
    if (!g) {
        out_of_memory(error);
        return NULL;
    }
    orr_shape lists = lists_of(s);
    *g = (geometry){.lists = lists, .hash = hash, .is_shared = shared};
    bool has_lists = shared || copy_record(&shape_record, &lists, &g->lists);
    if ((has_lists ? build_shape(&g->lists, &g->built, error) : out_of_memory(error)) != ORR_OK) {
        free_geometry(g);
        return NULL;
    }
    add_to_hash_index(&assets->by_content, hash, g);
    add_to_hash_index(&assets->by_address, hash_address(&g->lists), g);
    return g;
}

void remove_geometry(orr_assets *assets, geometry *g)
{
    assert(!g->is_shared && g->users == 0);
    remove_from_hash_index(&assets->by_content, g->hash, g);
    remove_from_hash_index(&assets->by_address, hash_address(&g->lists), g);
    free_geometry(g);
}

void release_assets(orr_assets *assets)
{
    for (uint32_t i = 0; i < assets->by_content.capacity; i++)
        if (assets->by_content.slots[i].item)
            free_geometry(assets->by_content.slots[i].item);
    free(assets->by_content.slots);
    free(assets->by_address.slots);
}

orr_assets *orr_create_assets(void)
{
    return calloc(1, sizeof(orr_assets));
}

void orr_destroy_assets(orr_assets *assets)
{
    if (assets)
        release_assets(assets);
    free(assets);
}

orr_status orr_share_shape(orr_assets *assets, orr_shape *s, orr_error *error)
{
    orr_error unread;
    error = error ? error : &unread;
    if (!is_geometry(s) || find_geometry_by_address(assets, s))
        return ORR_OK;
    if (check_record(&shape_record, s, error) != ORR_OK)
        return error->status;
    uint64_t hash = hash_geometry(s);
    const geometry *g = find_geometry(assets, s, hash);
    g = g ? g : add_geometry(assets, s, hash, true, error);
    if (!g)
        return error->status;
    set_lists(s, &g->lists);
    return ORR_OK;
}
