// Takes a state from outside, if a step could not trip over it.
#include <string.h>

#include "sim/carrying.h"
#include "sim/controllers/car/occupancy.h"
#include "sim/kinds.h"
#include "sim/rules/rows.h"
#include "sim/state/record.h"
#include "sim/world/checkpoint.h"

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
    if (has_definitions(id) && !orr_get_definition(world, ((const row_head *)row)->def))
        return refuse(error, ORR_INVALID, "def", "is not defined");
    return ORR_OK;
}

static orr_status check_table(const orr_world *world, table_id id, orr_rows rows, orr_error *error)
{
    const orr_table *about = orr_get_table(id);
    if (rows.count > (is_for_rules(id) && !world->rules ? 0 : world->tables[id].capacity))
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

// NULL for a table whose rows are not entities.
static const entity_kind *first_kind_in(table_id id)
{
    for (const entity_kind *kind = entity_kinds; kind < entity_kinds + ORR_KIND_COUNT; kind++)
        if (kind->table == id)
            return kind;
    return NULL;
}

static orr_status check_head(const orr_world *world, table_id id, const row_head *head, orr_error *error)
{
    if (head->id == 0 || head->id >= world->clock->next_id)
        return refuse(error, ORR_INVALID, "id", "has not been given out");
    for (table_id earlier = 0; earlier < id; earlier++)
        if (first_kind_in(earlier) && find_row(world, earlier, head->id))
            return refuse(error, ORR_INVALID, "id", "is that of another entity");
    int32_t kind = definition_at(world, head->def)->def.kind;
    bool is_bone = kind == ORR_PLAYER && id == TABLE_BODIES;
    if (entity_kinds[kind].table != id && !is_bone)
        return refuse(error, ORR_INVALID, "def", "is of another kind");
    return ORR_OK;
}

static orr_status check_entity(const orr_world *world, table_id id, const void *row, orr_error *error)
{
    // A bone's joint goes by the bone's id.
    bool borrows_id = id == TABLE_JOINTS && !((const joint *)row)->is_entity;
    if (!borrows_id && check_head(world, id, row, error) != ORR_OK)
        return error->status;
    const entity_kind *kind = first_kind_in(id);
    return kind->check_row ? kind->check_row(world, row, error) : ORR_OK;
}

static bool is_chassis(const orr_world *world, const body *b)
{
    return b && definition_at(world, b->def)->def.kind == ORR_CAR;
}

static orr_status check_car(const orr_world *world, const car *c, orr_error *error)
{
    if (!is_chassis(world, find_row(world, TABLE_BODIES, c->id)))
        return refuse(error, ORR_INVALID, "id", "is not that of a chassis");
    const player *driver = find_row(world, TABLE_PLAYERS, c->driver);
    if (c->driver && (!driver || driver->car != c->id))
        return refuse(error, ORR_INVALID, "driver", "is not in that car");
    const body *chassis = find_row(world, TABLE_BODIES, c->id);
    if ((definition_at(world, chassis->def)->def.car.seat_count > 1) !=
        (find_row(world, TABLE_PASSENGERS, c->id) != NULL))
        return refuse(error, ORR_INVALID, "id", "has seats that disagree with the passengers");
    return ORR_OK;
}

static orr_status check_passengers(const orr_world *world, const passengers *aboard, orr_error *error)
{
    if (!find_row(world, TABLE_CARS, aboard->id))
        return refuse(error, ORR_INVALID, "id", "is not that of a car");
    const body *chassis = find_row(world, TABLE_BODIES, aboard->id);
    for (uint32_t seat = 1; seat < ORR_MAX_SEATS; seat++) {
        orr_id id = aboard->players[seat - 1];
        const player *p = find_row(world, TABLE_PLAYERS, id);
        if (id && (!p || p->car != aboard->id || find_seat(world, aboard->id, id) != seat ||
                   seat >= definition_at(world, chassis->def)->def.car.seat_count))
            return refuse(error, ORR_INVALID, "players", "has one who is not in that seat");
    }
    return ORR_OK;
}

static bool has_whole_skeleton(const orr_world *world, const player *p)
{
    const body *bones = find_row(world, TABLE_BODIES, p->pelvis);
    if (!bones || (uint32_t)(bones - world->bodies) + ORR_BONE_COUNT > row_count(world, TABLE_BODIES))
        return false;
    for (uint32_t i = 0; i < ORR_BONE_COUNT; i++)
        if (bones[i].id != p->pelvis + i || bones[i].owner != p->id || bones[i].part != 1 + i ||
            bones[i].def != bones->def)
            return false;
    return definition_at(world, bones->def)->def.kind == ORR_PLAYER;
}

static orr_status check_mode(const orr_world *world, const player *p, orr_error *error)
{
    const car *c = find_row(world, TABLE_CARS, p->car);
    if (p->mode == ORR_DRIVING ? !c || find_seat(world, c->id, p->id) == NO_SEAT : p->car != 0)
        return refuse(error, ORR_INVALID, "car", "disagrees with the mode");
    if (p->pelvis && (p->mode != ORR_RAGDOLL || !has_whole_skeleton(world, p)))
        return refuse(error, ORR_INVALID, "pelvis", "disagrees with the mode or the bones");
    return ORR_OK;
}

static orr_status check_part(const orr_world *world, const body *b, orr_error *error)
{
    if (is_chassis(world, b) && !find_row(world, TABLE_CARS, b->id))
        return refuse(error, ORR_INVALID, "id", "is that of a chassis with no car");
    const player *owner = b->part ? find_row(world, TABLE_PLAYERS, b->owner) : NULL;
    if (b->part && (!owner || !owner->pelvis || b->id != owner->pelvis + b->part - 1))
        return refuse(error, ORR_INVALID, "owner", "has no such bone");
    return ORR_OK;
}

static orr_status check_cars_and_ragdolls(const orr_world *world, orr_error *error)
{
    for (uint32_t row = 0; row < row_count(world, TABLE_CARS); row++)
        if (check_car(world, &world->cars[row], error) != ORR_OK)
            return blame(error, "cars", row);
    for (uint32_t row = 0; row < row_count(world, TABLE_PASSENGERS); row++)
        if (check_passengers(world, row_at(world, TABLE_PASSENGERS, row), error) != ORR_OK)
            return blame(error, "passengers", row);
    for (uint32_t row = 0; row < row_count(world, TABLE_PLAYERS); row++)
        if (check_mode(world, &world->players[row], error) != ORR_OK)
            return blame(error, "players", row);
    for (uint32_t row = 0; row < row_count(world, TABLE_BODIES); row++)
        if (check_part(world, &world->bodies[row], error) != ORR_OK)
            return blame(error, "bodies", row);
    return ORR_OK;
}

static orr_status check_resize(const orr_world *world, const row_head *waiting, orr_error *error)
{
    const player *p = find_row(world, TABLE_PLAYERS, waiting->id);
    if (!p)
        return refuse(error, ORR_INVALID, "id", "is not that of a player");
    if (definition_at(world, waiting->def)->def.kind != ORR_PLAYER)
        return refuse(error, ORR_INVALID, "def", "is of another kind");
    return ORR_OK;
}

static orr_status check_held_and_carried(const orr_world *world, orr_error *error)
{
    for (uint32_t i = 0; i < row_count(world, TABLE_HELD_INPUTS); i++) {
        if (!find_row(world, TABLE_PLAYERS, ((const held_input *)row_at(world, TABLE_HELD_INPUTS, i))->id)) {
            refuse(error, ORR_INVALID, "id", "is not that of a player");
            return blame(error, "held_inputs", i);
        }
    }
    for (uint32_t i = 0; i < row_count(world, TABLE_ATTACHMENTS); i++)
        if (check_attachment(world, row_at(world, TABLE_ATTACHMENTS, i), error) != ORR_OK)
            return blame(error, "attachments", i);
    return ORR_OK;
}

// What rows say of each other.
static orr_status check_references(const orr_world *world, orr_error *error)
{
    for (table_id id = 0; id < TABLE_COUNT; id++)
        for (uint32_t i = 0; first_kind_in(id) && i < row_count(world, id); i++)
            if (check_entity(world, id, row_at(world, id, i), error) != ORR_OK)
                return blame(error, orr_get_table(id)->name, i);
    for (uint32_t i = 0; i < row_count(world, TABLE_RESIZES); i++)
        if (check_resize(world, row_at(world, TABLE_RESIZES, i), error) != ORR_OK)
            return blame(error, orr_get_table(TABLE_RESIZES)->name, i);
    if (world->rules && check_rules_rows(world, error) != ORR_OK)
        return error->status;
    if (check_held_and_carried(world, error) != ORR_OK)
        return error->status;
    return check_cars_and_ragdolls(world, error);
}

// A table that is handed its own rows keeps them, and what was derived from them.
static void take_rows(orr_world *world, table_id id, orr_rows rows)
{
    table *t = &world->tables[id];
    if (rows.rows == t->rows && rows.count == t->count)
        return;
    if (is_scenery(id))
        note_scenery_rows(world, id, rows);
    else
        note_row_changed(world, id, 0);
    if (rows.count > 0)
        memmove(t->rows, rows.rows, (size_t)rows.count * orr_get_table(id)->record->size);
    t->count = rows.count;
}

orr_status orr_set_rows(orr_world *world, const orr_rows *tables, orr_error *error)
{
    orr_error unread;
    error = error ? error : &unread;
    for (table_id id = 0; id < TABLE_COUNT; id++)
        if (check_table(world, id, tables[id], error) != ORR_OK)
            return error->status;

    uint32_t first_collected = world->definitions.first_collected;
    orr_checkpoint *before = orr_create_checkpoint();
    if (!before || orr_save_checkpoint(world, before) != ORR_OK) {
        orr_destroy_checkpoint(before);
        return out_of_memory(error);
    }
    world->definitions.first_collected = first_collected; // since `before` outlives no collection
    for (table_id id = 0; id < TABLE_COUNT; id++)
        take_rows(world, id, tables[id]);
    orr_clear_events(world);
    orr_status status = check_references(world, error);
    if (status != ORR_OK)
        orr_restore_checkpoint(world, before);
    orr_destroy_checkpoint(before);
    return status;
}
