#include "sim/state/rules.h"

#include "sim/state/record.h"

static const orr_field field_value_fields[] = {
    {WHOLE(field_value, entity)},
    {WHOLE(field_value, slot)},
    {WITHIN(field_value, value, MAX_FIELD_VALUE)},
};
const orr_record field_value_record = RECORD("field", field_value, field_value_fields);

static const orr_field timer_fields[] = {
    {WHOLE(timer, entity)},
    {WHOLE(timer, event)},
    {FIELD(timer, due, 0, 2e15)},
};
const orr_record timer_record = RECORD("timer", timer, timer_fields);

static const orr_field past_pose_fields[] = {
    {FIELD(past_pose, age, 1, ORR_MAX_HISTORY_TICKS)}, {WHOLE(past_pose, id)},
    {WITHIN(past_pose, position, STATE_RANGE)},        {UNIT(past_pose, rotation)},
    {FIELD(past_pose, radius, 0, MAX_SIZE)},           {FIELD(past_pose, height, 0, MAX_SIZE)},
};
const past_pose default_past_pose = {.age = 1, .rotation = {0, 0, 0, 1}};
const orr_record past_pose_record = RECORD("past pose", past_pose, past_pose_fields);
