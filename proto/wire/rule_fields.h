// The fields that a game's rules declare, as typed JSON, and what describes them.
#pragma once

#include "proto/json/writer.h"

// The room is entity 0, and has this in place of a kind.
#define RULE_ROOM_KIND ORR_KIND_COUNT

static inline bool rule_field_is_shown(const orr_rule_field *field, int32_t kind, orr_audience audience)
{
    bool has = kind == RULE_ROOM_KIND ? field->kinds == 0 : field->kinds >> kind & 1;
    return has && field->audience <= (int32_t)audience;
}

// The welcome's `rules`, if the world has any.
void rules_describe(json_writer *out, const orr_world *world);

// `values` are the field's `count` of numbers.
void rule_value_write(json_writer *out, const orr_rule_field *field, const double *values);

bool rule_fields_are_initial(const orr_world *world, orr_id id, int32_t kind);

// The members of an entity's `fields` that this audience may see.
void rule_members_write(json_writer *out, const orr_world *world, orr_id id, int32_t kind,
                        orr_audience audience);
// `"fields":{…}`, unless that would be empty.
void rule_fields_write(json_writer *out, const orr_world *world, orr_id id, int32_t kind,
                       orr_audience audience);
