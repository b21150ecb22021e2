#include "sim/rules/fields.h"

#include <string.h>

#include "sim/math/error.h"
#include "sim/rules/rows.h"

static bool is_whole_within(double value, double low, double high)
{
    return value >= low && value <= high && (double)(int32_t)value == value;
}

bool fits_field(const orr_rule_field *field, double value)
{
    switch ((orr_value_type)field->type) {
    case ORR_VALUE_INT:
        return is_whole_within(value, INT32_MIN, INT32_MAX);
    case ORR_VALUE_BOOL:
        return value == 0 || value == 1;
    case ORR_VALUE_ENTITY:
        return is_whole_within(value, 0, MAX_ID);
    case ORR_VALUE_CHOICE:
        return is_whole_within(value, 0, field->choice_count - 1.0);
    case ORR_VALUE_NUMBER:
    case ORR_VALUE_VECTOR:
        break;
    }
    return value >= -MAX_FIELD_VALUE && value <= MAX_FIELD_VALUE;
}

void forget_blocks(rules *r)
{
    memset(r->blocks, 0, sizeof r->blocks);
}

// `rows` is NULL if it has none.
static value_block find_block(const orr_world *world, orr_id entity)
{
    field_value *rows = find_row(world, TABLE_FIELDS, entity);
    return (value_block){entity, rows ? rows->slot >> SCOPE_SHIFT : 0, rows};
}

// Hooks mostly come to entities in order, so the block after the last one is tried before any search.
static value_block find_next_block(rules *r, orr_id entity)
{
    field_value *rows = r->world->tables[TABLE_FIELDS].rows;
    uint32_t at = r->after_last_block;
    bool is_next = at > 0 && at < row_count(r->world, TABLE_FIELDS) && rows[at].entity == entity &&
                   rows[at - 1].entity != entity;
    value_block block = is_next ? (value_block){entity, rows[at].slot >> SCOPE_SHIFT, &rows[at]}
                                : find_block(r->world, entity);
    if (block.rows)
        r->after_last_block = (uint32_t)(block.rows - rows) + r->scope_sizes[block.scope];
    return block;
}

static const value_block *cached_block(rules *r, orr_id entity)
{
    value_block *block = block_entry(r, entity);
    if (block->entity != entity || !block->rows)
        *block = find_next_block(r, entity);
    return block;
}

static double value_in(const value_block *block, const declared_field *field, uint32_t index)
{
    assert(index < field->about.count);
    uint32_t slot = field->slots[block->scope];
    return block->rows && slot != NO_SLOT ? block->rows[slot + index].value : field->about.initial;
}

double get_value(rules *r, orr_id entity, const declared_field *field, uint32_t index)
{
    return value_in(cached_block(r, entity), field, index);
}

void fill_block(const rules *r, orr_id entity, uint32_t scope, field_value *rows)
{
    for (const declared_field *f = r->fields; f < r->fields + r->field_count; f++)
        for (uint32_t i = 0, slot = f->slots[scope]; f->slots[scope] != NO_SLOT && i < f->about.count;
             i++, slot++)
            rows[slot] = (field_value){entity, scope << SCOPE_SHIFT | slot, f->about.initial};
}

static orr_status refuse_scope(const declared_field *field, orr_error *error)
{
    return refuse(error, ORR_WRONG_KIND, field->about.name,
                  field->about.kinds ? "is not a field of that kind of entity" : "is a field of the room");
}

static orr_status add_block(rules *r, orr_id entity, const declared_field *field, orr_error *error)
{
    uint32_t scope;
    if (!scope_of_entity(r->world, entity, &scope))
        return refuse(error, ORR_NO_ENTITY, "entity", "does not exist");
    if (field->slots[scope] == NO_SLOT)
        return refuse_scope(field, error);
    if (free_rows(r->world, TABLE_FIELDS) < r->scope_sizes[scope])
        return refuse(error, ORR_FULL, field->about.name, "can't be set, as the fields are at their limit");
    uint32_t at = first_row_from(r->world, TABLE_FIELDS, entity);
    fill_block(r, entity, scope, open_rows(r->world, TABLE_FIELDS, at, r->scope_sizes[scope]));
    forget_blocks(r);
    return ORR_OK;
}

orr_status set_value(rules *r, orr_id entity, const declared_field *field, uint32_t index, double value,
                     orr_error *error)
{
    assert(index < field->about.count && fits_field(&field->about, value));
    const value_block *block = cached_block(r, entity);
    if (!block->rows) {
        if (add_block(r, entity, field, error) != ORR_OK)
            return error->status;
        block = cached_block(r, entity);
    }
    if (!block->rows || field->slots[block->scope] == NO_SLOT)
        return refuse_scope(field, error);
    // Adding zero clears the sign of a zero, which JSON would lose.
    block->rows[field->slots[block->scope] + index].value = value + 0.0;
    return ORR_OK;
}

static const declared_field *field_at(const orr_world *world, uint32_t field)
{
    return world->rules && field < world->rules->field_count ? &world->rules->fields[field] : NULL;
}

const orr_rule_field *orr_get_rule_field(const orr_world *world, uint32_t field)
{
    const declared_field *found = field_at(world, field);
    return found ? &found->about : NULL;
}

void orr_get_values(const orr_world *world, orr_id entity, uint32_t field, double *values)
{
    const declared_field *found = field_at(world, field);
    if (!found)
        return;
    value_block block = find_block(world, entity);
    for (uint32_t i = 0; i < found->about.count; i++)
        values[i] = value_in(&block, found, i);
}

orr_status orr_set_values(orr_world *world, orr_id entity, uint32_t field, const double *values,
                          orr_error *error)
{
    orr_error unread;
    error = error ? error : &unread;
    const declared_field *found = field_at(world, field);
    if (!found)
        return refuse(error, ORR_INVALID, "field", "is not one that the rules declare");
    for (uint32_t i = 0; i < found->about.count; i++)
        if (!fits_field(&found->about, values[i]))
            return refuse(error, ORR_INVALID, found->about.name, "is out of range");
    forget_blocks(world->rules);
    for (uint32_t i = 0; i < found->about.count; i++)
        if (set_value(world->rules, entity, found, i, values[i], error) != ORR_OK)
            return error->status;
    return ORR_OK;
}

const orr_rule_field *orr_field_of_slot(const orr_world *world, uint32_t slot, uint32_t *index)
{
    uint32_t scope = slot >> SCOPE_SHIFT, place = slot & NO_SLOT;
    const declared_field *f;
    for (uint32_t i = 0; scope < SCOPE_COUNT && (f = field_at(world, i)); i++) {
        *index = place - f->slots[scope];
        if (f->slots[scope] != NO_SLOT && *index < f->about.count)
            return &f->about;
    }
    return NULL;
}
