// The field tables of what a caller passes to a running world.
#include "sim/commands.h"
#include "sim/state/definitions.h"
#include "sim/state/player.h"
#include "sim/state/record.h"

const orr_record *orr_describe(orr_described what)
{
    static const orr_record *const records[] = {&world_def_record, &entity_def_record, &command_record,
                                                &input_record};
    return (uint32_t)what < COUNT_OF(records) ? records[what] : NULL;
}
