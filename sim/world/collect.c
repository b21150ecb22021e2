// Frees the definitions that nothing uses, by mark and sweep.
#include <assert.h>

#include "sim/world/checkpoint.h"
#include "sim/world/colliders.h"

// A pass waits until this much has been added, so that its cost is a constant for each new definition.
#define LEAST_GROWTH_BYTES (64u << 10)
#define GROWTH_BYTES_A_ROW 16

// Returns how many rows that took.
static size_t mark_table(definition_store *store, table_id id, const table *t)
{
    if (!has_definitions(id))
        return 0;
    const unsigned char *row = t->rows;
    for (uint32_t i = 0; i < t->count; i++, row += table_list[id].record->size) {
        uint32_t index = ((const row_head *)row)->def;
        assert(index < store->count && store->items[index]);
        keep_definition(store, store->items[index]);
    }
    return t->count;
}

static size_t mark(orr_world *world)
{
    definition_store *store = &world->definitions;
    size_t rows = 0;
    for (table_id id = 0; id < TABLE_COUNT; id++) {
        rows += mark_table(store, id, &world->tables[id]);
        for (const orr_checkpoint *saved = world->checkpoints; saved; saved = saved->next)
            if (!is_scenery(id) || saved->stamps.tables[id] != world->stamps.tables[id])
                rows += mark_table(store, id, &saved->tables[id]);
    }
    for (uint32_t i = 0; i < world->events.count; i++)
        if (world->events.items[i].def)
            keep_definition(store, (definition *)world->events.items[i].def);
    for (uint32_t i = 0; i < store->held.capacity; i++)
        if (store->held.slots[i].item)
            keep_definition(store, store->held.slots[i].item);
    return rows + store->held.capacity;
}

void orr_collect_definitions(orr_world *world)
{
    definition_store *store = &world->definitions;
    store->is_unlimited = true;
    if (store->bytes >= store->collect_at + LEAST_GROWTH_BYTES) {
        // Colliders point into definitions, and must not be left with those of rows that have gone.
        sync_colliders(world);
        size_t rows = mark(world);
        for (uint32_t i = store->first_collected; i < store->count; i++) {
            definition *d = store->items[i];
            if (d && d->kept_in != store->epoch && !d->is_pinned)
                remove_definition(store, d);
        }
        store->collect_at = store->bytes + store->bytes / 2 + (uint64_t)rows * GROWTH_BYTES_A_ROW;
    }
    store->epoch++;
}
