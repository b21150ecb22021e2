#include "proto/wire/row.h"

#include "proto/scenario/definition.h"
#include "proto/scenario/expectation.h"

static inline void add_steps(void *context, const wire_field *group, uint32_t index, const wire_field *field,
                             const char *items)
{
    (void)index;
    wire_row *row = context;
    int64_t *values = row->values + row->count;
    row->count += field->count;
    if (group && group->layouts == WIRE_CAMERA_LAYOUTS)
        row->camera_count += field->count;
    for (uint32_t i = 0, count = field->count; i < count; i++)
        values[i] = json_to_steps(wire_value(field, items, i), field->decimals);
}

void wire_read_row(const orr_world *world, orr_id id, wire_row *row)
{
    wire_entity shown;
    wire_read_entity(world, id, &shown);
    row->layout = shown.layout;
    row->count = row->camera_count = 0;
    wire_visit_row(&shown, add_steps, row);
}

static void describe(void *out, const wire_field *group, uint32_t index, const wire_field *field,
                     const char *items)
{
    static const char *const type_names[] = {"number", "bool", "id"};
    (void)items;
    json_begin_object(out, NULL);
    json_begin_array(out, "path");
    if (group)
        json_string(out, NULL, group->name);
    if (group && group->count > 1)
        json_uint(out, NULL, index);
    json_string(out, NULL, field->name);
    json_end_array(out);
    json_string(out, "type", type_names[field->type]);
    if (field->type == WIRE_AS_NUMBER)
        json_int(out, "scale", json_to_steps(1, field->decimals));
    if (field->count > 1)
        json_uint(out, "count", field->count);
    json_end_object(out);
}

static void write_base(json_writer *out, uint32_t layout)
{
    json_begin_object(out, "base");
    json_string(out, "kind", kind_names[wire_layout_kind(layout)]);
    for (const wire_field *field = wire_fields; field->name; field++) {
        if (field->type < WIRE_AS_MODE || !(field->layouts >> layout & 1))
            continue;
        if (field->type == WIRE_AS_MODE) {
            json_string(out, field->name, mode_names[layout / 2]);
        } else if (field->count == 1) {
            json_raw(out, field->name, "{}");
        } else {
            json_begin_array(out, field->name);
            for (uint32_t i = 0; i < field->count; i++)
                json_raw(out, NULL, "{}");
            json_end_array(out);
        }
    }
    json_end_object(out);
}

void wire_write_layouts(json_writer *out, const char *key)
{
    json_begin_array(out, key);
    for (uint32_t layout = 0; layout < WIRE_LAYOUT_COUNT; layout++) {
        json_begin_object(out, NULL);
        write_base(out, layout);
        json_begin_array(out, "fields");
        wire_visit_row(&(wire_entity){.layout = layout}, describe, out);
        json_end_array(out);
        json_end_object(out);
    }
    json_end_array(out);
}

uint32_t wire_write_values(json_writer *out, const int64_t *values, uint32_t count)
{
    while (count > 0 && values[count - 1] == 0)
        count--;
    for (uint32_t i = 0; i < count; i++)
        json_int(out, NULL, values[i]);
    return count;
}
