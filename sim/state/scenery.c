#include "sim/state/scenery.h"

#include "sim/state/record.h"

static const orr_field fixture_fields[] = {
    {WHOLE(fixture, id)},
    {DEFINITION(fixture, def)},
    {WITHIN(fixture, position, STATE_RANGE)},
    {UNIT(fixture, rotation)},
};
const orr_record fixture_record = RECORD("fixture", fixture, fixture_fields);
const fixture default_fixture = {.rotation = {0, 0, 0, 1}};

static const orr_field platform_fields[] = {
    {WHOLE(platform, id)},
    {DEFINITION(platform, def)},
    {WITHIN(platform, position, STATE_RANGE)},
    {UNIT(platform, rotation)},
    {WITHIN(platform, velocity, 2 * MAX_SPEED)},
    {WITHIN(platform, angular_velocity, 2 * MAX_SPIN)},
    {FIELD(platform, wait, 0, STATE_RANGE)},
    {WHOLE(platform, waypoint)},
    {FLAG(platform, returning)},
};
const orr_record platform_record = RECORD("platform", platform, platform_fields);
const platform default_platform = {.rotation = {0, 0, 0, 1}};

static const orr_field occupant_fields[] = {
    {WHOLE(occupant, entity)},
    {WHOLE(occupant, zone)},
};
const orr_record occupant_record = RECORD("occupant", occupant, occupant_fields);
