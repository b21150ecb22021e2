// Entities as snapshots and welcomes show them.
#include "proto/wire/encode.h"

#include "proto/scenario/expectation.h"
#include "proto/scenario/parts.h"
#include "proto/wire/rule_fields.h"

static void write_field(json_writer *out, const wire_field *field, const char *items, bool exact);

static void write_value(json_writer *out, const wire_field *field, const char *items, uint32_t i, bool exact)
{
    if (field->type == WIRE_AS_NUMBER) {
        json_fixed(out, NULL, wire_value(field, items, i), exact ? JSON_EXACT : field->decimals);
    } else if (field->type == WIRE_AS_BOOL) {
        json_bool(out, NULL, wire_value(field, items, i) != 0);
    } else if (field->type == WIRE_AS_ID) {
        ref_write(out, NULL, (entity_ref){.id = (orr_id)wire_value(field, items, i)});
    } else if (field->type == WIRE_AS_MODE) {
        json_string(out, NULL, mode_names[(int)wire_value(field, items, i)]);
    } else {
        json_begin_object(out, NULL);
        for (const wire_field *member = field->members; member->name; member++)
            write_field(out, member, items + (size_t)i * field->size + member->offset, exact);
        json_end_object(out);
    }
}

static void write_field(json_writer *out, const wire_field *field, const char *items, bool exact)
{
    bool first = out->text[out->size - 1] == '{', list = field->count > 1;
    json_append(out, field->key + first, field->key_size - first + list);
    for (uint32_t i = 0; i < field->count; i++)
        write_value(out, field, items, i, exact);
    if (list)
        json_end_array(out);
}

size_t encode_entity(json_writer *out, const match *game, orr_id id, encode_precision precision)
{
    const match_label *label = match_find_label(game, id);
    wire_entity shown;
    if (!label || !wire_read_entity(match_world(game), id, &shown))
        return 0;
    json_begin_object(out, NULL);
    json_uint(out, "id", id);
    json_string(out, "kind", kind_names[shown.entity.kind]);
    if (label->name)
        json_string(out, "name", label->name);
    size_t before_camera = 0;
    for (const wire_field *field = wire_fields; field->name; field++) {
        before_camera = out->size;
        if (field->layouts >> shown.layout & 1)
            write_field(out, field, wire_items(&shown, field), precision == ENCODE_EXACT);
    }
    json_end_object(out);
    return before_camera;
}

void encode_inputs(json_writer *out, const match *game)
{
    const match_record *record = match_last_record(game);
    json_begin_array(out, "inputs");
    for (uint32_t i = 0; i < record->input_count; i++) {
        size_t start = out->size;
        json_begin_object(out, NULL);
        json_uint(out, "entity", record->inputs[i].entity);
        size_t bare = out->size;
        input_write(out, &record->inputs[i], NULL, scenario_buttons(match_scenario(game)));
        if (out->size == bare)
            out->size = start;
        else
            json_end_object(out);
    }
    json_end_array(out);
}

void encode_with_fields(json_writer *out, const match *game, orr_id id, encode_precision precision)
{
    const orr_world *world = match_world(game);
    orr_entity entity;
    if (!encode_entity(out, game, id, precision) || !orr_get_rules(world) ||
        !orr_get_entity(world, id, &entity))
        return;
    out->size--; // its closing brace
    rule_fields_write(out, world, id, entity.kind, ORR_TO_NOBODY);
    json_end_object(out);
}

void encode_trace(json_writer *out, const match *game)
{
    const match_record *record = match_last_record(game);
    uint32_t count;
    const match_label *labels = match_labels(game, &count);
    json_begin_object(out, NULL);
    json_string(out, "type", "snapshot");
    json_uint(out, "tick", record->tick);
    json_hash(out, "hash", record->hash ? record->hash : orr_hash(match_world(game)));
    json_begin_array(out, "entities");
    for (uint32_t i = 0; i < count; i++)
        encode_with_fields(out, game, labels[i].id, ENCODE_EXACT);
    json_end_array(out);
    rule_fields_write(out, match_world(game), 0, RULE_ROOM_KIND, ORR_TO_NOBODY);
    json_begin_array(out, "events");
    for (uint32_t i = 0; i < record->event_count; i++)
        encode_event(out, game, &record->events[i], ENCODE_EXACT);
    json_end_array(out);
    json_end_object(out);
}
