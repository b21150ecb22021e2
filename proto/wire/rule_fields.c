#include "proto/wire/rule_fields.h"

#include "proto/scenario/definition.h"
#include "proto/scenario/parts.h"

static const char *const audience_names[] = {"all", "owner", "referees", "nobody"};
static const char *const type_names[] = {"number", "int", "bool", "entity", "vector", "choice"};

static void write_number(json_writer *out, const orr_rule_field *field, double value)
{
    if (field->type == ORR_VALUE_BOOL)
        json_bool(out, NULL, value != 0);
    else if (field->type == ORR_VALUE_ENTITY)
        ref_write(out, NULL, (entity_ref){.id = (orr_id)value});
    else if (field->type == ORR_VALUE_CHOICE)
        json_string(out, NULL, field->choices[(uint32_t)value]);
    else
        json_double(out, NULL, value);
}

// A `stride` of 0 repeats one number.
static void write_numbers(json_writer *out, const orr_rule_field *field, const double *values, size_t stride)
{
    if (field->count > 1)
        json_begin_array(out, NULL);
    for (uint32_t i = 0; i < field->count; i++)
        write_number(out, field, values[i * stride]);
    if (field->count > 1)
        json_end_array(out);
}

void rule_value_write(json_writer *out, const orr_rule_field *field, const double *values)
{
    json_key(out, field->name);
    write_numbers(out, field, values, 1);
}

static void describe_field(json_writer *out, const orr_rule_field *field)
{
    json_begin_object(out, NULL);
    json_string(out, "name", field->name);
    json_string(out, "type", type_names[field->type]);
    json_begin_array(out, "kinds");
    for (int32_t kind = 0; kind <= RULE_ROOM_KIND; kind++)
        if (rule_field_is_shown(field, kind, ORR_TO_NOBODY))
            json_string(out, NULL, kind == RULE_ROOM_KIND ? "room" : kind_names[kind]);
    json_end_array(out);
    json_string(out, "audience", audience_names[field->audience]);
    if (field->is_named)
        json_bool(out, "named", true);
    if (field->count > 1)
        json_uint(out, "count", field->count);
    if (field->type == ORR_VALUE_CHOICE) {
        json_begin_array(out, "choices");
        for (uint32_t i = 0; i < field->choice_count; i++)
            json_string(out, NULL, field->choices[i]);
        json_end_array(out);
    }
    json_key(out, "initial");
    write_numbers(out, field, &field->initial, 0);
    json_end_object(out);
}

void rules_describe(json_writer *out, const orr_world *world)
{
    const orr_rules *rules = orr_get_rules(world);
    const orr_rule_field *field;
    const orr_rule_event *event;
    if (!rules)
        return;
    json_begin_object(out, "rules");
    json_hash(out, "hash", rules->hash);
    json_uint(out, "history_ticks", rules->history_ticks);
    json_begin_array(out, "fields");
    for (uint32_t i = 0; (field = orr_get_rule_field(world, i)); i++)
        describe_field(out, field);
    json_end_array(out);
    json_begin_array(out, "events");
    for (uint32_t i = 0; (event = orr_get_rule_event(world, i)); i++) {
        json_begin_object(out, NULL);
        json_string(out, "name", event->name);
        json_string(out, "audience", audience_names[event->audience]);
        json_end_object(out);
    }
    json_end_array(out);
    json_end_object(out);
}

bool rule_fields_are_initial(const orr_world *world, orr_id id, int32_t kind)
{
    double values[ORR_MAX_FIELD_NUMBERS];
    const orr_rule_field *field;
    for (uint32_t f = 0; (field = orr_get_rule_field(world, f)); f++) {
        if (!rule_field_is_shown(field, kind, ORR_TO_NOBODY))
            continue;
        orr_get_values(world, id, f, values);
        for (uint32_t i = 0; i < field->count; i++)
            if (values[i] != field->initial)
                return false;
    }
    return true;
}

void rule_members_write(json_writer *out, const orr_world *world, orr_id id, int32_t kind,
                        orr_audience audience)
{
    double values[ORR_MAX_FIELD_NUMBERS];
    const orr_rule_field *field;
    for (uint32_t i = 0; (field = orr_get_rule_field(world, i)); i++) {
        if (!rule_field_is_shown(field, kind, audience))
            continue;
        orr_get_values(world, id, i, values);
        rule_value_write(out, field, values);
    }
}

void rule_fields_write(json_writer *out, const orr_world *world, orr_id id, int32_t kind,
                       orr_audience audience)
{
    if (!orr_get_rules(world))
        return;
    size_t before = out->size;
    json_begin_object(out, "fields");
    size_t empty = out->size;
    rule_members_write(out, world, id, kind, audience);
    if (out->size == empty)
        out->size = before;
    else
        json_end_object(out);
}
