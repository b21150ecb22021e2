// Readies one car's wheels for the solver.
#include "sim/controllers/car/climb.h"
#include "sim/controllers/car/drivetrain.h"
#include "sim/controllers/car/wheel_probe.h"
#include "sim/dynamics/dynamics.h"
#include "sim/dynamics/wheel_link.h"
#include "sim/world/colliders.h"
#include "sim/world/gravity.h"

// tire_friction is given for ground of this friction.
#define USUAL_FRICTION 0.6f
// Slower than this, tyres are pinned to the ground, and an empty car puts its brakes on.
#define STANDING_SPEED 0.5
// A car has settled once it sinks no faster than this, or its dampers bear no more than this share of it.
#define SETTLED_SPEED 0.002
#define SETTLED_SHARE 0.01
// Slower than this, it has not itself come onto a step.
#define STILL_SPEED 0.01
#define FORESEEN_GRAVITY 50.0
#define RIGHTING_FREQUENCY 5.0
#define MAX_RIGHTING_ACCELERATION 12.0

// One car, as the tick begins.
typedef struct car_view {
    const orr_car_def *def;
    car *state;
    car_tick *tick;
    const body *chassis;
    const collider *collider;
    vec3 anchors[WHEEL_COUNT];
    wheel_contact contacts[WHEEL_COUNT];
    const collider *support; // what the first wheel that touches stands on, or NULL
    vec3 velocity;           // over that
} car_view;

// The furthest that a wheel can come down in this tick. One that landed unseen would start the next tick
// compressed, and a stiff spring would throw the car.
static double deepest_dip(const car_view *view, double dt)
{
    const mat3 *axes = &view->collider->axes;
    vec3 spin = view->chassis->angular_velocity;
    double rocking = magnitude(dot(spin, axes->x)) * view->def->wheelbase +
                     magnitude(dot(spin, axes->z)) * view->def->track;
    return maximum(rocking / 2 - dot(view->chassis->velocity, axes->y) + FORESEEN_GRAVITY * dt / 2, 0) * dt;
}

static void find_wheel_contacts(orr_world *world, car_view *view)
{
    const collider *c = view->collider;
    for (int i = 0; i < WHEEL_COUNT; i++)
        view->anchors[i] = point_to_world(c, wheel_anchor(view->def, i));
    probe_wheels(world, c, view->def, view->anchors, deepest_dip(view, world->dt), view->contacts);
    view->support = NULL;
    for (int i = 0; i < WHEEL_COUNT && !view->support; i++)
        view->support = view->contacts[i].ground;
    view->velocity = view->chassis->velocity;
    if (view->support && !(view->support->kind & (COLLIDER_PLANET | COLLIDER_STATIC)))
        view->velocity = sub(view->velocity, velocity_at(world, view->support, view->tick->center));
}

// Leaves the springs' compressions in `contacts`. One that is put down takes the ground as it finds it.
static vec3 climbing_force(const orr_world *world, car_view *view)
{
    vec3 up = view->collider->axes.y;
    climb state = {flatten(view->velocity, up)};
    state.still = view->state->placed || length_squared(state.velocity) < square(STILL_SPEED);
    // A body is not pushed back, so its own speed must pay for nothing.
    if (view->support && (view->support->kind & COLLIDERS_BODIES)) {
        vec3 own = flatten(view->chassis->velocity, up);
        state.velocity = length_squared(own) < length_squared(state.velocity) ? own : state.velocity;
    }
    for (int i = 0; i < WHEEL_COUNT; i++)
        state.compressions[i] = view->contacts[i].compression;
    vec3 force = climb_steps(view->def, view->state, world->dt, &state);
    for (int i = 0; i < WHEEL_COUNT; i++) {
        view->tick->lags[i] = (float)maximum(view->contacts[i].compression - state.compressions[i], 0);
        view->contacts[i].compression = state.compressions[i];
    }
    return force;
}

static void rig_tuning(const orr_car_def *def, car_rig *rig)
{
    // A wheel is a solid disc.
    rig->spring = quad_of((vec3){def->stiffness, def->damping, def->travel}, def->wheel_mass / 2);
    double peak_slip = def->peak_slip_deg * RADIANS_PER_DEGREE;
    double peak_slope = peak_slip * (1 + square(peak_slip) / 3); // its tangent, nearly
    rig->tyre = quad_of((vec3){def->peak_slip_ratio, peak_slope, def->sliding_grip}, def->rolling_resistance);
    rig->aids = quad_of((vec3){def->top_speed, def->reverse_speed, def->anti_lock}, def->traction_control);
    rig->balance = (quad){(float)def->stability};
}

static double friction_on(const orr_car_def *def, const collider *ground)
{
    if (!ground || ground->friction == USUAL_FRICTION)
        return def->tire_friction;
    return def->tire_friction * sqrt((double)ground->friction / USUAL_FRICTION);
}

static vec3 wheel_pointing(const car_view *view, int index, angle steer)
{
    const mat3 *axes = &view->collider->axes;
    if (!is_front(index))
        return negate(axes->z);
    angle own = front_wheel_angle(view->def, index, steer);
    return add_scaled(scale(axes->x, own.sin), axes->z, -own.cos);
}

// What the solver starts from. A blow that the damper or the bump stop took is left behind: one pass could
// not take it back evenly, and the car would be thrown.
static quad carried_forces(const orr_car_def *def, const wheel *w)
{
    double sprung = def->stiffness * def->travel;
    double share = w->load > sprung ? sprung / w->load : 1;
    return quad_of(scale((vec3){w->force[0], w->force[1], w->load}, share), 0);
}

static void rig_wheels(const orr_world *world, const car_view *view, const wheel_efforts *efforts)
{
    angle steer = angle_of(view->state->steer);
    vec3 center = view->tick->center;
    for (int i = 0; i < WHEEL_COUNT; i++) {
        const wheel_contact *f = &view->contacts[i];
        const wheel *w = &view->state->wheels[i];
        wheel_rig *rig = &view->tick->rig.wheels[i];
        bool moves = f->ground && !(f->ground->kind & (COLLIDER_PLANET | COLLIDER_STATIC));
        vec3 ground_arm = moves ? sub(f->point, center_of_mass(world, f->ground)) : ZERO;
        rig->anchor = quad_of(sub(view->anchors[i], center), f->compression);
        rig->contact = quad_of(sub(f->point, center), friction_on(view->def, f->ground));
        rig->normal = quad_of(f->normal, efforts->drive[i]);
        rig->pointing = quad_of(wheel_pointing(view, i, steer), efforts->brake[i]);
        rig->ground_arm = quad_of(ground_arm, efforts->handbrake[i]);
        rig->creep = (quad){w->creep[0], w->creep[1], w->tread_speed, (float)view->def->anti_roll[i / 2]};
        rig->forces = carried_forces(view->def, w);
    }
}

static void anchor_tyres(const orr_world *world, const car_view *view, bool standing)
{
    for (int i = 0; i < WHEEL_COUNT; i++) {
        const wheel_contact *f = &view->contacts[i];
        friction_anchor *anchor = &view->tick->friction_anchors[i];
        anchor->ground = standing ? f->ground : NULL;
        if (!anchor->ground)
            continue;
        anchor->on_chassis = point_to_local(view->collider, f->point);
        anchor->on_ground = point_to_local(collider_at_start(world, f->ground), f->point);
    }
}

// A critically damped spring toward up, which leaves turning about up alone.
static vec3 righting_torque(const orr_world *world, const car_view *view)
{
    uint32_t planet = view->chassis->planet;
    vec3 up = gravity_at(world, view->collider, view->chassis->position, &planet).up;
    if (is_zero(up))
        return ZERO;
    const mat3 *axes = &view->collider->axes;
    vec3 axis = cross(axes->y, up);
    vec3 error = scale(unit_or(axis, axes->z), arc_tangent(length(axis), dot(axes->y, up)));
    vec3 acceleration = add_scaled(scale(error, square(RIGHTING_FREQUENCY)),
                                   flatten(view->chassis->angular_velocity, up), -2 * RIGHTING_FREQUENCY);
    vec3 local = to_local(axes, cap_length(acceleration, MAX_RIGHTING_ACCELERATION));
    return to_world(axes, to_world(&solid_of(world, view->chassis)->mass.inertia, local));
}

static vec3 drag_force(const orr_world *world, const car_view *view)
{
    vec3 velocity = view->chassis->velocity;
    return scale(velocity,
                 -minimum(view->def->drag * length(velocity), view->def->mass * world->def.tick_rate));
}

// Stiff dampers let a car sink too slowly to count as moving, and it would sleep above its rest height.
static bool is_settling(const car_view *view)
{
    double load = 0;
    for (int i = 0; i < WHEEL_COUNT; i++)
        load += view->state->wheels[i].load;
    double heave = magnitude(dot(view->velocity, view->collider->axes.y));
    return load > 0 && heave > SETTLED_SPEED &&
           WHEEL_COUNT * view->def->damping * heave > SETTLED_SHARE * load;
}

static void set_tread_speeds(car *c, double speed)
{
    for (int i = 0; i < WHEEL_COUNT; i++)
        c->wheels[i].tread_speed = (float)clamp(speed, -MAX_TREAD_SPEED, MAX_TREAD_SPEED) + 0.0f;
    c->placed = false;
}

void link_wheels(orr_world *world, uint32_t body_row, wheel_link *link)
{
    uint32_t row = world->car_scratch->rows[body_row];
    car_view view;
    view.chassis = &world->bodies[body_row];
    view.collider = &world->broad.bodies[body_row];
    const orr_car_def *def = view.def = tuning_of(world, view.chassis);
    car *c = view.state = &world->cars[row];
    car_tick *tick = view.tick = &world->car_scratch->ticks[row];
    assert(c->id == view.chassis->id && view.collider->kind == COLLIDER_CAR);
    tick->linked = true;
    tick->center = point_to_world(view.collider, def->center_of_mass);
    find_wheel_contacts(world, &view);
    vec3 climbing = climbing_force(world, &view);

    double speed = -dot(view.velocity, view.collider->axes.z);
    bool standing = length_squared(view.velocity) < square(STANDING_SPEED);
    if (c->placed)
        set_tread_speeds(c, speed);
    // One that is put down on a platform which already moves is parked too.
    c->parked |= !c->driver && (standing || is_zero(view.chassis->velocity));
    if (!c->driver)
        tick->controls = (car_controls){.brake = c->parked, .handbrake = c->parked};
    link->restless = tick->controls.throttle != 0 || (standing && is_settling(&view));
    float steer = next_steer(def, c, tick->controls.steer, speed, world->dt);
    c->steering = magnitude(steer - c->steer) > 1e-3 * world->dt;
    c->steer = steer;
    wheel_efforts efforts = share_efforts(def, c, &tick->controls, speed);

    rig_tuning(def, &tick->rig);
    rig_wheels(world, &view, &efforts);
    anchor_tyres(world, &view, standing);
    for (int i = 0; i < WHEEL_COUNT; i++)
        link->grounds[i] = view.contacts[i].ground;
    link->rig = &tick->rig;
    link->force = add(drag_force(world, &view), climbing);
    if (def->air_righting && !view.support)
        link->torque = righting_torque(world, &view);
}
