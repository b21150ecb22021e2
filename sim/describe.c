// The field tables of what a caller passes to a running world.
#include "sim/commands.h"
#include "sim/state/definitions.h"
#include "sim/state/record.h"

static const orr_field input_fields[] = {
    {WHOLE(orr_input, entity)},
    {WITHIN(orr_input, move, ORR_MOVE_STEPS)},
    {WITHIN(orr_input, look, INT32_MAX)},
    {WITHIN(orr_input, aim, INT32_MAX)},
    {FIELD(orr_input, brake, 0, ORR_MOVE_STEPS)},
    {WHOLE(orr_input, buttons)},
};
static const orr_record input_record = RECORD("input", orr_input, input_fields);

const orr_record *orr_describe(orr_described what)
{
    static const orr_record *const records[] = {&world_def_record, &entity_def_record, &command_record,
                                                &input_record};
    return (uint32_t)what < COUNT_OF(records) ? records[what] : NULL;
}
