#include "sim/state/car.h"

#include "sim/state/record.h"

static const orr_field wheel_fields[] = {
    {WITHIN(wheel, force, STATE_RANGE)},
    {FIELD(wheel, load, 0, STATE_RANGE)},
    {FIELD(wheel, grip, 0, STATE_RANGE)},
    {WITHIN(wheel, tread_speed, STATE_RANGE)},
    {WITHIN(wheel, spin, 4)},
    {FIELD(wheel, compression, 0, STATE_RANGE)},
    {FIELD(wheel, lag, 0, STATE_RANGE)},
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
const car default_car = {0};

static const orr_field passengers_fields[] = {
    {WHOLE(passengers, id)},
    {WHOLE(passengers, players)},
};
const orr_record passengers_record = RECORD("passengers", passengers, passengers_fields);
