// A car's tuning: its ranges, its defaults and what they must say together.
#include "sim/state/definitions.h"
#include "sim/state/record.h"

static const char *const driven_wheel_names[] = {"all", "front", "rear", NULL};
static const char *const differential_names[] = {"open", "limited_slip", NULL};
static const char *const wheel_probe_names[] = {"ray", "swept", NULL};

#define KNOB(member, low, high, text)                                                                        \
    {                                                                                                        \
        FIELD(orr_car_def, member, low, high), .help = (text)                                                \
    }

static const orr_field seat_fields[] = {
    {.name = "offset", .type = ORR_F64, .count = 3, .min = -50, .max = 50}};
static const orr_record seat_record = RECORD("seat", orr_vec3, seat_fields);

static const orr_field car_def_fields[] = {
    KNOB(mass, 1, 1e6, "Of the whole car"),
    KNOB(size, 0.05, 50, "The chassis box's width, height and length"),
    KNOB(center_of_mass, -25, 25, "From the chassis's centre; a high one tips the car in turns"),
    KNOB(track, 0.05, 50, "Between the left and right wheels"),
    KNOB(wheelbase, 0.05, 50, "Between the front and rear wheels"),
    KNOB(wheel_radius, 0.02, 5, "Of each wheel"),
    KNOB(wheel_mass, 0.01, 1e4, "Of each wheel: how slowly it spins up and locks"),
    KNOB(anchor_height, -10, 10, "Of a fully compressed wheel's hub, from the chassis's centre"),
    KNOB(stiffness, 1, 1e9, "N/m a wheel"),
    KNOB(damping, 0, 1e8, "N·s/m a wheel"),
    KNOB(travel, 0.01, 5, "From full droop to the bump stop"),
    KNOB(anti_roll, 0, 1e9, "N/m of difference in compression across an axle: front, rear"),
    KNOB(tire_friction, 0, 10, "The friction circle's radius as a share of load, on default ground"),
    KNOB(peak_slip_deg, 0.1, 45, "The slip angle at which sideways grip peaks"),
    KNOB(peak_slip_ratio, 0.005, 1, "The wheelspin, as a share of speed, at which forward grip peaks"),
    KNOB(sliding_grip, 0.05, 1, "The share of the peak that is left in a full slide"),
    KNOB(stability, 0, 1, "At 1 the car runs wide and straightens itself; at 0 it spins easily"),
    KNOB(drive_torque, 0, 1e8, "N·m from a standstill, all wheels together"),
    KNOB(top_speed, 0.1, 300, "At which the drive's torque has faded to nothing"),
    KNOB(reverse_speed, 0.1, 300, "The same, backward"),
    KNOB(brake_torque, 0, 1e8, "N·m, all wheels together"),
    KNOB(brake_bias, 0, 1, "The front wheels' share of brake_torque"),
    KNOB(handbrake_torque, 0, 1e8, "N·m, both rear wheels together"),
    KNOB(max_steer_deg, 0, 70, "The steering's reach at a standstill"),
    KNOB(steer_rate_deg, 1, 1e5, "Degrees a second that the front wheels turn"),
    KNOB(steer_half_speed, 0.1, 1e4, "The speed at which the steering's reach is halved"),
    {CHOICE(orr_car_def, driven_wheels, driven_wheel_names), .help = "Which wheels the throttle turns"},
    {CHOICE(orr_car_def, differential, differential_names), .help = "How an axle shares its torque"},
    KNOB(torque_bias, 1, 100, "Limited slip: the most that one wheel gets, as a multiple of the other's"),
    KNOB(drag, 0, 1e4, "N per (m/s)²"),
    KNOB(rolling_resistance, 0, 1, "As a share of each wheel's load"),
    {CHOICE(orr_car_def, wheels, wheel_probe_names),
     .help = "A ray, or a swept sphere that rolls over edges"},
    {FLAG(orr_car_def, anti_lock), .help = "Eases the brake, but not the handbrake, before a wheel locks"},
    {FLAG(orr_car_def, traction_control), .help = "Eases the drive before a wheel spins"},
    {FLAG(orr_car_def, air_righting), .help = "Turns the car upright while no wheel touches anything"},
    {LIST(orr_car_def, seats, seat_count, ORR_MAX_SEATS), .type = ORR_RECORD, .record = &seat_record,
     .help = "Offsets from the chassis's centre, the driver's first; with none, it has one at the centre"},
};

const orr_record car_def_record = RECORD("car", orr_car_def, car_def_fields);

orr_car_def default_car_def(void)
{
    return (orr_car_def){
        .mass = 1200,
        .size = {1.8, 0.7, 4},
        .center_of_mass = {0, -0.25, 0},
        .track = 1.6,
        .wheelbase = 2.6,
        .wheel_radius = 0.35,
        .wheel_mass = 25,
        .anchor_height = -0.15,
        .stiffness = 50000,
        .damping = 4500,
        .travel = 0.3,
        .anti_roll = {15000, 10000},
        .tire_friction = 1.2,
        .peak_slip_deg = 6,
        .peak_slip_ratio = 0.1,
        .sliding_grip = 0.85,
        .stability = 1,
        .drive_torque = 4000,
        .top_speed = 36,
        .reverse_speed = 10,
        .brake_torque = 10000,
        .brake_bias = 0.65,
        .handbrake_torque = 8000,
        .max_steer_deg = 35,
        .steer_rate_deg = 150,
        .steer_half_speed = 14,
        .driven_wheels = ORR_DRIVE_ALL,
        .differential = ORR_DIFFERENTIAL_LIMITED_SLIP,
        .torque_bias = 3,
        .drag = 0.4,
        .rolling_resistance = 0.015,
        .wheels = ORR_WHEEL_RAY,
        .anti_lock = true,
        .traction_control = true,
    };
}

orr_status check_car_def(const orr_entity_def *def, orr_error *error)
{
    const orr_car_def *car = &def->car;
    if (magnitude(car->center_of_mass.x) >= car->track / 2)
        return refuse(error, ORR_INVALID, "car.center_of_mass", "is not between the left and right wheels");
    if (magnitude(car->center_of_mass.z) >= car->wheelbase / 2)
        return refuse(error, ORR_INVALID, "car.center_of_mass", "is not between the front and rear wheels");
    return ORR_OK;
}
