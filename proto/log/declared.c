#include "proto/log/declared.h"

#include "proto/base/memory.h"

#include <string.h>

static uint32_t key_of(const orr_table *table, orr_rows rows, size_t row, uint32_t key)
{
    uint32_t value;
    memcpy(&value, (const char *)rows.rows + row * table->record->size + table->record->fields[key].offset,
           sizeof value);
    return value;
}

static void write_field(json_writer *out, const orr_rule_field *field, uint32_t slot)
{
    json_begin_object(out, NULL);
    json_uint(out, "slot", slot);
    json_string(out, "name", field->name);
    json_uint(out, "count", field->count);
    json_double(out, "initial", field->initial);
    if (field->choices) {
        json_begin_array(out, "choices");
        for (uint32_t i = 0; i < field->choice_count; i++)
            json_string(out, NULL, field->choices[i]);
        json_end_array(out);
    }
    json_end_object(out);
}

// Entities of one kind have the same slots, so only the first of each is described.
static void write_fields(json_writer *out, const orr_world *world, uint32_t index)
{
    const orr_table *table = orr_get_table(index);
    orr_rows rows = orr_get_rows(world, index);
    uint32_t first_slots[ORR_KIND_COUNT + 1], kinds = 0, place;
    bool is_new = false;
    for (size_t row = 0; row < rows.count; row++) {
        uint32_t slot = key_of(table, rows, row, 1);
        if (row == 0 || key_of(table, rows, row, 0) != key_of(table, rows, row - 1, 0)) {
            is_new = kinds < COUNT_OF(first_slots);
            for (uint32_t i = 0; i < kinds; i++)
                is_new &= first_slots[i] != slot;
            if (is_new)
                first_slots[kinds++] = slot;
        }
        const orr_rule_field *field = is_new ? orr_field_of_slot(world, slot, &place) : NULL;
        if (field && place == 0)
            write_field(out, field, slot);
    }
}

void declared_write(json_writer *out, const orr_world *world)
{
    if (!orr_get_rules(world))
        return;
    json_begin_object(out, "declared");
    json_begin_array(out, "fields");
    for (uint32_t table = 0; table < orr_table_count(); table++)
        if (strcmp(orr_get_table(table)->name, "fields") == 0)
            write_fields(out, world, table);
    json_end_array(out);
    json_begin_array(out, "events");
    for (uint32_t i = 0; orr_get_rule_event(world, i); i++)
        json_string(out, NULL, orr_get_rule_event(world, i)->name);
    json_end_array(out);
    json_end_object(out);
}
