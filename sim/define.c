// Checks a definition, works out what follows from it, and stores it once.
#include <stdlib.h>

#include "sim/kinds.h"
#include "sim/math/mix.h"
#include "sim/state/codec.h"
#include "sim/state/record.h"
#include "sim/world/colliders.h"

#define UNIT_BOX ((orr_shape){.type = ORR_BOX, .size = {1, 1, 1}})

orr_entity_def orr_default_entity_def(orr_kind kind)
{
    orr_entity_def def = {
        .kind = (int32_t)kind,
        .shape = UNIT_BOX,
        .friction = 0.6,
        .layer = 1,
        .mask = UINT32_MAX,
    };
    if ((uint32_t)kind < ORR_KIND_COUNT && entity_kinds[kind].set_defaults)
        entity_kinds[kind].set_defaults(&def);
    return def;
}

static orr_status check_entity_def(const orr_entity_def *def, orr_error *error)
{
    if (check_record(&entity_def_record, def, error) != ORR_OK)
        return error->status;
    const entity_kind *kind = &entity_kinds[def->kind];
    if (has_shape(def) && def->shape.type == ORR_MESH && !kind->is_ground)
        return refuse(error, ORR_INVALID, "shape", "is a mesh, which only statics and platforms may be");
    return kind->check_def ? kind->check_def(def, error) : ORR_OK;
}

static orr_status derive(definition *d, uint32_t tick_rate, orr_error *error)
{
    const entity_kind *kind = &entity_kinds[d->def.kind];
    if (d->geometry)
        d->solids[0].shape = d->geometry->built;
    else if (has_shape(&d->def) && build_shape(&d->def.shape, &d->solids[0].shape, error) != ORR_OK)
        return blame(error, "shape", NO_INDEX);
    return kind->derive ? kind->derive(d, tick_rate, error) : ORR_OK;
}

// A definition with its hull, mesh or compound, if it has one, set apart.
typedef struct split_def {
    orr_entity_def rest;
    geometry *geometry;
} split_def;

static geometry *held_geometry(const definition_store *store, const orr_shape *s)
{
    geometry *g = find_geometry_by_address(store->shared, s);
    return g ? g : find_geometry_by_address(&store->own, s);
}

// A mesh is slow to check, hash and compare, and one that is known by its address needs none of that.
static orr_status check_and_split(definition_store *store, const orr_entity_def *def, split_def *split,
                                  orr_error *error)
{
    *split = (split_def){*def, NULL};
    if (!has_shape(def))
        split->rest.shape = UNIT_BOX;
    if (!is_geometry(&split->rest.shape))
        return check_entity_def(&split->rest, error);
    set_lists(&split->rest.shape, NULL);
    if ((split->geometry = held_geometry(store, &def->shape)))
        return check_entity_def(&split->rest, error);
    if (check_entity_def(def, error) != ORR_OK)
        return error->status;
    uint64_t hash = hash_geometry(&def->shape);
    geometry *g = find_geometry(store->shared, &def->shape, hash);
    g = g ? g : find_geometry(&store->own, &def->shape, hash);
    split->geometry = g ? g : add_geometry(&store->own, &def->shape, hash, false, error);
    return split->geometry                  ? ORR_OK
           : error->status == ORR_NO_MEMORY ? ORR_NO_MEMORY
                                            : blame(error, "shape", NO_INDEX);
}

static definition *make_definition(const split_def *split, uint32_t tick_rate, orr_error *error)
{
    size_t bytes = sizeof(definition) + (1 + entity_kinds[split->rest.kind].bones) * sizeof(solid);
    definition *d = calloc(1, bytes);
    if (!d) {
        out_of_memory(error);
        return NULL;
    }
    bool copied = copy_record(&entity_def_record, &split->rest, &d->def);
    if (copied && (d->geometry = split->geometry))
        set_lists(&d->def.shape, &d->geometry->lists);
    if ((copied ? derive(d, tick_rate, error) : out_of_memory(error)) != ORR_OK) {
        free_definition(d);
        return NULL;
    }
    // Its lists count too: a platform's path can be far larger than the rest.
    byte_writer measure = {0};
    write_record(&measure, &entity_def_record, &split->rest);
    d->bytes = (uint32_t)(bytes + measure.size);
    return d;
}

static definition *find_or_add(orr_world *world, const split_def *split, orr_error *error)
{
    definition_store *store = &world->definitions;
    uint64_t hash = hash_record(&entity_def_record, &split->rest);
    orr_entity_def whole = split->rest;
    if (split->geometry) {
        hash = mix(hash, split->geometry->hash);
        set_lists(&whole.shape, &split->geometry->lists);
    }
    definition *d = find_equal_definition(store, &whole, hash);
    if (d)
        return d;
    if (!store->is_unlimited && store->count >= ORR_MAX_DEFINITIONS) {
        refuse(error, ORR_FULL, NULL, "the world holds as many different definitions as it can");
    } else if (!make_room_for_definition(store) ||
               (whole.shape.type == ORR_MESH && !reserve_for_meshes(world))) {
        out_of_memory(error);
    } else if ((d = make_definition(split, world->def.tick_rate, error))) {
        d->hash = hash;
        add_definition(store, d);
    }
    return d;
}

orr_status orr_define(orr_world *world, const orr_entity_def *def, uint32_t *index, orr_error *error)
{
    orr_error unread;
    error = error ? error : &unread;
    if (!def)
        return refuse(error, ORR_INVALID, "def", "is NULL");
    split_def split;
    if (check_and_split(&world->definitions, def, &split, error) != ORR_OK)
        return error->status;
    bool fits = def->kind != ORR_PLATFORM || check_waypoints(&world->def, &def->platform, error) == ORR_OK;
    definition *d = fits ? find_or_add(world, &split, error) : NULL;
    if (!d) {
        if (split.geometry && !split.geometry->is_shared && split.geometry->users == 0)
            remove_geometry(&world->definitions.own, split.geometry);
        return error->status;
    }
    keep_definition(&world->definitions, d);
    *index = d->index;
    return ORR_OK;
}

static const definition *definition_if_any(const orr_world *world, uint32_t index)
{
    return index < world->definitions.count ? world->definitions.items[index] : NULL;
}

const orr_entity_def *orr_get_definition(const orr_world *world, uint32_t index)
{
    const definition *d = definition_if_any(world, index);
    return d ? &d->def : NULL;
}

uint64_t orr_definition_hash(const orr_world *world, uint32_t index)
{
    const definition *d = definition_if_any(world, index);
    return d ? d->hash : 0;
}

uint64_t orr_geometry_hash(const orr_world *world, const orr_shape *s)
{
    const geometry *g = world ? held_geometry(&world->definitions, s) : NULL;
    return g ? g->hash : is_geometry(s) ? hash_geometry(s) : 0;
}
