// From pedals and steering wheel to what each wheel is asked to do.
#pragma once

#include "sim/controllers/car/car.h"

// Forces at the tread.
typedef struct wheel_efforts {
    double drive[WHEEL_COUNT], brake[WHEEL_COUNT], handbrake[WHEEL_COUNT];
} wheel_efforts;

// `speed` is the car's over what it stands on, forward.
wheel_efforts share_efforts(const orr_car_def *def, const car *c, const car_controls *controls, double speed);
float next_steer(const orr_car_def *def, const car *c, double wanted, double speed, double dt);
