// The field tables of what a caller passes to a running world.
#include "sim/state/definitions.h"
#include "sim/state/record.h"

#define MAX_IMPULSE 1e10
#define MAX_DISPLACE_TICKS 100000

static const char *const command_names[] = {
    "spawn",      "despawn", "teleport", "impulse", "set_velocity", "displace",
    "knock_down", "get_up",  "seat",     "retune",  NULL,
};

static const orr_field command_fields[] = {
    {CHOICE(orr_command, type, command_names)},
    {WHOLE(orr_command, entity)},
    {WHOLE(orr_command, other)},
    {NESTED(orr_command, place, orr_place, place_record)},
    {WITHIN(orr_command, velocity, MAX_SPEED)},
    {WITHIN(orr_command, angular_velocity, MAX_SPIN)},
    {WITHIN(orr_command, vector, MAX_IMPULSE)},
    {WITHIN(orr_command, point, MAX_COORDINATE)},
    {FIELD(orr_command, ticks, 0, MAX_DISPLACE_TICKS)},
    {FLAG(orr_command, has_point)},
    {FLAG(orr_command, hold)},
};
const orr_record command_record = RECORD("command", orr_command, command_fields);

static const orr_field input_fields[] = {
    {WHOLE(orr_input, entity)},
    {WITHIN(orr_input, move, ORR_MOVE_STEPS)},
    {WITHIN(orr_input, look, INT32_MAX)},
    {WITHIN(orr_input, aim, INT32_MAX)},
    {FIELD(orr_input, brake, 0, ORR_MOVE_STEPS)},
    {WHOLE(orr_input, buttons)},
};
const orr_record input_record = RECORD("input", orr_input, input_fields);

const orr_record *orr_describe(orr_described what)
{
    static const orr_record *const records[] = {&world_def_record, &entity_def_record, &command_record,
                                                &input_record};
    return (uint32_t)what < COUNT_OF(records) ? records[what] : NULL;
}
