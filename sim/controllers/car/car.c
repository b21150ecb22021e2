#include "sim/controllers/car/car.h"

#include "sim/controllers/car/occupancy.h"
#include "sim/controllers/player/player.h"
#include "sim/dynamics/dynamics.h"
#include "sim/world/colliders.h"

// A standing tyre that rolls this far has shed its creep.
#define RELAXATION_LENGTH 0.05
#define MAX_CREEP 0.1
#define CARS_A_TASK 64

bool reserve_cars(orr_world *world)
{
    car_scratch *scratch = world->car_scratch = reserve(world, 1, sizeof *scratch);
    if (!scratch)
        return false;
    *scratch = (car_scratch){
        .ticks = reserve(world, world->tables[TABLE_CARS].capacity, sizeof(car_tick)),
        .rows = reserve(world, world->tables[TABLE_BODIES].capacity, sizeof(uint32_t)),
    };
    return scratch->ticks && scratch->rows;
}

// ---- Before the solver ----

static bool would_move(const car *c, const car_controls *controls)
{
    return controls->throttle != 0 || c->steering || (float)controls->steer != c->wanted_steer ||
           (float)(controls->brake + controls->handbrake) < c->braking;
}

static void read_driver(orr_world *world, car *c, car_tick *tick)
{
    assert(c->driver);
    tick->driver_row = collider_by_id(world, c->driver)->row;
    const orr_input *input = &world->player_ticks[tick->driver_row].input;
    double step = 1.0 / ORR_MOVE_STEPS;
    tick->controls = (car_controls){input->move[0] * step, input->move[1] * step, input->brake * step,
                                    (input->buttons & ORR_BUTTON_HANDBRAKE) != 0};
    body *chassis = &world->bodies[tick->chassis_row];
    if (chassis->asleep && would_move(c, &tick->controls))
        wake_body(world, chassis);
    c->wanted_steer = (float)tick->controls.steer;
    c->braking = (float)(tick->controls.brake + tick->controls.handbrake);
}

static void find_chassis_rows(orr_world *world)
{
    car_scratch *scratch = world->car_scratch;
    scratch->stamp = world->stamps.newest;
    scratch->count = row_count(world, TABLE_CARS);
    for (uint32_t row = 0; row < scratch->count; row++) {
        scratch->ticks[row].chassis_row = collider_by_id(world, world->cars[row].id)->row;
        scratch->rows[scratch->ticks[row].chassis_row] = row;
    }
}

void control_cars(orr_world *world)
{
    car_scratch *scratch = world->car_scratch;
    if (scratch->stamp != world->stamps.newest)
        find_chassis_rows(world);
    assert(scratch->count == row_count(world, TABLE_CARS));
    for (uint32_t row = 0; row < scratch->count; row++) {
        scratch->ticks[row].linked = false;
        if (world->cars[row].driver)
            read_driver(world, &world->cars[row], &scratch->ticks[row]);
    }
}

// ---- After the solver ----

// Measured from poses, not velocities, so that a tyre keeps its place on a turning platform too.
static void add_creep(const orr_world *world, const car_tick *tick, int index, double kept, wheel *w)
{
    assert(tick->linked && index >= 0 && index < WHEEL_COUNT);
    const friction_anchor *anchor = &tick->friction_anchors[index];
    const wheel_rig *rig = &tick->rig.wheels[index];
    vec3 dragged = sub(point_to_world(&world->broad.bodies[tick->chassis_row], anchor->on_chassis),
                       point_to_world(anchor->ground, anchor->on_ground));
    vec3 normal = vector_of(rig->normal);
    vec3 right = unit_or(cross(vector_of(rig->pointing), normal), ZERO);

    double creep[2] = {(w->creep[0] + dot(dragged, cross(normal, right))) * rig->outcome.z,
                       (w->creep[1] * kept + dot(dragged, right)) * rig->outcome.w};
    for (int axis = 0; axis < 2; axis++)
        w->creep[axis] = (float)clamp(creep[axis], -MAX_CREEP, MAX_CREEP) + 0.0f;
}

// A car with one locked wheel is not rolling.
static double creep_kept(const car_rig *rig, double dt)
{
    double slowest = DBL_MAX;
    for (int i = 0; i < WHEEL_COUNT; i++)
        slowest = minimum(slowest, magnitude(rig->wheels[i].outcome.x));
    return maximum(1 - slowest * dt / RELAXATION_LENGTH, 0);
}

static float turned_spin(float spin, double turn)
{
    double turned = spin + turn;
    return (float)(magnitude(turned) > PI ? wrap_radians(turned) : turned) + 0.0f;
}

static void read_compression(float spring, float lag, wheel *w)
{
    float found = spring + lag;
    w->compression = found > 0 ? found : 0;
    w->lag = spring > 0 ? lag : w->compression;
}

static void read_wheel_results(const orr_world *world, const car_tick *tick, car *c)
{
    double turn_per_speed = world->dt / tuning_of(world, &world->bodies[tick->chassis_row])->wheel_radius;
    for (int i = 0; i < WHEEL_COUNT; i++) {
        const wheel_rig *rig = &tick->rig.wheels[i];
        wheel *w = &c->wheels[i];
        w->force[0] = rig->forces.x;
        w->force[1] = rig->forces.y;
        w->load = rig->forces.z;
        w->grip = rig->forces.w;
        w->tread_speed = rig->outcome.x;
        read_compression(rig->outcome.y, tick->lags[i], w);
        w->contact = w->load > 0 || w->compression > 0;
        w->spin = turned_spin(w->spin, w->tread_speed * turn_per_speed);
        if (tick->friction_anchors[i].ground)
            add_creep(world, tick, i, creep_kept(&tick->rig, world->dt), w);
        else
            w->creep[0] = w->creep[1] = 0;
    }
}

static void finish_some_cars(void *context, uint32_t begin, uint32_t end)
{
    orr_world *world = context;
    for (uint32_t row = begin; row < end; row++) {
        car_tick *tick = &world->car_scratch->ticks[row];
        car *c = &world->cars[row];
        if (tick->linked) {
            tick->end = world->bodies[tick->chassis_row].position;
            read_wheel_results(world, tick, c);
        }
        if (c->driver) {
            move_to_seat(world, &world->players[tick->driver_row], &world->bodies[tick->chassis_row], 0);
            place_player_collider(world, tick->driver_row);
        }
    }
}

void finish_cars(orr_world *world)
{
    parallel_for(world, finish_some_cars, world, row_count(world, TABLE_CARS), CARS_A_TASK);
    carry_passengers(world);
}

// ---- Commands ----

void add_car(orr_world *world, orr_id id)
{
    assert(free_rows(world, TABLE_CARS) > 0);
    insert_row(world, TABLE_CARS, id, 0);
}

void reset_car(orr_world *world, orr_id id)
{
    car *c = find_row(world, TABLE_CARS, id);
    *c = (car){.id = id, .driver = c->driver, .steer = c->steer, .placed = true};
    reseat_players(world, find_row(world, TABLE_BODIES, id));
}

double car_rest_height(const orr_car_def *def, double gravity_strength)
{
    double compression = clamp(def->mass * gravity_strength / (WHEEL_COUNT * def->stiffness), 0, def->travel);
    return def->wheel_radius + def->travel - compression - def->anchor_height;
}
