#include "sim/state/tables.h"

#include <string.h>

#include "sim/state/body.h"
#include "sim/state/car.h"
#include "sim/state/constraints.h"
#include "sim/state/definitions.h"
#include "sim/state/player.h"
#include "sim/state/record.h"
#include "sim/state/rules.h"
#include "sim/state/scenery.h"

static const orr_field clock_fields[] = {
    {FIELD(world_clock, tick, 0, 1e15)},
    {FIELD(world_clock, next_id, 1, MAX_ID + 1.0)},
    {WHOLE(world_clock, placed)},
    {FIELD(world_clock, rules_began, 0, 2e15)},
};
static const orr_record clock_record = RECORD("clock", world_clock, clock_fields);
const world_clock default_clock = {.next_id = 1};

static const orr_field resize_fields[] = {
    {WHOLE(row_head, id)},
    {DEFINITION(row_head, def)},
};
static const orr_record resize_record = RECORD("resize", row_head, resize_fields);

const orr_table table_list[TABLE_COUNT] = {
    [TABLE_CLOCK] = {"clock", &clock_record, 0, false},
    [TABLE_STATICS] = {"statics", &fixture_record, 1, false},
    [TABLE_ZONES] = {"zones", &fixture_record, 1, false},
    [TABLE_PLATFORMS] = {"platforms", &platform_record, 1, false},
    [TABLE_PLAYERS] = {"players", &player_record, 1, false},
    [TABLE_BODIES] = {"bodies", &body_record, 1, false},
    [TABLE_CARS] = {"cars", &car_record, 1, false},
    [TABLE_JOINTS] = {"joints", &joint_record, 1, false},
    [TABLE_CONTACTS] = {"contacts", &contact_record, 3, true},
    [TABLE_OCCUPANTS] = {"occupants", &occupant_record, 2, false},
    [TABLE_RESIZES] = {"resizes", &resize_record, 1, false},
    [TABLE_FIELDS] = {"fields", &field_value_record, 2, false},
    [TABLE_TIMERS] = {"timers", &timer_record, 2, false},
    [TABLE_HISTORY] = {"history", &past_pose_record, 2, false},
    [TABLE_HELD_INPUTS] = {"held_inputs", &held_input_record, 1, false},
    [TABLE_PASSENGERS] = {"passengers", &passengers_record, 1, false},
    [TABLE_ATTACHMENTS] = {"attachments", &attachment_record, 1, false},
};

uint32_t orr_table_count(void)
{
    return TABLE_COUNT;
}

const orr_table *orr_get_table(uint32_t index)
{
    return index < TABLE_COUNT ? &table_list[index] : NULL;
}

bool has_definitions(table_id id)
{
    const orr_record *record = table_list[id].record;
    return record->field_count > 1 && (record->fields[1].flags & ORR_FIELD_DEFINITION);
}

// By name, which a record keeps when it is cut down to the fields of an older release.
const void *orr_get_defaults(const orr_record *record)
{
#define DEFAULTS(name)                                                                                       \
    {                                                                                                        \
#name, &default_##name, sizeof default_##name                                                        \
    }
    static const struct {
        const char *name;
        const void *value;
        size_t size;
    } known[] = {DEFAULTS(body),     DEFAULTS(player),
                 DEFAULTS(joint),    DEFAULTS(car),
                 DEFAULTS(fixture),  DEFAULTS(platform),
                 DEFAULTS(contact),  DEFAULTS(clock),
                 DEFAULTS(planet),   DEFAULTS(place),
                 DEFAULTS(waypoint), DEFAULTS(attachment),
                 DEFAULTS(part),     {"past pose", &default_past_pose, sizeof default_past_pose}};
    for (uint32_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].size == record->size && strcmp(known[i].name, record->name) == 0)
            return known[i].value;
    return NULL;
}
