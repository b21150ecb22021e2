#include "sim/world/checkpoint.h"

#include <stdlib.h>
#include <string.h>

orr_checkpoint *orr_create_checkpoint(void)
{
    return calloc(1, sizeof(orr_checkpoint));
}

static void empty_checkpoint(orr_checkpoint *checkpoint)
{
    for (table_id id = 0; id < TABLE_COUNT; id++)
        free(checkpoint->tables[id].rows);
    *checkpoint = (orr_checkpoint){0};
}

void orr_destroy_checkpoint(orr_checkpoint *checkpoint)
{
    if (checkpoint)
        empty_checkpoint(checkpoint);
    free(checkpoint);
}

static bool make_room(table *t, uint32_t count, size_t row_size)
{
    if (count <= t->capacity)
        return true;
    free(t->rows);
    t->capacity = count + count / 4;
    t->rows = malloc(t->capacity * row_size);
    return t->rows != NULL;
}

// Scenery with the same stamp is the same, and is left as it is.
static void copy_tables(table *to, stamps *to_stamps, const table *from, const stamps *from_stamps)
{
    for (table_id id = 0; id < TABLE_COUNT; id++) {
        to[id].count = from[id].count;
        if (from[id].count > 0 && (!is_scenery(id) || to_stamps->tables[id] != from_stamps->tables[id]))
            memcpy(to[id].rows, from[id].rows, (size_t)from[id].count * orr_get_table(id)->record->size);
    }
    *to_stamps = *from_stamps;
}

orr_status orr_save_checkpoint(orr_world *world, orr_checkpoint *checkpoint)
{
    if (checkpoint->world != world)
        empty_checkpoint(checkpoint);
    for (table_id id = 0; id < TABLE_COUNT; id++) {
        if (!make_room(&checkpoint->tables[id], row_count(world, id), orr_get_table(id)->record->size)) {
            empty_checkpoint(checkpoint);
            return ORR_NO_MEMORY;
        }
    }
    copy_tables(checkpoint->tables, &checkpoint->stamps, world->tables, &world->stamps);
    checkpoint->world = world;
    return ORR_OK;
}

orr_status orr_restore_checkpoint(orr_world *world, const orr_checkpoint *checkpoint)
{
    if (checkpoint->world != world)
        return ORR_INVALID;
    copy_tables(world->tables, &world->stamps, checkpoint->tables, &checkpoint->stamps);
    note_state_changed(world);
    orr_clear_events(world);
    return ORR_OK;
}
