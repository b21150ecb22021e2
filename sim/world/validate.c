// Takes a state from outside, if a step could not trip over it.
#include <string.h>

#include "sim/dynamics/joint_entities.h"
#include "sim/state/record.h"
#include "sim/world/checkpoint.h"

// The tables whose rows each have an id of their own, and the kinds that may define them.
static const struct {
    table_id table;
    uint32_t kinds;
} entity_tables[] = {
    {TABLE_STATICS, 1 << ORR_STATIC},
    {TABLE_ZONES, 1 << ORR_ZONE},
    {TABLE_PLATFORMS, 1 << ORR_PLATFORM},
    {TABLE_PLAYERS, 1 << ORR_PLAYER},
    {TABLE_BODIES, 1 << ORR_BODY | 1 << ORR_CAR | 1 << ORR_PLAYER},
    {TABLE_JOINTS, 1 << ORR_JOINT | 1 << ORR_PLAYER},
};

static bool keys_rise(const unsigned char *before, const unsigned char *row, uint32_t keys)
{
    for (size_t i = 0; i < keys; i++) {
        uint32_t earlier, later;
        memcpy(&earlier, before + i * sizeof earlier, sizeof earlier);
        memcpy(&later, row + i * sizeof later, sizeof later);
        if (earlier != later)
            return earlier < later;
    }
    return false;
}

static orr_status check_row(const orr_world *world, table_id id, const unsigned char *row, bool first,
                            orr_error *error)
{
    const orr_table *about = orr_get_table(id);
    if (check_record(about->record, row, error) != ORR_OK)
        return error->status;
    if (!first && !keys_rise(row - about->record->size, row, about->key_fields))
        return refuse(error, ORR_INVALID, NULL, "is out of order or repeated");
    if (has_definitions(id) && ((const row_head *)row)->def >= world->definitions.count)
        return refuse(error, ORR_INVALID, "def", "is not defined");
    return ORR_OK;
}

static orr_status check_table(const orr_world *world, table_id id, orr_rows rows, orr_error *error)
{
    const orr_table *about = orr_get_table(id);
    if (rows.count > world->tables[id].capacity)
        return refuse(error, ORR_FULL, about->name, "has more rows than the world's limit");
    if ((id == TABLE_CLOCK && rows.count == 0) || (rows.count > 0 && !rows.rows))
        return refuse(error, ORR_INVALID, about->name, "is missing");
    // A predictor hands a world its own scenery with every snapshot, and that changes only by command.
    if (is_scenery(id) && rows.rows == world->tables[id].rows && rows.count == row_count(world, id))
        return ORR_OK;
    const unsigned char *row = rows.rows;
    for (uint32_t i = 0; i < rows.count; i++, row += about->record->size)
        if (check_row(world, id, row, i == 0, error) != ORR_OK)
            return blame(error, about->name, i);
    return ORR_OK;
}

static orr_status check_head(const orr_world *world, uint32_t listed, const row_head *head, orr_error *error)
{
    if (head->id == 0 || head->id >= world->clock->next_id)
        return refuse(error, ORR_INVALID, "id", "has not been given out");
    for (uint32_t earlier = 0; earlier < listed; earlier++)
        if (find_row(world, entity_tables[earlier].table, head->id))
            return refuse(error, ORR_INVALID, "id", "is that of another entity");
    if (!(entity_tables[listed].kinds >> definition_at(world, head->def)->def.kind & 1))
        return refuse(error, ORR_INVALID, "def", "is of another kind");
    return ORR_OK;
}

static orr_status check_player(const orr_world *world, const player *p, orr_error *error)
{
    if (p->planet >= world->def.planet_count)
        return refuse(error, ORR_INVALID, "planet", "is not one of the world's");
    if (magnitude(dot(p->heading, p->up)) > 1e-3 || magnitude(dot(p->camera.heading, p->up)) > 1e-3)
        return refuse(error, ORR_INVALID, "heading", "is not at right angles to up");
    if (!(p->flags & PLAYER_ESCAPING) && length(p->shift) > 2 * MAX_SPEED * world->dt)
        return refuse(error, ORR_INVALID, "shift", "is too fast");
    return ORR_OK;
}

static orr_status check_body(const orr_world *world, const body *b, orr_error *error)
{
    bool is_bone = definition_at(world, b->def)->def.kind == ORR_PLAYER;
    if (b->planet >= world->def.planet_count)
        return refuse(error, ORR_INVALID, "planet", "is not one of the world's");
    if (is_bone != (b->part > 0))
        return refuse(error, ORR_INVALID, "part", "is not one of its definition's");
    if (is_bone ? !find_row(world, TABLE_PLAYERS, b->owner) : b->owner != b->id)
        return refuse(error, ORR_INVALID, "owner", "is neither the body nor a bone's player");
    if (b->asleep && (b->id < b->island[0] || b->id > b->island[1]))
        return refuse(error, ORR_INVALID, "island", "does not take in the body's own id");
    if (is_bone && b->ticks_left > 0)
        return refuse(error, ORR_INVALID, "ticks_left", "is not 0, as a bone's must be");
    return ORR_OK;
}

static orr_status check_entity(const orr_world *world, uint32_t listed, const void *row, orr_error *error)
{
    // A bone's joint goes by the bone's id.
    bool borrows_id = entity_tables[listed].table == TABLE_JOINTS && !((const joint *)row)->is_entity;
    if (!borrows_id && check_head(world, listed, row, error) != ORR_OK)
        return error->status;
    switch (entity_tables[listed].table) {
    case TABLE_PLAYERS:
        return check_player(world, row, error);
    case TABLE_BODIES:
        return check_body(world, row, error);
    case TABLE_JOINTS:
        return check_joint(world, row, error);
    default:
        return ORR_OK;
    }
}

// What rows say of each other.
static orr_status check_references(const orr_world *world, orr_error *error)
{
    for (uint32_t listed = 0; listed < COUNT_OF(entity_tables); listed++) {
        table_id id = entity_tables[listed].table;
        for (uint32_t i = 0; i < row_count(world, id); i++)
            if (check_entity(world, listed, row_at(world, id, i), error) != ORR_OK)
                return blame(error, orr_get_table(id)->name, i);
    }
    return check_cars_and_ragdolls(world, error);
}

// A table that is handed its own rows keeps them, and what was derived from them.
static void take_rows(orr_world *world, table_id id, orr_rows rows)
{
    table *t = &world->tables[id];
    if (rows.rows == t->rows && rows.count == t->count)
        return;
    if (rows.count > 0)
        memmove(t->rows, rows.rows, (size_t)rows.count * orr_get_table(id)->record->size);
    t->count = rows.count;
    note_rows_changed(world, id);
}

orr_status orr_set_rows(orr_world *world, const orr_rows *tables, orr_error *error)
{
    orr_error unread;
    error = error ? error : &unread;
    for (table_id id = 0; id < TABLE_COUNT; id++)
        if (check_table(world, id, tables[id], error) != ORR_OK)
            return error->status;

    orr_checkpoint *before = orr_create_checkpoint();
    if (!before || orr_save_checkpoint(world, before) != ORR_OK) {
        orr_destroy_checkpoint(before);
        return out_of_memory(error);
    }
    for (table_id id = 0; id < TABLE_COUNT; id++)
        take_rows(world, id, tables[id]);
    orr_clear_events(world);
    orr_status status = check_references(world, error);
    if (status != ORR_OK)
        orr_restore_checkpoint(world, before);
    orr_destroy_checkpoint(before);
    return status;
}
