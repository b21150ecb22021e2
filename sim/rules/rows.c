// What the rules' tables have in common: room for rows, checks of stored ones, and who may see them.
#include "sim/rules/rows.h"

#include <stdlib.h>
#include <string.h>

#include "sim/math/error.h"
#include "sim/rules/fields.h"

static void shift_rows(orr_world *world, table_id id, uint32_t from, uint32_t to)
{
    uint32_t moved = row_count(world, id) - from;
    memmove(row_at(world, id, to), row_at(world, id, from), (size_t)moved * table_list[id].record->size);
    world->tables[id].count = to + moved;
}

void *open_rows(orr_world *world, table_id id, uint32_t at, uint32_t count)
{
    assert(count <= free_rows(world, id));
    shift_rows(world, id, at, at + count);
    return row_at(world, id, at);
}

void close_rows(orr_world *world, table_id id, uint32_t begin, uint32_t end)
{
    assert(begin <= end && end <= row_count(world, id));
    if (end > begin)
        shift_rows(world, id, end, begin);
}

void forget_entity(rules *r, orr_id id)
{
    for (table_id t = TABLE_FIELDS; t <= TABLE_TIMERS; t++)
        close_rows(r->world, t, first_row_from(r->world, t, id), first_row_from(r->world, t, id + 1));
    forget_blocks(r);
}

bool scope_of_entity(const orr_world *world, orr_id id, uint32_t *scope)
{
    orr_entity entity;
    if (id != 0 && !orr_get_entity(world, id, &entity))
        return false;
    *scope = id ? scope_of_kind(entity.kind) : ROOM_SCOPE;
    return true;
}

static orr_status check_block(const rules *r, const field_value *rows, uint32_t left, uint32_t *size,
                              orr_error *error)
{
    uint32_t scope;
    if (!scope_of_entity(r->world, rows->entity, &scope))
        return refuse(error, ORR_INVALID, "entity", "does not exist");
    *size = r->scope_sizes[scope];
    bool whole = *size > 0 && *size <= left;
    for (uint32_t i = 0; whole && i < *size; i++)
        whole = rows[i].entity == rows->entity && rows[i].slot == (scope << SCOPE_SHIFT | i);
    if (!whole)
        return refuse(error, ORR_INVALID, "slot", "disagrees with the fields that the rules declare");
    for (const declared_field *f = r->fields; f < r->fields + r->field_count; f++)
        for (uint32_t i = 0; f->slots[scope] != NO_SLOT && i < f->about.count; i++)
            if (!fits_field(&f->about, rows[f->slots[scope] + i].value))
                return refuse(error, ORR_INVALID, f->about.name, "is out of range");
    return ORR_OK;
}

orr_status check_rules_rows(const orr_world *world, orr_error *error)
{
    const rules *r = world->rules;
    const field_value *values = world->tables[TABLE_FIELDS].rows;
    for (uint32_t at = 0, size = 0, count = row_count(world, TABLE_FIELDS); at < count; at += size)
        if (check_block(r, &values[at], count - at, &size, error) != ORR_OK)
            return blame(error, "fields", at);
    const timer *timers = world->tables[TABLE_TIMERS].rows;
    for (uint32_t at = 0, scope; at < row_count(world, TABLE_TIMERS); at++) {
        if (timers[at].event < r->event_count && scope_of_entity(world, timers[at].entity, &scope))
            continue;
        refuse(error, ORR_INVALID, NULL, "names an entity or an event that does not exist");
        return blame(error, "timers", at);
    }
    return ORR_OK;
}

static void visit_known_values(const rules *r, const field_value *rows, orr_audience known,
                               row_visitor *visit, void *context)
{
    uint32_t scope = rows->slot >> SCOPE_SHIFT;
    for (const declared_field *f = r->fields; f < r->fields + r->field_count; f++) {
        for (uint32_t i = 0; f->slots[scope] != NO_SLOT && i < f->about.count; i++) {
            field_value row = rows[f->slots[scope] + i];
            row.value =
                f->about.is_named || f->about.audience <= (int32_t)known ? row.value : f->about.initial;
            visit(context, TABLE_FIELDS, &row);
        }
    }
}

void visit_known_rows(const orr_world *world, table_id id, orr_id entity, bool is_own, row_visitor *visit,
                      void *context)
{
    if (!world->rules || id == TABLE_HISTORY || (id == TABLE_TIMERS && entity != 0 && !is_own))
        return;
    uint32_t begin = first_row_from(world, id, entity), end = first_row_from(world, id, entity + 1);
    if (id == TABLE_FIELDS && end > begin)
        visit_known_values(world->rules, row_at(world, id, begin), is_own ? ORR_TO_OWNER : ORR_TO_ALL, visit,
                           context);
    for (uint32_t row = begin; id == TABLE_TIMERS && row < end; row++)
        visit(context, id, row_at(world, id, row));
}

static void append_value(void *context, table_id id, const void *row)
{
    (void)id;
    table *copy = context;
    ((field_value *)copy->rows)[copy->count++] = *(const field_value *)row;
}

size_t orr_save_public_image(orr_world *world, void *bytes, size_t capacity)
{
    if (!world->rules)
        return orr_save_image(world, bytes, capacity);
    table *tables = world->tables, whole[TABLE_COUNT];
    table known = {malloc((tables[TABLE_FIELDS].count + 1) * sizeof(field_value))};
    if (!known.rows)
        return 0;
    while (known.count < tables[TABLE_FIELDS].count)
        visit_known_values(world->rules, row_at(world, TABLE_FIELDS, known.count), ORR_TO_ALL, append_value,
                           &known);
    memcpy(whole, tables, sizeof whole);
    tables[TABLE_FIELDS] = known;
    tables[TABLE_TIMERS].count = first_row_from(world, TABLE_TIMERS, 1);
    tables[TABLE_HISTORY].count = 0;
    size_t size = orr_save_image(world, bytes, capacity);
    memcpy(tables, whole, sizeof whole);
    free(known.rows);
    return size;
}
