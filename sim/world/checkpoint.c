#include "sim/world/checkpoint.h"

#include <stdlib.h>
#include <string.h>

orr_checkpoint *orr_create_checkpoint(void)
{
    return calloc(1, sizeof(orr_checkpoint));
}

void detach_checkpoint(orr_checkpoint *checkpoint)
{
    if (checkpoint->link) {
        assert(*checkpoint->link == checkpoint);
        *checkpoint->link = checkpoint->next;
        if (checkpoint->next)
            checkpoint->next->link = checkpoint->link;
    }
    checkpoint->world = NULL;
    checkpoint->link = NULL;
    checkpoint->stamps = (stamps){0};
}

// Only a world that collects lists its checkpoints, so that any other's may be destroyed on any thread.
static void attach_checkpoint(orr_checkpoint *checkpoint, orr_world *world)
{
    if (checkpoint->world != world)
        detach_checkpoint(checkpoint);
    checkpoint->world = world;
    checkpoint->rules_loads = world->rules_loads;
    if (world->definitions.epoch == 0) {
        world->definitions.first_collected = world->definitions.count;
    } else if (!checkpoint->link) {
        checkpoint->link = &world->checkpoints;
        checkpoint->next = world->checkpoints;
        if (checkpoint->next)
            checkpoint->next->link = &checkpoint->next;
        world->checkpoints = checkpoint;
    }
}

void orr_destroy_checkpoint(orr_checkpoint *checkpoint)
{
    if (!checkpoint)
        return;
    detach_checkpoint(checkpoint);
    for (table_id id = 0; id < TABLE_COUNT; id++)
        free(checkpoint->tables[id].rows);
    free(checkpoint);
}

// Keeps the rows, so that a checkpoint which can't grow still holds its last state.
static bool make_room(table *t, uint32_t count, size_t row_size)
{
    if (count <= t->capacity)
        return true;
    uint32_t capacity = count + count / 4;
    void *rows = realloc(t->rows, capacity * row_size);
    if (rows)
        *t = (table){rows, t->count, capacity};
    return rows != NULL;
}

static void copy_tables(const orr_world *world, table *to, stamps *to_stamps, const table *from,
                        const stamps *from_stamps)
{
    for (table_id id = 0; id < TABLE_COUNT; id++) {
        if (is_scenery(id))
            copy_scenery(world, id, &to[id], to_stamps->tables[id], &from[id], from_stamps->tables[id]);
        else if (from[id].count > 0)
            memcpy(to[id].rows, from[id].rows, (size_t)from[id].count * orr_get_table(id)->record->size);
        to[id].count = from[id].count;
    }
    *to_stamps = *from_stamps;
}

orr_status orr_save_checkpoint(orr_world *world, orr_checkpoint *checkpoint)
{
    for (table_id id = 0; id < TABLE_COUNT; id++)
        if (!make_room(&checkpoint->tables[id], row_count(world, id), orr_get_table(id)->record->size))
            return ORR_NO_MEMORY;
    attach_checkpoint(checkpoint, world);
    copy_tables(world, checkpoint->tables, &checkpoint->stamps, world->tables, &world->stamps);
    return ORR_OK;
}

orr_status orr_restore_checkpoint(orr_world *world, const orr_checkpoint *checkpoint)
{
    if (!holds_state_of(checkpoint, world))
        return ORR_INVALID;
    copy_tables(world, world->tables, &world->stamps, checkpoint->tables, &checkpoint->stamps);
    note_state_changed(world);
    orr_clear_events(world);
    return ORR_OK;
}
