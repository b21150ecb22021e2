#include "sim/controllers/car/drivetrain.h"

// Faster than this, a throttle against the way that the car is going is a brake.
#define STANDSTILL_SPEED 0.5
// The share of an axle's drive that a limited slip passes to one wheel while the other has no grip at all.
#define PRELOAD 0.2

// An open differential lets a wheel push no harder than its partner can. A limited slip lets it push
// torque_bias times as hard, and hands it what the partner can't use.
static double wheel_drive(const orr_car_def *def, double axle_drive, double grip, double partner_grip)
{
    double even = axle_drive / 2;
    double wheelspin = maximum(even - grip, 0);
    if (def->differential == ORR_DIFFERENTIAL_OPEN)
        return minimum(even, partner_grip + wheelspin);
    double handed_over = clamp(even - partner_grip, 0, maximum(grip - even, 0));
    return minimum(even + handed_over, def->torque_bias * partner_grip + PRELOAD * axle_drive + wheelspin);
}

// The drive fades with the square of speed, so a part of the throttle also means a lower top speed.
static void drive_axle(const orr_car_def *def, const wheel pair[2], double throttle, double full_drive,
                       double drive[2])
{
    double sign = throttle > 0 ? 1 : -1;
    double speed = maximum(minimum(sign * pair[0].tread_speed, sign * pair[1].tread_speed), 0);
    double fade = square(speed / (throttle > 0 ? def->top_speed : def->reverse_speed));
    double axle_drive = full_drive * maximum(sign * throttle - fade, 0);
    drive[0] = sign * wheel_drive(def, axle_drive, pair[0].grip, pair[1].grip);
    drive[1] = sign * wheel_drive(def, axle_drive, pair[1].grip, pair[0].grip);
}

wheel_efforts share_efforts(const orr_car_def *def, const car *c, const car_controls *controls, double speed)
{
    assert(magnitude(controls->throttle) <= 1 && controls->brake >= 0 && controls->brake <= 1);
    double throttle = controls->throttle;
    double brake = controls->brake;
    if (throttle * speed < 0 && magnitude(speed) > STANDSTILL_SPEED) {
        brake = maximum(brake, magnitude(throttle));
        throttle = 0;
    }
    double per_radius = 1 / def->wheel_radius;
    double pair_brake = brake * def->brake_torque * per_radius / 2;
    double front_brake = pair_brake * def->brake_bias;
    double rear_brake = pair_brake - front_brake;
    double handbrake = controls->handbrake ? def->handbrake_torque * per_radius / 2 : 0;
    wheel_efforts efforts = {.brake = {front_brake, front_brake, rear_brake, rear_brake},
                             .handbrake = {0, 0, handbrake, handbrake}};
    if (throttle == 0)
        return efforts;
    double full_drive = def->drive_torque * per_radius * (def->driven_wheels == ORR_DRIVE_ALL ? 0.5 : 1);
    if (def->driven_wheels != ORR_DRIVE_REAR)
        drive_axle(def, &c->wheels[0], throttle, full_drive, &efforts.drive[0]);
    if (def->driven_wheels != ORR_DRIVE_FRONT && handbrake == 0)
        drive_axle(def, &c->wheels[2], throttle, full_drive, &efforts.drive[2]);
    return efforts;
}

float next_steer(const orr_car_def *def, const car *c, double wanted, double speed, double dt)
{
    assert(magnitude(wanted) <= 1 && dt > 0);
    double reach = def->max_steer_deg * RADIANS_PER_DEGREE / (1 + square(speed / def->steer_half_speed));
    double step = def->steer_rate_deg * RADIANS_PER_DEGREE * dt;
    return (float)clamp(wanted * reach, c->steer - step, c->steer + step) + 0.0f;
}
