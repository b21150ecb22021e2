#include "sim/state/body.h"

#include "sim/state/record.h"

static const orr_field body_fields[] = {
    {WHOLE(body, id)},
    {DEFINITION(body, def)},
    {WITHIN(body, position, STATE_RANGE)},
    {UNIT(body, rotation)},
    {WITHIN(body, velocity, 2 * MAX_SPEED)},
    {WITHIN(body, angular_velocity, 2 * MAX_SPIN)},
    {WHOLE(body, owner)},
    {FIELD(body, part, 0, ORR_BONE_COUNT)},
    {WHOLE(body, planet)},
    {FIELD(body, asleep, 0, BODY_CARRIED)},
    {WHOLE(body, island)},
    {FIELD(body, still_ticks, 0, 1000)},
    {WHOLE(body, ticks_left)},
};
const orr_record body_record = RECORD("body", body, body_fields);
const body default_body = {.rotation = {0, 0, 0, 1}};

static const orr_field attachment_fields[] = {
    {WHOLE(attachment, id)},
    {WHOLE(attachment, carrier)},
    {WITHIN(attachment, offset, MAX_CARRY_OFFSET)},
    {UNIT(attachment, rotation)},
};
const orr_record attachment_record = RECORD("attachment", attachment, attachment_fields);
const attachment default_attachment = {.rotation = {0, 0, 0, 1}};
