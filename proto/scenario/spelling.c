#include "proto/scenario/parts.h"

#include <assert.h>
#include <string.h>

static const orr_record *begin_spelling(spelled_record *spelled, const orr_record *record)
{
    spelled->record = (orr_record){.name = record->name, .size = record->size, .fields = spelled->fields};
    return &spelled->record;
}

static orr_field *add_field(spelled_record *spelled, const orr_field *field, uint32_t offset)
{
    assert(spelled->record.field_count < MAX_SPELLED_FIELDS);
    orr_field *added = &spelled->fields[spelled->record.field_count++];
    *added = *field;
    added->offset += offset;
    added->count_offset += offset;
    if ((field->flags & ORR_FIELD_LIST) && strcmp(field->name, "waypoints") == 0)
        added->flags |= FIELD_BY_HAND;
    return added;
}

const orr_record *nested_record(const orr_record *record, const char *name)
{
    return record_find_field(record, name)->record;
}

static const orr_record *spell_without(spelled_record *spelled, const orr_record *record,
                                       const char *const *skipped)
{
    begin_spelling(spelled, record);
    for (uint32_t i = 0; i < record->field_count; i++)
        if (find_word(skipped, record->fields[i].name) < 0)
            add_field(spelled, &record->fields[i], 0);
    return &spelled->record;
}

static void add_own_fields(spelled_record *spelled, const orr_field *own, int32_t kind)
{
    if (!syntax_of(kind)->has_tuning) {
        for (uint32_t i = 0; i < own->record->field_count; i++)
            add_field(spelled, &own->record->fields[i], own->offset);
    } else {
        add_field(spelled, own, 0)->name = "tuning";
    }
}

const orr_record *spell_definition(spelled_record *spelled, int32_t kind)
{
    const orr_record *record = orr_describe(ORR_DESCRIBE_ENTITY_DEF);
    begin_spelling(spelled, record);
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++) {
        bool applies = !field->kinds || (field->kinds & 1u << kind);
        if (!applies || strcmp(field->name, "kind") == 0 || strcmp(field->name, "shape") == 0)
            continue;
        if (strcmp(field->name, kind_names[kind]) == 0)
            add_own_fields(spelled, field, kind);
        else
            add_field(spelled, field, 0);
    }
    return &spelled->record;
}

const orr_record *spell_defaults(spelled_record *spelled, int32_t kind)
{
    spelled_record whole;
    return spell_without(spelled, spell_definition(&whole, kind), WORDS("tuning", "camera"));
}

const orr_record *spell_world(spelled_record *spelled)
{
    return spell_without(spelled, orr_describe(ORR_DESCRIBE_WORLD_DEF), WORDS("planets", "spawns"));
}

const orr_record *spell_planet(spelled_record *spelled)
{
    return spell_without(spelled, nested_record(orr_describe(ORR_DESCRIBE_WORLD_DEF), "planets"),
                         WORDS("terrain"));
}

const orr_record *spell_terrain(spelled_record *spelled)
{
    const orr_record *planet = nested_record(orr_describe(ORR_DESCRIBE_WORLD_DEF), "planets");
    return spell_without(spelled, nested_record(planet, "terrain"), WORDS("samples", "columns"));
}

const orr_record *spell_ground_place(spelled_record *spelled)
{
    const orr_record *place = nested_record(orr_describe(ORR_DESCRIBE_WORLD_DEF), "spawns");
    return spell_without(spelled, place, WORDS("type", "position", "rotation", "planet"));
}

const orr_record *spell_waypoint(spelled_record *spelled)
{
    const orr_record *platform = nested_record(orr_describe(ORR_DESCRIBE_ENTITY_DEF), "platform");
    const orr_record *waypoint = nested_record(platform, "waypoints");
    begin_spelling(spelled, waypoint);
    add_field(spelled, record_find_field(waypoint, "position"), 0);
    add_field(spelled, record_find_field(waypoint, "wait"), 0);
    return &spelled->record;
}
