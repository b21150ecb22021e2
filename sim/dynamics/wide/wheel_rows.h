// A car's wheels as rows of the solver, one car to a lane. Each wheel has a spring row along the ground's
// normal, and two tyre rows that share a friction circle. Impulses are those on the car in one sub-step;
// the ground gets their opposites.
#pragma once

#include "sim/dynamics/car_rig.h"
#include "sim/dynamics/wide/wheel_lanes.h"

// A tyre at full grip gives by this speed even at a standstill, so that four anchored tyres don't fight.
#define TYRE_GIVE 0.05f
// Below this speed, slip is measured against it: at a standstill any slip would be a full slide.
#define SLIP_SPEED_FLOOR 3.0f
// The share of a standing tyre's creep that is taken back in a tick.
#define CREEP_RECOVERY 0.4f
#define BUMP_STOP_RATE 20.0f
#define BUMP_STOP_MAX_SPEED 0.5f
// A harder blow is left to the chassis: four stops that took it one after another would throw the car.
#define BUMP_STOP_MAX_ACCELERATION 600.0f
// How fast a free wheel slows, in m/s² at its tread.
#define BEARING_DRAG 1.0f

enum {
    ALONG,
    ACROSS,
    SPRING,
    WHEEL_ROWS,
};

typedef struct wheel_row {
    wide3 direction;
    lever chassis;
    wide mobility, impulse, total;
} wheel_row;

typedef struct wide_wheel {
    wheel_row rows[WHEEL_ROWS];
    wide_mask touching, locked, sliding;
    wide start_compression, anti_roll;
    wide damper, spring_scale; // of the implicit spring
    wide friction;
    wide give[2], bias[2]; // the slip speed at full grip, and the speed that takes creep back
    wide tread_speed;
    wide drive, brake, handbrake; // impulses at the tread
    wide aid_share;               // of its grip, that the aids let the drive or the brake use
    wide turning_share;           // of its sideways impulse, that they hold back for it
} wide_wheel;

// Only filled in where the ground moves.
typedef struct wide_ground {
    wide inverse_mass;
    lever levers[WHEEL_ROWS];
} wide_ground;

typedef struct wheel_bundle {
    wheel_lanes lanes;
    wide inverse_mass;
    wide stiffness, travel; // the stiffness as impulse a metre
    wide tread_mass, inverse_tread_mass, rolling_resistance;
    wide top_speed, reverse_speed;
    wide_mask anti_lock, traction_control;
    float per_tick;
    wide_wheel wheels[WHEEL_COUNT];
    wide_ground grounds[WHEEL_COUNT];
} wheel_bundle;

// One wheel's two bodies, while its rows are being solved.
typedef struct wheel_bodies {
    wide_motion chassis, ground;
    wide inverse_mass;
    const wide_ground *moving; // NULL if the ground stands still in every lane
} wheel_bodies;

#define GATHER_WHEEL(bundle, index, member)                                                                  \
    gather(&(bundle)->lanes.rigs, offsetof(car_rig, wheels[0].member) + (index) * sizeof(wheel_rig))
#define SCATTER_WHEEL(bundle, index, member, value)                                                          \
    scatter(&(bundle)->lanes.rigs, offsetof(car_rig, wheels[0].member) + (index) * sizeof(wheel_rig), value)

WIDE void pick_wheel_ground(const wheel_bundle *bundle, int index, wheel_bodies *bodies)
{
    bodies->moving = bundle->lanes.ground_moves[index] ? &bundle->grounds[index] : NULL;
}

WIDE void load_wheel_ground(const wheel_bundle *bundle, int index, wheel_bodies *bodies)
{
    pick_wheel_ground(bundle, index, bodies);
    if (bodies->moving)
        bodies->ground = load_velocity(&bundle->lanes.grounds[index]);
}

WIDE void store_wheel_ground(const wheel_bundle *bundle, int index, const wheel_bodies *bodies)
{
    if (bodies->moving)
        store_velocity(&bundle->lanes.grounds[index], bodies->ground);
}

// The chassis's motion along a row, less the ground's.
WIDE wide wheel_row_speed(const wide_wheel *w, int row, const wheel_bodies *bodies)
{
    const wheel_row *r = &w->rows[row];
    wide speed =
        dot3(r->direction, bodies->chassis.linear) + dot3(r->chassis.moment, bodies->chassis.angular);
    if (bodies->moving)
        speed -= dot3(r->direction, bodies->ground.linear) +
                 dot3(bodies->moving->levers[row].moment, bodies->ground.angular);
    return speed;
}

WIDE void push_wheel_row(const wide_wheel *w, int row, wide impulse, wheel_bodies *bodies)
{
    const wheel_row *r = &w->rows[row];
    wide_motion *chassis = &bodies->chassis, *ground = &bodies->ground;
    chassis->linear = add_scaled3(chassis->linear, r->direction, impulse * bodies->inverse_mass);
    chassis->angular = add_scaled3(chassis->angular, r->chassis.response, impulse);
    if (!bodies->moving)
        return;
    ground->linear = sub_scaled3(ground->linear, r->direction, impulse * bodies->moving->inverse_mass);
    ground->angular = sub_scaled3(ground->angular, bodies->moving->levers[row].response, impulse);
}

WIDE void set_wheel_impulse(wide_wheel *w, int row, wide impulse, wheel_bodies *bodies)
{
    push_wheel_row(w, row, impulse - w->rows[row].impulse, bodies);
    w->rows[row].impulse = impulse;
    w->rows[row].total += impulse;
}

// ---- Preparing ----

WIDE void aim_wheel_row(wheel_row *row, const wide_mass *mass, wide3 arm, wide3 direction, wide impulse)
{
    row->direction = direction;
    row->chassis = lever_of(mass, arm, direction);
    row->mobility = mobility(mass, &row->chassis);
    row->impulse = impulse;
    row->total = WIDE_ZERO;
}

static void prepare_wheel_ground(wheel_bundle *bundle, int index, wide3 arm)
{
    wide_mass mass = load_mass(&bundle->lanes.grounds[index]);
    wide_ground *ground = &bundle->grounds[index];
    ground->inverse_mass = mass.inverse;
    for (int row = 0; row < WHEEL_ROWS; row++) {
        wheel_row *r = &bundle->wheels[index].rows[row];
        ground->levers[row] = lever_of(&mass, arm, r->direction);
        r->mobility += mobility(&mass, &ground->levers[row]);
    }
}

// The spring acts at the anchor and the tyre at the contact. In the air every direction is zero.
WIDE void prepare_wheel_rows(wheel_bundle *bundle, int index, const wide_mass *mass, float h)
{
    wide_wheel *w = &bundle->wheels[index];
    wide4 anchor = GATHER_WHEEL(bundle, index, anchor), tread = GATHER_WHEEL(bundle, index, contact);
    wide4 normal = GATHER_WHEEL(bundle, index, normal), pointing = GATHER_WHEEL(bundle, index, pointing);
    wide4 ground_arm = GATHER_WHEEL(bundle, index, ground_arm);
    wide3 right = cross3(pointing.v, normal.v);
    wide width = wide_sqrt(dot3(right, right));
    right = scale3(right, reciprocal(width));
    w->touching = width > 0.0f;
    wide3 warm = scale3(GATHER_WHEEL(bundle, index, forces).v, only(w->touching, spread(h)));
    aim_wheel_row(&w->rows[ALONG], mass, tread.v, cross3(normal.v, right), warm.x);
    aim_wheel_row(&w->rows[ACROSS], mass, tread.v, right, warm.y);
    aim_wheel_row(&w->rows[SPRING], mass, anchor.v, normal.v, warm.z);
    if (bundle->lanes.ground_moves[index])
        prepare_wheel_ground(bundle, index, ground_arm.v);
    w->start_compression = anchor.w;
    w->friction = tread.w;
    w->drive = normal.w * h;
    w->brake = pointing.w * h;
    w->handbrake = ground_arm.w * h;
}

// The slip curve. Grip rises in step with slip up to its peak, and has fallen to the sliding grip by four
// times that slip. The rise is solved for, and the fall is taken from how the tick began.
//
// `favour` is the car's stability for a rear tyre, and its negative for a front one. A favoured tyre is
// stiffer, keeps its grip in a sideways slide, and puts turning before driving and braking.
WIDE void prepare_tyre(wide_wheel *w, const wide4 *tyre, wide favour, const wheel_bodies *bodies)
{
    wide along = wheel_row_speed(w, ALONG, bodies), across = wheel_row_speed(w, ACROSS, bodies);
    wide speed = wide_abs(along), gain = wide_max(favour, WIDE_ZERO);
    w->give[ALONG] = tyre->v.x * speed + TYRE_GIVE;
    w->give[ACROSS] = tyre->v.y * speed * (1.0f - 0.4f * gain) + TYRE_GIVE;
    wide measure = wide_max(speed, spread(SLIP_SPEED_FLOOR));
    wide spin_slip = wide_abs(along - w->tread_speed) * reciprocal(tyre->v.x * measure);
    wide side_slip = across * (1.0f - gain) * reciprocal(tyre->v.y * measure);
    wide past_peak = (wide_sqrt(spin_slip * spin_slip + side_slip * side_slip) - 1.0f) * (1.0f / 3);
    w->friction *= 1.0f - (1.0f - tyre->v.z) * wide_clamp(past_peak, WIDE_ZERO, spread(1));
    w->aid_share = wide_clamp(1.2f - 0.2f * spin_slip, spread(0.5f), spread(0.97f));
    w->turning_share = 0.55f + 0.35f * favour;
}

// On a light crate a tyre's impulse takes many sub-steps to settle, and to pull it back any faster than
// that would make the car shake.
WIDE void prepare_creep(wide_wheel *w, wide3 creep, float fastest, const sub_steps *steps)
{
    wide grip = w->friction * w->rows[SPRING].impulse;
    wide lag = grip * wide_max(w->rows[ALONG].mobility, w->rows[ACROSS].mobility) + TYRE_GIVE;
    wide rate = wide_min(0.3f * TYRE_GIVE * steps->per_h / lag, spread(fastest));
    w->bias[ALONG] = creep.x * rate;
    w->bias[ACROSS] = creep.y * rate;
}

static void prepare_wheels(wheel_bundle *bundle, const sub_steps *steps)
{
    float h = steps->h;
    wide_mass mass = load_mass(&bundle->lanes.chassis);
    wide4 spring = GATHER(&bundle->lanes.rigs, car_rig, spring);
    wide4 tyre = GATHER(&bundle->lanes.rigs, car_rig, tyre);
    wide4 aids = GATHER(&bundle->lanes.rigs, car_rig, aids);
    wide stability = GATHER(&bundle->lanes.rigs, car_rig, balance).v.x;
    bundle->inverse_mass = mass.inverse;
    bundle->stiffness = spring.v.x * h;
    bundle->travel = spring.v.z;
    bundle->tread_mass = spring.w;
    bundle->inverse_tread_mass = reciprocal(spring.w);
    bundle->rolling_resistance = tyre.w;
    bundle->top_speed = aids.v.x;
    bundle->reverse_speed = aids.v.y;
    bundle->anti_lock = aids.v.z > 0.0f;
    bundle->traction_control = aids.w > 0.0f;
    bundle->per_tick = steps->per_h / (float)steps->count;
    wheel_bodies bodies = {load_velocity(&bundle->lanes.chassis)};
    for (int index = 0; index < WHEEL_COUNT; index++) {
        wide_wheel *w = &bundle->wheels[index];
        prepare_wheel_rows(bundle, index, &mass, h);
        wide4 creep = GATHER_WHEEL(bundle, index, creep);

        w->tread_speed = creep.v.z;
        w->anti_roll = creep.w * h;
        w->damper = (bundle->stiffness + 2.0f * w->anti_roll + spring.v.y) * h;
        w->spring_scale = 1.0f / (1.0f + w->damper * w->rows[SPRING].mobility);

        w->locked = w->touching;
        w->sliding = ~w->touching;
        load_wheel_ground(bundle, index, &bodies);
        prepare_tyre(w, &tyre, index < 2 ? -stability : stability, &bodies);
        prepare_creep(w, creep.v, CREEP_RECOVERY * bundle->per_tick, steps);
    }
}

// ---- Solving ----

static void warm_start_wheels(wheel_bundle *bundle, const sub_steps *steps)
{
    (void)steps;
    wheel_bodies bodies = {load_velocity(&bundle->lanes.chassis), .inverse_mass = bundle->inverse_mass};
    for (int index = 0; index < WHEEL_COUNT; index++) {
        const wide_wheel *w = &bundle->wheels[index];
        load_wheel_ground(bundle, index, &bodies);
        push_wheel_row(w, ALONG, w->rows[ALONG].impulse, &bodies);
        push_wheel_row(w, ACROSS, w->rows[ACROSS].impulse, &bodies);
        push_wheel_row(w, SPRING, w->rows[SPRING].impulse, &bodies);
        store_wheel_ground(bundle, index, &bodies);
    }
    store_velocity(&bundle->lanes.chassis, bodies.chassis);
}

WIDE void measure_compressions(const wheel_bundle *bundle, wide compressions[WHEEL_COUNT])
{
    wheel_bodies travel = {load_travel(&bundle->lanes.chassis)};
    for (int index = 0; index < WHEEL_COUNT; index++) {
        const wide_wheel *w = &bundle->wheels[index];
        pick_wheel_ground(bundle, index, &travel);
        if (travel.moving)
            travel.ground = load_travel(&bundle->lanes.grounds[index]);
        compressions[index] = w->start_compression - wheel_row_speed(w, SPRING, &travel);
    }
}

// With the anti-roll bar's, and before damping.
WIDE wide spring_impulse(const wheel_bundle *bundle, const wide_wheel *w, wide compression,
                         wide other_compression)
{
    wide sprung = wide_min(compression, bundle->travel);
    wide twist = sprung - wide_clamp(other_compression, WIDE_ZERO, bundle->travel);
    return bundle->stiffness * sprung + w->anti_roll * twist;
}

// The spring and damper are implicit, so they are stable on the lightest crate. Returns the load, which
// the bump stop may raise. Only the spring's part is carried over, or a hard landing would bounce.
WIDE wide solve_spring(const wheel_bundle *bundle, wide_wheel *w, wide compression, wide other_compression,
                       const sub_steps *steps, wheel_bodies *bodies)
{
    wheel_row *row = &w->rows[SPRING];
    wide unloaded_speed = wheel_row_speed(w, SPRING, bodies) - row->impulse * row->mobility;
    wide spring = spring_impulse(bundle, w, compression, other_compression) - w->damper * unloaded_speed;
    spring = only(w->touching & (compression > 0.0f), wide_max(spring * w->spring_scale, WIDE_ZERO));
    wide past_stop = compression - bundle->travel;
    wide least_speed = wide_min(past_stop * steps->per_h, wide_clamp(past_stop * BUMP_STOP_RATE, WIDE_ZERO,
                                                                     spread(BUMP_STOP_MAX_SPEED)));
    wide load = spring;
    wide_mask stopped = w->touching & (least_speed - unloaded_speed > spring * row->mobility);
    if (any(stopped)) {
        wide change = wide_min(least_speed - unloaded_speed, spread(BUMP_STOP_MAX_ACCELERATION * steps->h));
        load = pick(stopped, wide_max(change * reciprocal(row->mobility), spring), spring);
    }
    set_wheel_impulse(w, SPRING, load, bodies);
    row->impulse = spring;
    return load;
}

// The impulse that takes `slip`, the speed with no impulse, down to what the tyre gives under it.
WIDE wide tyre_impulse(wide slip, wide row_mobility, wide give, wide grip)
{
    return -slip * grip / (grip * row_mobility + give);
}

// The aids leave a turning tyre some of its grip to turn with.
WIDE wide aided_limit(const wide_wheel *w, wide grip)
{
    return wide_max(grip * w->aid_share - w->turning_share * wide_abs(w->rows[ACROSS].impulse), WIDE_ZERO);
}

// The tread's momentum after the drive, which stops at the top speed.
WIDE wide driven_momentum(const wheel_bundle *bundle, const wide_wheel *w, wide limit)
{
    wide momentum = w->tread_speed * bundle->tread_mass;
    wide drive = pick(bundle->traction_control, wide_clamp(w->drive, -limit, limit), w->drive);
    wide least = wide_min(-bundle->reverse_speed * bundle->tread_mass, momentum);
    wide most = wide_max(bundle->top_speed * bundle->tread_mass, momentum);
    return wide_clamp(momentum + drive, least, most);
}

// Brake and tyre are solved together: taken in turn, a light wheel would need dozens of passes to hold a
// heavy car.
WIDE void solve_tyre(const wheel_bundle *bundle, wide_wheel *w, wide load, float h, wheel_bodies *bodies)
{
    wide grip = w->friction * load;
    wide slips[2];
    for (int row = ALONG; row <= ACROSS; row++)
        slips[row] =
            wheel_row_speed(w, row, bodies) + w->bias[row] - w->rows[row].impulse * w->rows[row].mobility;
    wide limit = aided_limit(w, grip);
    wide momentum = driven_momentum(bundle, w, limit);
    wide brake = pick(bundle->anti_lock, wide_min(w->brake, limit), w->brake) + w->handbrake +
                 bundle->rolling_resistance * load +
                 only(~w->touching, bundle->tread_mass * (BEARING_DRAG * h));

    wide along_mobility = w->rows[ALONG].mobility;
    wide if_locked = tyre_impulse(slips[ALONG], along_mobility, w->give[ALONG], grip);
    wide to_lock = wide_clamp(if_locked, -grip, grip) - momentum;
    wide braked_speed = (momentum + wide_clamp(to_lock, -brake, brake)) * bundle->inverse_tread_mass;
    wide if_rolling = tyre_impulse(slips[ALONG] - braked_speed, along_mobility + bundle->inverse_tread_mass,
                                   w->give[ALONG], grip);
    wide along = pick(wide_abs(to_lock) <= brake, if_locked, if_rolling);
    wide across = tyre_impulse(slips[ACROSS], w->rows[ACROSS].mobility, w->give[ACROSS], grip);

    wide share = share_within(along * along + across * across, grip);
    along *= share;
    set_wheel_impulse(w, ALONG, along, bodies);
    set_wheel_impulse(w, ACROSS, across * share, bodies);
    momentum -= along;
    w->tread_speed = (momentum - wide_clamp(momentum, -brake, brake)) * bundle->inverse_tread_mass;
    w->locked &= wide_abs(momentum) <= brake;
    w->sliding |= share < 1.0f;
}

static void solve_wheels(wheel_bundle *bundle, const sub_steps *steps)
{
    wide compressions[WHEEL_COUNT];
    measure_compressions(bundle, compressions);
    wheel_bodies bodies = {load_velocity(&bundle->lanes.chassis), .inverse_mass = bundle->inverse_mass};
    for (int index = 0; index < WHEEL_COUNT; index++) {
        wide_wheel *w = &bundle->wheels[index];
        load_wheel_ground(bundle, index, &bodies);
        wide load = solve_spring(bundle, w, compressions[index], compressions[index ^ 1], steps, &bodies);
        solve_tyre(bundle, w, load, steps->h, &bodies);
        store_wheel_ground(bundle, index, &bodies);
    }
    store_velocity(&bundle->lanes.chassis, bodies.chassis);
}

static void finish_wheels(wheel_bundle *bundle)
{
    wide compressions[WHEEL_COUNT];
    measure_compressions(bundle, compressions);
    for (int index = 0; index < WHEEL_COUNT; index++) {
        const wide_wheel *w = &bundle->wheels[index];
        wide3 totals = {w->rows[ALONG].total, w->rows[ACROSS].total, w->rows[SPRING].total};
        wide3 forces = scale3(totals, spread(bundle->per_tick));
        SCATTER_WHEEL(bundle, index, forces, settled4(forces, w->friction * forces.z));
        wide compression = only(w->touching, compressions[index]);
        wide gripped = only(~w->sliding, spread(1));
        wide3 outcome = {w->tread_speed, compression, only(w->locked, gripped)};
        SCATTER_WHEEL(bundle, index, outcome, settled4(outcome, gripped));
    }
}
