// What a renderer or a debugger is told of a car.
#include "sim/controllers/car/car.h"
#include "sim/world/colliders.h"

static double steer_of(const orr_car_def *def, const car *c, int index)
{
    if (!is_front(index) || c->steer == 0)
        return 0;
    angle own = front_wheel_angle(def, index, angle_of(c->steer));
    return arc_tangent(own.sin, own.cos);
}

static orr_wheel wheel_from_state(const orr_car_def *def, const car *c, int index)
{
    const wheel *w = &c->wheels[index];
    double compression = minimum(w->compression, def->travel);
    return (orr_wheel){
        .contact = w->contact,
        .compression = compression,
        .load = w->load,
        .force = {w->force[0], w->force[1]},
        .grip = w->grip,
        .steer = steer_of(def, c, index),
        .spin = w->spin,
        .spin_rate = w->tread_speed / def->wheel_radius,
        .hub = add_scaled(wheel_anchor(def, index), Y_AXIS, compression - def->travel),
    };
}

static void add_solved_ray(const car_tick *tick, int index, orr_wheel *view)
{
    const wheel_rig *rig = &tick->rig.wheels[index];
    view->ray_origin = add(tick->center, vector_of(rig->anchor));
    view->ray_end = add(tick->center, vector_of(rig->contact));
    view->normal = vector_of(rig->normal);
    view->forward = unit_or(flatten(vector_of(rig->pointing), view->normal), ZERO);
}

// For a car that the solver has not seen: asleep, just loaded, or just moved by a command.
static void add_posed_ray(const orr_car_def *def, const body *chassis, int index, orr_wheel *view)
{
    quat rotation = chassis->rotation;
    angle steer = angle_of(view->steer);
    view->ray_origin = add(chassis->position, rotate(rotation, wheel_anchor(def, index)));
    view->ray_end =
        add(chassis->position, rotate(rotation, add_scaled(view->hub, Y_AXIS, -def->wheel_radius)));
    view->normal = view->contact ? rotate(rotation, Y_AXIS) : ZERO;
    view->forward = rotate(rotation, (vec3){steer.sin, 0, -steer.cos});
}

bool orr_get_car(const orr_world *world, orr_id id, orr_car *view)
{
    const car *c = find_row(world, TABLE_CARS, id);
    if (!c)
        return false;
    const body *chassis = find_row(world, TABLE_BODIES, id);
    const orr_car_def *def = tuning_of(world, chassis);
    const car_scratch *scratch = world->car_scratch;
    const car_tick *tick = &scratch->ticks[c - world->cars];
    bool solved =
        c < world->cars + scratch->count && tick->linked && is_zero(sub(tick->end, chassis->position));
    const passengers *aboard = find_row(world, TABLE_PASSENGERS, id);
    view->driver = c->driver;
    for (int i = 0; i < ORR_MAX_SEATS - 1; i++)
        view->passengers[i] = aboard ? aboard->players[i] : 0;
    for (int i = 0; i < WHEEL_COUNT; i++) {
        view->wheels[i] = wheel_from_state(def, c, i);
        if (solved)
            add_solved_ray(tick, i, &view->wheels[i]);
        else
            add_posed_ray(def, chassis, i, &view->wheels[i]);
    }
    return true;
}
