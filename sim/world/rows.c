#include "sim/world/rows.h"

#include <string.h>

#include "sim/state/record.h"
#include "sim/world/world.h"

static void *reserve_table(orr_world *world, table_id id, uint32_t capacity)
{
    world->tables[id] = (table){reserve(world, capacity, table_list[id].record->size), 0, capacity};
    return world->tables[id].rows;
}

bool reserve_tables(orr_world *world)
{
    const orr_limits *limits = &world->def.limits;
    world->clock = reserve_table(world, TABLE_CLOCK, 1);
    world->statics = reserve_table(world, TABLE_STATICS, limits->statics);
    world->zones = reserve_table(world, TABLE_ZONES, limits->zones);
    world->platforms = reserve_table(world, TABLE_PLATFORMS, limits->platforms);
    world->players = reserve_table(world, TABLE_PLAYERS, limits->players);
    world->bodies = reserve_table(world, TABLE_BODIES, limits->bodies);
    world->cars = reserve_table(world, TABLE_CARS, limits->cars);
    world->joints = reserve_table(world, TABLE_JOINTS, limits->joints);
    world->contacts = reserve_table(world, TABLE_CONTACTS, limits->contacts);
    world->occupants = reserve_table(world, TABLE_OCCUPANTS, limits->occupants);
    reserve_table(world, TABLE_RESIZES, limits->players);
    reserve_table(world, TABLE_HELD_INPUTS, limits->players);
    reserve_table(world, TABLE_PASSENGERS, limits->cars);
    reserve_table(world, TABLE_ATTACHMENTS, limits->bodies);
    for (table_id id = 0; id < TABLE_COUNT; id++) {
        if (is_for_rules(id))
            reserve_table(world, id, 0);
        if (!world->tables[id].rows || (is_scenery(id) && !reserve_scenery(world, id)))
            return false;
        note_row_changed(world, id, 0);
    }
    *world->clock = default_clock;
    world->tables[TABLE_CLOCK].count = 1;
    return true;
}

orr_rows orr_get_rows(const orr_world *world, uint32_t index)
{
    return index < TABLE_COUNT ? (orr_rows){world->tables[index].rows, row_count(world, index)}
                               : (orr_rows){0};
}

void *row_at(const orr_world *world, table_id id, uint32_t row)
{
    return (unsigned char *)world->tables[id].rows + (size_t)row * table_list[id].record->size;
}

uint32_t first_row_from(const orr_world *world, table_id id, orr_id key)
{
    uint32_t low = 0;
    uint32_t count = row_count(world, id);
    // A select and not a branch, which would be mispredicted half the time.
    for (; count > 1; count -= count / 2)
        low += *(const orr_id *)row_at(world, id, low + count / 2 - 1) < key ? count / 2 : 0;
    return low + (count && *(const orr_id *)row_at(world, id, low) < key);
}

void *find_row(const orr_world *world, table_id id, orr_id key)
{
    uint32_t row = first_row_from(world, id, key);
    orr_id *found = row_at(world, id, row);
    return row < row_count(world, id) && *found == key ? found : NULL;
}

static void move_rows(orr_world *world, table_id id, uint32_t from, uint32_t to)
{
    uint32_t moved = row_count(world, id) - from;
    memmove(row_at(world, id, to), row_at(world, id, from), (size_t)moved * table_list[id].record->size);
    world->tables[id].count = to + moved;
}

void *insert_row(orr_world *world, table_id id, orr_id key, uint32_t def)
{
    uint32_t row = first_row_from(world, id, key);
    move_rows(world, id, row, row + 1);
    note_row_changed(world, id, key);
    void *inserted = row_at(world, id, row);
    set_defaults(table_list[id].record, inserted, 1);
    memcpy(inserted, &(row_head){key, def}, sizeof(row_head));
    return inserted;
}

void remove_rows(orr_world *world, table_id id, orr_id first, orr_id last)
{
    uint32_t begin = first_row_from(world, id, first);
    uint32_t end = first_row_from(world, id, last + 1);
    if (end == begin)
        return;
    move_rows(world, id, end, begin);
    note_row_changed(world, id, first == last ? first : 0);
}

uint32_t free_rows(const orr_world *world, table_id id)
{
    return world->tables[id].capacity - world->tables[id].count;
}

orr_status need_row(const orr_world *world, table_id id, orr_error *error)
{
    return free_rows(world, id) > 0
               ? ORR_OK
               : refuse(error, ORR_FULL, table_list[id].name, "are at the world's limit");
}

void note_row_changed(orr_world *world, table_id id, orr_id key)
{
    if (is_scenery(id)) {
        note_scenery_edit(world, id, key);
        return;
    }
    world->stamps.tables[id] = ++world->last_stamp;
    world->stamps.newest = world->last_stamp;
    note_state_changed(world);
}

void note_state_changed(orr_world *world)
{
    world->edits++;
}
