// The values of the fields that rules declare.
#pragma once

#include "sim/rules/rules.h"

bool fits_field(const orr_rule_field *field, double value);

// Empties the cache of where entities' rows are, after they may have moved.
void forget_blocks(rules *r);

// The room has an entry of its own, as hooks go back and forth between it and an entity.
static inline value_block *block_entry(rules *r, orr_id entity)
{
    return &r->blocks[entity ? 1 + entity % (CACHED_BLOCKS - 1) : 0];
}

// The quick way to a number that is stored, if its entity was used lately. Otherwise NULL.
static inline double *cached_value(rules *r, orr_id entity, const declared_field *field, uint32_t index)
{
    const value_block *block = block_entry(r, entity);
    uint32_t slot = field->slots[block->scope];
    return block->entity == entity && block->rows && slot != NO_SLOT ? &block->rows[slot + index].value
                                                                     : NULL;
}

// The initial value, for an entity that lacks the field or does not exist.
double get_value(rules *r, orr_id entity, const declared_field *field, uint32_t index);
// The value must fit.
orr_status set_value(rules *r, orr_id entity, const declared_field *field, uint32_t index, double value,
                     orr_error *error);

// Writes the rows that an entity starts with.
void fill_block(const rules *r, orr_id entity, uint32_t scope, field_value *rows);
