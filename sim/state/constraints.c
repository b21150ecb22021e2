#include "sim/state/constraints.h"

#include "sim/state/record.h"

static const orr_field contact_fields[] = {
    {WHOLE(contact, a)},
    {WHOLE(contact, b)},
    {WHOLE(contact, part)},
    {FLAG(contact, on_b)},
    {WITHIN(contact, impulse, STATE_RANGE)},
    {WITHIN(contact, moment, STATE_RANGE)},
};

const orr_record contact_record = RECORD("contact", contact, contact_fields);
const contact default_contact = {0};

static const orr_field joint_fields[] = {
    {WHOLE(joint, id)},
    {DEFINITION(joint, def)},
    {WHOLE(joint, a)},
    {WHOLE(joint, b)},
    {WITHIN(joint, anchor_a, STATE_RANGE)},
    {WITHIN(joint, anchor_b, STATE_RANGE)},
    {WITHIN(joint, frame_a, 1.001)},
    {WITHIN(joint, frame_b, 1.001)},
    {WITHIN(joint, twist_middle, 1)},
    {FIELD(joint, twist_reach, 0, 1)},
    {FIELD(joint, swing_reach, 0, 1)},
    {FIELD(joint, friction_torque, 0, STATE_RANGE)},
    {WITHIN(joint, impulse, STATE_RANGE)},
    {WITHIN(joint, friction_impulse, STATE_RANGE)},
    {WITHIN(joint, limit_impulses, STATE_RANGE)},
    {FLAG(joint, is_entity)},
    {WITHIN(joint, twist, 1.001)},
    {FIELD(joint, made_length, 0, STATE_RANGE)},
    {WITHIN(joint, drive_impulse, STATE_RANGE)},
};

const orr_record joint_record = RECORD("joint", joint, joint_fields);
const joint default_joint = {
    .frame_a = {0, 0, 0, 1}, .frame_b = {0, 0, 0, 1}, .twist_reach = 1, .swing_reach = 1};
