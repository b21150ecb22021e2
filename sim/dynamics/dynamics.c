#include <assert.h>

#include "sim/dynamics/scratch.h"
#include "sim/world/colliders.h"

// Sub-steps come at least this often at every tick rate, so that stiffness doesn't depend on it.
#define SUB_STEP_RATE 240
#define CONTACT_DAMPING_RATIO 10
#define JOINT_HERTZ 60
#define JOINT_DAMPING_RATIO 2

static softness spring(double hertz, double damping_ratio, double h)
{
    double omega = 2 * PI * hertz;
    double damped = 2 * damping_ratio + h * omega;
    double stiff = h * omega * damped;
    return (softness){(float)(omega / damped), (float)(stiff / (1 + stiff)), (float)(1 / (1 + stiff))};
}

static sub_steps sub_steps_for(uint32_t tick_rate)
{
    assert(tick_rate > 0);
    uint32_t count = (SUB_STEP_RATE + tick_rate - 1) / tick_rate;
    double h = 1.0 / (tick_rate * count);
    return (sub_steps){count, (float)h, (float)(tick_rate * count),
                       spring(CONTACT_HERTZ, CONTACT_DAMPING_RATIO, h),
                       spring(JOINT_HERTZ, JOINT_DAMPING_RATIO, h)};
}

static bool reserve_batches(orr_world *world, dynamics *d)
{
    const orr_limits *limits = &world->def.limits;
    batch_plan everything = {.body_count = limits->bodies,
                             .joint_count = limits->joints,
                             .car_count = limits->cars,
                             .manifold_count = limits->contacts};
    size_t memory = most_batch_memory(everything);
    d->batches = reserve(world, limits->bodies, sizeof *d->batches);
    d->batch_rows = reserve(world, limits->bodies, sizeof *d->batch_rows);
    d->batch_joints = reserve(world, limits->joints, sizeof *d->batch_joints);
    d->batch_memory = reserve(world, memory, 1);
    return d->batches && d->batch_rows && d->batch_joints && d->batch_memory;
}

bool reserve_dynamics(orr_world *world)
{
    const orr_limits *limits = &world->def.limits;
    dynamics *d = world->dynamics = reserve(world, 1, sizeof *d);
    if (!d)
        return false;
    *d = (dynamics){.steps = sub_steps_for(world->def.tick_rate), .kernel = widest_kernel()};
    d->platform_starts = reserve(world, limits->platforms, sizeof *d->platform_starts);
    d->forces = reserve(world, limits->players, MAX_FORCES_A_PLAYER * sizeof *d->forces);
    d->ticks = reserve(world, limits->bodies, sizeof *d->ticks);
    d->awake = reserve(world, limits->bodies, sizeof *d->awake);
    d->links = reserve(world, limits->cars, sizeof *d->links);
    d->manifolds = reserve(world, limits->bodies, MANIFOLDS_A_BODY * sizeof *d->manifolds);
    d->spill = reserve(world, limits->contacts, sizeof *d->spill);
    d->knocks = reserve(world, limits->bodies, sizeof *d->knocks);
    d->joints = reserve(world, limits->joints, sizeof *d->joints);
    d->first_joint_edge = reserve(world, limits->bodies, sizeof *d->first_joint_edge);
    d->joint_edges = reserve(world, limits->joints, 2 * sizeof *d->joint_edges);
    return d->platform_starts && d->forces && d->ticks && d->awake && d->links && d->manifolds && d->spill &&
           d->knocks && d->joints && d->first_joint_edge && d->joint_edges && reserve_batches(world, d);
}

quat platform_start_rotation(const orr_world *world, uint32_t row)
{
    const platform *p = &world->platforms[row];
    if (is_zero(p->angular_velocity))
        return p->rotation;
    return compose(turn_by(scale(p->angular_velocity, -world->dt)), p->rotation);
}

static void rewind_platform(orr_world *world, uint32_t row)
{
    const platform *p = &world->platforms[row];
    const collider *now = &world->broad.platforms.items[row];
    collider *start = &world->dynamics->platform_starts[row];
    *start = *now;
    if (is_zero(p->velocity) && is_zero(p->angular_velocity))
        return;
    start->position = add_scaled(now->position, p->velocity, -world->dt);
    start->axes = axes_of(platform_start_rotation(world, row));
    start->bounds = tight_bounds(start);
    world->dynamics->platforms_move = true;
    wake_bodies_in(world, aabb_merged(start->bounds, now->bounds));
}

void begin_dynamics(orr_world *world)
{
    world->dynamics->force_count = 0;
    world->dynamics->platforms_move = false;
    for (uint32_t row = 0; row < row_count(world, TABLE_PLATFORMS); row++)
        rewind_platform(world, row);
}

void list_awake(orr_world *world)
{
    dynamics *d = world->dynamics;
    uint32_t count = 0, lifetimes = 0;
    for (uint32_t row = 0; row < row_count(world, TABLE_BODIES); row++) {
        d->awake[count] = row;
        count += !world->bodies[row].asleep;
        lifetimes |= world->bodies[row].ticks_left;
    }
    d->awake_count = count;
    d->any_lifetime = lifetimes != 0;
}

static void add_forces(orr_world *world)
{
    dynamics *d = world->dynamics;
    for (const body_force *f = d->forces; f < d->forces + d->force_count; f++) {
        if (world->bodies[f->row].asleep)
            continue;
        body_tick *tick = &d->ticks[f->row];
        tick->force = quad_of(add(vector_of(tick->force), f->force), tick->force.w + f->rider_mass_ratio);
        tick->torque = quad_of(add(vector_of(tick->torque), cross(sub(f->point, tick->center), f->force)), 0);
    }
}

// Spares a look at every body and joint.
static bool is_all_asleep(const orr_world *world)
{
    const dynamics *d = world->dynamics;
    return d->all_asleep.holds && d->all_asleep.edits == world->edits &&
           d->all_asleep.rows_stamp == world->stamps.newest && !d->platforms_move;
}

void step_bodies(orr_world *world)
{
    dynamics *d = world->dynamics;
    begin_phase(world, "contacts");
    d->joint_count = 0;
    if (is_all_asleep(world))
        return;
    list_joint_edges(world);
    list_awake(world);
    d->all_asleep = (all_asleep){d->awake_count == 0, world->edits, world->stamps.newest};
    if (d->awake_count == 0) {
        world->tables[TABLE_CONTACTS].count = 0;
        return;
    }
    update_neighbours(&world->broad);
    find_contacts(world);
    add_forces(world);
    begin_phase(world, "islands");
    list_joints(world);
    plan_batches(world);
    begin_phase(world, "solver");
    solve_batches(world);
    update_neighbours(&world->broad);
    undo_crossings(world);
    report_hits(world);
}

orr_id next_expired_body(orr_world *world, uint32_t *row)
{
    for (; world->dynamics->any_lifetime && *row < row_count(world, TABLE_BODIES); ++*row) {
        body *b = &world->bodies[*row];
        if (b->ticks_left > 0 && --b->ticks_left == 0)
            return b->id;
    }
    return 0;
}
