#include "sim/state/car.h"

#include "sim/state/record.h"
#include "sim/world/world.h"

static const orr_field wheel_fields[] = {
    {WITHIN(wheel, force, STATE_RANGE)},
    {FIELD(wheel, load, 0, STATE_RANGE)},
    {FIELD(wheel, grip, 0, STATE_RANGE)},
    {WITHIN(wheel, tread_speed, STATE_RANGE)},
    {WITHIN(wheel, spin, 4)},
    {FIELD(wheel, compression, 0, 10)},
    {WITHIN(wheel, creep, 1)},
    {FLAG(wheel, contact)},
};

static const orr_record wheel_record = RECORD("wheel", wheel, wheel_fields);

static const orr_field car_fields[] = {
    {WHOLE(car, id)},
    {WHOLE(car, driver)},
    {WITHIN(car, steer, 2)},
    {WITHIN(car, wanted_steer, 1)},
    {FIELD(car, braking, 0, 2)},
    {FLAG(car, parked)},
    {FLAG(car, steering)},
    {FLAG(car, placed)},
    {NESTED(car, wheels, wheel, wheel_record)},
};

const orr_record car_record = RECORD("car", car, car_fields);

static bool is_chassis(const orr_world *world, const body *b)
{
    return b && definition_at(world, b->def)->def.kind == ORR_CAR;
}

static orr_status check_car(const orr_world *world, const car *c, orr_error *error)
{
    if (!is_chassis(world, find_row(world, TABLE_BODIES, c->id)))
        return refuse(error, ORR_INVALID, "id", "is not that of a chassis");
    const player *driver = find_row(world, TABLE_PLAYERS, c->driver);
    if (c->driver && (!driver || driver->car != c->id))
        return refuse(error, ORR_INVALID, "driver", "is not in that car");
    return ORR_OK;
}

static bool has_whole_skeleton(const orr_world *world, const player *p)
{
    const body *bones = find_row(world, TABLE_BODIES, p->pelvis);
    if (!bones || (uint32_t)(bones - world->bodies) + ORR_BONE_COUNT > row_count(world, TABLE_BODIES))
        return false;
    for (uint32_t i = 0; i < ORR_BONE_COUNT; i++)
        if (bones[i].id != p->pelvis + i || bones[i].owner != p->id || bones[i].part != 1 + i ||
            bones[i].def != bones->def)
            return false;
    return definition_at(world, bones->def)->def.kind == ORR_PLAYER;
}

static orr_status check_mode(const orr_world *world, const player *p, orr_error *error)
{
    const car *c = find_row(world, TABLE_CARS, p->car);
    if (p->mode == ORR_DRIVING ? !c || c->driver != p->id : p->car != 0)
        return refuse(error, ORR_INVALID, "car", "disagrees with the mode");
    if (p->pelvis && (p->mode != ORR_RAGDOLL || !has_whole_skeleton(world, p)))
        return refuse(error, ORR_INVALID, "pelvis", "disagrees with the mode or the bones");
    return ORR_OK;
}

static orr_status check_part(const orr_world *world, const body *b, orr_error *error)
{
    if (is_chassis(world, b) && !find_row(world, TABLE_CARS, b->id))
        return refuse(error, ORR_INVALID, "id", "is that of a chassis with no car");
    const player *owner = b->part ? find_row(world, TABLE_PLAYERS, b->owner) : NULL;
    if (b->part && (!owner || !owner->pelvis || b->id != owner->pelvis + b->part - 1))
        return refuse(error, ORR_INVALID, "owner", "has no such bone");
    return ORR_OK;
}

orr_status check_cars_and_ragdolls(const orr_world *world, orr_error *error)
{
    for (uint32_t row = 0; row < row_count(world, TABLE_CARS); row++)
        if (check_car(world, &world->cars[row], error) != ORR_OK)
            return blame(error, "cars", row);
    for (uint32_t row = 0; row < row_count(world, TABLE_PLAYERS); row++)
        if (check_mode(world, &world->players[row], error) != ORR_OK)
            return blame(error, "players", row);
    for (uint32_t row = 0; row < row_count(world, TABLE_BODIES); row++)
        if (check_part(world, &world->bodies[row], error) != ORR_OK)
            return blame(error, "bodies", row);
    return ORR_OK;
}
