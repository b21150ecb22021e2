// The store of a world's definitions.
#include "sim/state/definitions.h"

#include <assert.h>
#include <stdlib.h>

#include "sim/math/mix.h"
#include "sim/state/codec.h"

definition *find_equal_definition(const definition_store *store, const orr_entity_def *def, uint64_t hash)
{
    definition *d;
    for (uint32_t cursor = 0; (d = next_in_hash_index(&store->by_hash, hash, &cursor));)
        if (records_equal(&entity_def_record, &d->def, def))
            return d;
    return NULL;
}

bool find_definition(const definition_store *store, uint64_t hash, uint32_t *index)
{
    const definition *d = next_in_hash_index(&store->by_hash, hash, &(uint32_t){0});
    *index = d ? d->index : UINT32_MAX;
    return d != NULL;
}

bool make_room_for_definition(definition_store *store)
{
    while (store->first_free < store->count && store->items[store->first_free])
        store->first_free++;
    if (store->first_free == store->capacity) {
        size_t capacity = 2 * (size_t)store->capacity + 16;
        definition **items = capacity < INT32_MAX / sizeof(definition *)
                                 ? realloc(store->items, capacity * sizeof(definition *))
                                 : NULL;
        if (!items)
            return false;
        store->items = items;
        store->capacity = (uint32_t)capacity;
    }
    return make_room_in_hash_index(&store->by_hash);
}

void add_definition(definition_store *store, definition *d)
{
    assert(store->first_free < store->capacity);
    assert(store->first_free == store->count || !store->items[store->first_free]);
    d->index = store->first_free++;
    store->items[d->index] = d;
    store->count += d->index == store->count;
    add_to_hash_index(&store->by_hash, d->hash, d);
    store->bytes += d->bytes;
    if (d->geometry && !d->geometry->is_shared && d->geometry->users++ == 0)
        store->bytes += geometry_bytes(d->geometry);
}

void free_definition(definition *d)
{
    if (d->geometry)
        set_lists(&d->def.shape, NULL);
    release_record(&entity_def_record, &d->def);
    free(d);
}

void remove_definition(definition_store *store, definition *d)
{
    assert(store->items[d->index] == d && store->bytes >= d->bytes);
    remove_from_hash_index(&store->by_hash, d->hash, d);
    store->items[d->index] = NULL;
    store->first_free = d->index < store->first_free ? d->index : store->first_free;
    while (store->count > store->first_free && !store->items[store->count - 1])
        store->count--;
    store->bytes -= d->bytes;
    if (d->geometry && !d->geometry->is_shared && --d->geometry->users == 0) {
        store->bytes -= geometry_bytes(d->geometry);
        remove_geometry(&store->own, d->geometry);
    }
    free_definition(d);
}

bool hold_definition(definition_store *store, orr_id entity, definition *d)
{
    uint64_t key = scramble(entity); // one to one, so nothing need be compared
    if (d && !make_room_in_hash_index(&store->held))
        return false;
    const definition *before = next_in_hash_index(&store->held, key, &(uint32_t){0});
    if (before)
        remove_from_hash_index(&store->held, key, before);
    if (d)
        add_to_hash_index(&store->held, key, d);
    return true;
}

void release_definitions(definition_store *store)
{
    for (uint32_t i = 0; i < store->count; i++)
        if (store->items[i])
            free_definition(store->items[i]);
    release_assets(&store->own);
    free(store->items);
    free(store->by_hash.slots);
    free(store->held.slots);
}
