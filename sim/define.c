// Checks a definition, works out what follows from it, and stores it once.
#include <stdlib.h>

#include "sim/kinds.h"
#include "sim/state/codec.h"
#include "sim/state/record.h"

orr_entity_def orr_default_entity_def(orr_kind kind)
{
    orr_entity_def def = {
        .kind = (int32_t)kind,
        .shape = {.type = ORR_BOX, .size = {1, 1, 1}},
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
    if (has_shape(&d->def) && build_shape(&d->def.shape, &d->solids[0].shape, error) != ORR_OK)
        return blame(error, "shape", NO_INDEX);
    return kind->derive ? kind->derive(d, tick_rate, error) : ORR_OK;
}

static void release_definition(definition *d)
{
    release_shape(&d->solids[0].shape);
    release_record(&entity_def_record, &d->def);
    free(d);
}

static definition *make_definition(const orr_entity_def *def, uint32_t tick_rate, orr_error *error)
{
    size_t solids = 1 + entity_kinds[def->kind].bones;
    definition *d = calloc(1, sizeof *d + solids * sizeof *d->solids);
    if (!d || !copy_record(&entity_def_record, def, &d->def))
        out_of_memory(error);
    else if (derive(d, tick_rate, error) == ORR_OK)
        return d;
    if (d)
        release_definition(d);
    return NULL;
}

// The slot that holds this hash, and `def` too unless that is NULL; or else the empty one where it belongs.
static uint32_t *slot_for(const definition_store *store, uint64_t hash, const orr_entity_def *def)
{
    uint32_t mask = 2 * store->capacity - 1;
    for (uint32_t at = (uint32_t)hash & mask;; at = (at + 1) & mask) {
        const definition *held = store->slots[at] ? store->items[store->slots[at] - 1] : NULL;
        if (!held || (held->hash == hash && (!def || records_equal(&entity_def_record, &held->def, def))))
            return &store->slots[at];
    }
}

static bool grow(definition_store *store)
{
    uint32_t capacity = store->capacity ? 2 * store->capacity : 16;
    definition **items = realloc(store->items, capacity * sizeof(definition *));
    if (items)
        store->items = items;
    uint32_t *slots = items ? calloc(2 * (size_t)capacity, sizeof *slots) : NULL;
    if (!slots)
        return false;
    free(store->slots);
    store->slots = slots;
    store->capacity = capacity;
    for (uint32_t i = 0; i < store->count; i++)
        *slot_for(store, items[i]->hash, &items[i]->def) = i + 1;
    return true;
}

orr_status orr_define(orr_world *world, const orr_entity_def *def, uint32_t *index, orr_error *error)
{
    orr_error unread;
    error = error ? error : &unread;
    if (!def)
        return refuse(error, ORR_INVALID, "def", "is NULL");
    definition_store *store = &world->definitions;
    // A mesh is slow to check and to hash, and one that the world holds needs neither.
    for (uint32_t held = 0; def->shape.type == ORR_MESH && held < store->count; held++) {
        if (def == &store->items[held]->def) {
            *index = held;
            return ORR_OK;
        }
    }
    if (check_entity_def(def, error) != ORR_OK)
        return error->status;
    if (store->count == store->capacity && !grow(store))
        return out_of_memory(error);

    uint64_t hash = hash_record(&entity_def_record, def);
    uint32_t *slot = slot_for(store, hash, def);
    if (*slot == 0) {
        if (store->count == ORR_MAX_DEFINITIONS)
            return refuse(error, ORR_FULL, NULL, "the world holds as many different definitions as it can");
        definition *made = make_definition(def, world->def.tick_rate, error);
        if (!made)
            return error->status;
        made->hash = hash;
        store->items[store->count++] = made;
        *slot = store->count;
    }
    *index = *slot - 1;
    return ORR_OK;
}

bool find_definition(const definition_store *store, uint64_t hash, uint32_t *index)
{
    uint32_t slot = store->count ? *slot_for(store, hash, NULL) : 0;
    *index = slot - 1;
    return slot != 0;
}

const orr_entity_def *orr_get_definition(const orr_world *world, uint32_t index)
{
    return index < world->definitions.count ? &definition_at(world, index)->def : NULL;
}

void release_definitions(definition_store *store)
{
    for (uint32_t i = 0; i < store->count; i++)
        release_definition(store->items[i]);
    free(store->items);
    free(store->slots);
}
