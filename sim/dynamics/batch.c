// Lays each batch out for the kernel, and takes its results back into the state.
//
// A constraint's colour depends only on the earlier constraints of its own bodies. So an island's result owes
// nothing to the islands that share its batch, or to the threads that share the work.
#include <assert.h>
#include <string.h>

#include "sim/dynamics/direct/system.h"
#include "sim/dynamics/impacts.h"
#include "sim/state/record.h"
#include "sim/world/colliders.h"

// Past these, each constraint has a colour of its own.
#define COLOURS 32
// For the lanes that are left empty at the end of each colour. A batch that needs more runs narrower.
#define SPARE_BUNDLE_BYTES 65536
#define MOST_BATCH_ARRAYS 22
// In radians. A body that turns by less in a tick has the inertia that it had.
#define SLIGHT_TURN 1e-3

typedef struct builder {
    orr_world *world;
    const batch_plan *plan;
    const uint32_t *rows;
    batch batch;
    joint_pose *poses;
    constraint *unsorted, *sorted;
    uint32_t *colours_taken; // by slot
    size_t bundle_room;
    direct_system direct;
} builder;

// What moves by itself has a slot for each constraint that it is in.
static size_t most_slots(const batch_plan *plan)
{
    return (size_t)MAX_LANES + plan->body_count + plan->manifold_count + plan->joint_count +
           4 * plan->car_count;
}

static size_t most_constraints(const batch_plan *plan)
{
    return (size_t)plan->manifold_count + plan->joint_count + plan->car_count;
}

static size_t bundle_room_for(const batch_plan *plan)
{
    const uint32_t *sizes = kernel_1.bundle_sizes;
    size_t packed = (size_t)plan->joint_count * sizes[GROUP_JOINTS] +
                    (size_t)plan->car_count * sizes[GROUP_WHEELS] +
                    (size_t)plan->manifold_count * sizes[GROUP_PAIRS];
    return packed + packed / 2 + (plan->effort == EFFORT_DIRECT ? 0 : SPARE_BUNDLE_BYTES);
}

static direct_sizes direct_sizes_for(const batch_plan *plan)
{
    uint32_t wheels = 4 * plan->car_count;
    return (direct_sizes){
        plan->body_count, (uint32_t)most_slots(plan), plan->manifold_count + plan->joint_count + wheels,
        (size_t)ROWS_A_CONTACT * plan->manifold_count + (size_t)ROWS_A_JOINT * plan->joint_count + wheels};
}

static void take_memory(builder *b, arena *memory)
{
    const batch_plan *plan = b->plan;
    b->batch.bodies = take(memory, most_slots(plan), sizeof(solver_body));
    b->colours_taken = take(memory, most_slots(plan), sizeof(uint32_t));
    b->unsorted = take(memory, most_constraints(plan), sizeof(constraint));
    b->sorted = take(memory, most_constraints(plan), sizeof(constraint));
    b->poses = take(memory, plan->joint_count, sizeof(joint_pose));
    if (plan->effort >= EFFORT_METERED)
        b->batch.meters = take(memory, 1 + plan->body_count, sizeof(energy_meter));
    b->bundle_room = bundle_room_for(plan);
    b->batch.bundles = take(memory, b->bundle_room, 1);
    if (plan->effort == EFFORT_DIRECT)
        b->direct = take_direct_system(memory, direct_sizes_for(plan));
}

size_t batch_memory_for(const batch_plan *plan)
{
    arena sizes = {NULL};
    take_memory(&(builder){.plan = plan}, &sizes);
    return sizes.used;
}

// Each batch adds its fixed part, and rounds up each of its arrays. Any body may be a direct one by itself.
size_t most_batch_memory(batch_plan everything)
{
    size_t rounding = (size_t)MOST_BATCH_ARRAYS * ARENA_ALIGNMENT;
    size_t shared =
        ((size_t)everything.body_count + (size_t)CAR_WEIGHT * everything.car_count) / BATCH_WEIGHT +
        (size_t)2 * EFFORT_DIRECT;
    everything.effort = EFFORT_DIRECT;
    return batch_memory_for(&everything) +
           shared * (batch_memory_for(&(batch_plan){.effort = EFFORT_PASSES}) + rounding) +
           everything.body_count * (batch_memory_for(&(batch_plan){.effort = EFFORT_DIRECT}) + rounding);
}

static builder start_batch(orr_world *world, const batch_plan *plan, unsigned char *memory)
{
    builder b = {world, plan, world->dynamics->batch_rows + plan->first_body, {&world->dynamics->steps}};
    take_memory(&b, &(arena){memory});
    b.batch.dynamic_count = plan->body_count;
    b.batch.passes = plan->effort >= EFFORT_PASSES ? MANY_PASSES : 1;
    b.batch.bounces = plan->bounces;
    return b;
}

// ---- Bodies ----

static mat3 scaled_tensor(mat3 tensor, double factor)
{
    return (mat3){scale(tensor.x, factor), scale(tensor.y, factor), scale(tensor.z, factor)};
}

static uint32_t add_kinematic(builder *b, vec3 velocity, vec3 spin)
{
    assert(b->batch.body_count < most_slots(b->plan));
    b->batch.bodies[b->batch.body_count] = (solver_body){.velocity = quad_of(velocity, 0),
                                                         .spin = quad_of(spin, 0),
                                                         .rotation.w = 1,
                                                         .acceleration.w = 1,
                                                         .angular_acceleration.w = 1};
    return b->batch.body_count++;
}

static void add_body(builder *b, uint32_t row)
{
    const orr_world *world = b->world;
    const body *state = &world->bodies[row];
    const orr_entity_def *def = &definition_at(world, state->def)->def;
    const mass_properties *mass = &solid_of(world, state)->mass;
    const mat3 *axes = &world->broad.bodies[row].axes;
    body_tick *tick = &world->dynamics->ticks[row];
    assert(!state->asleep && mass->inverse_mass > 0);
    tick->place = b->batch.body_count++;

    mat3 inertia = tensor_to_world(axes, &mass->inverse_inertia);
    double inverse_mass = mass->inverse_mass;
    vec3 gravity = vector_of(tick->gravity);
    if (tick->force.w > 0) {
        double share = 1 / (1 + (double)tick->force.w);
        inertia = scaled_tensor(inertia, share);
        inverse_mass *= share;
        gravity = scale(gravity, share); // the riders' weight is among the forces
    }
    float h = b->batch.steps->h;
    float linear_damping = def->kind == ORR_BODY ? (float)def->body.linear_damping : 0;
    float angular_damping = def->kind == ORR_BODY ? (float)def->body.angular_damping : 0;
    b->batch.bodies[tick->place] = (solver_body){
        .velocity = quad_of(state->velocity, 0),
        .spin = quad_of(state->angular_velocity, 0),
        .rotation.w = 1,
        .inertia_diagonal = quad_of((vec3){inertia.x.x, inertia.y.y, inertia.z.z}, inverse_mass),
        .inertia_products = quad_of((vec3){inertia.x.y, inertia.x.z, inertia.y.z}, 0),
        .acceleration =
            quad_of(add_scaled(gravity, vector_of(tick->force), inverse_mass), 1 / (1 + h * linear_damping)),
        .angular_acceleration =
            quad_of(to_world(&inertia, vector_of(tick->torque)), 1 / (1 + h * angular_damping)),
    };
}

// 0 for what stands still. What is carried along by something stays awake.
static uint32_t slot_of(builder *b, const collider *c, body_tick *asker)
{
    const dynamics *d = b->world->dynamics;
    if (is_body(c))
        return d->ticks[c->row].place;
    vec3 velocity, spin;
    if (!d->platforms_move || !steady_motion(b->world, c, &velocity, &spin))
        return 0;
    asker->restless = true;
    return add_kinematic(b, velocity, spin);
}

// Rows keep their arms through a tick, so on a turntable a body would leave along the tangent, a little at a
// time. This bends the path of the ground under it.
static uint32_t slot_under(builder *b, const collider *ground, body_tick *tick)
{
    uint32_t slot = slot_of(b, ground, tick);
    if (slot == 0)
        return 0;
    solver_body *kinematic = &b->batch.bodies[slot];
    vec3 spin = vector_of(kinematic->spin);
    vec3 inward = cross(spin, cross(spin, sub(tick->center, center_of_mass(b->world, ground))));
    kinematic->velocity =
        quad_of(add_scaled(vector_of(kinematic->velocity), inward, -b->batch.steps->h / 2), 0);
    kinematic->acceleration = quad_of(inward, 1);
    return slot;
}

static mat3 world_tensor(const builder *b, uint32_t row, const mat3 *local, double factor)
{
    return scaled_tensor(tensor_to_world(&b->world->broad.bodies[row].axes, local), factor);
}

static void add_meters(builder *b)
{
    const body_tick *ticks = b->world->dynamics->ticks;
    energy_meter *meters = b->batch.meters;
    for (uint32_t i = 0; i < b->plan->body_count; i++) {
        uint32_t row = b->rows[i];
        const mass_properties *mass = &solid_of(b->world, &b->world->bodies[row])->mass;
        double factor = 1 + (double)ticks[row].force.w;
        meters[1 + i] =
            (energy_meter){&meters[ticks[ticks[row].parent].place].own, .mass = mass->mass * factor,
                           .inertia = world_tensor(b, row, &mass->inertia, factor)};
    }
    start_meters(&b->batch);
}

// ---- The direct solver ----

static bool order_direct_system(builder *b)
{
    clear_graph(&b->direct.graph);
    for (int id = 0; id < GROUP_COUNT; id++) {
        const group *g = &b->batch.groups[id];
        for (const constraint *c = g->items; c < g->items + g->count; c++)
            for (int end = 1; end < MAX_CONSTRAINT_BODIES; end++)
                if (is_body_slot(&b->batch, c->slots[0]) && is_body_slot(&b->batch, c->slots[end]))
                    connect_nodes(&b->direct.graph, c->slots[0] - 1, c->slots[end] - 1);
    }
    return order_matrix(&b->direct.graph, &b->direct.matrix);
}

static void add_direct_bodies(builder *b)
{
    b->batch.direct = &b->direct;
    b->batch.thinnest = DBL_MAX;
    for (uint32_t i = 0; i < b->plan->body_count; i++) {
        uint32_t row = b->rows[i];
        const body_tick *tick = &b->world->dynamics->ticks[row];
        const solid *s = solid_of(b->world, &b->world->bodies[row]);
        const energy_meter *m = &b->batch.meters[1 + i];
        b->direct.bodies[1 + i] = (direct_body){
            m->mass, m->inertia, world_tensor(b, row, &s->mass.inverse_inertia, s->mass.mass / m->mass),
            .turned = UNROTATED};
        b->batch.thinnest = minimum(b->batch.thinnest, 2 * tick->inner_radius);
        b->batch.extent += s->shape.reach;
    }
}

// ---- Constraints ----

// Gives each the first colour that none of its bodies has, and sorts them by colour.
static void colour_group(builder *b, group_id id, constraint *items, uint32_t count, int ends)
{
    uint32_t *taken = b->colours_taken;
    uint32_t starts[COLOURS + 2] = {0};
    memset(taken, 0, b->batch.body_count * sizeof *taken);
    for (constraint *c = items; c < items + count; c++) {
        uint32_t used = 0;
        for (int end = 0; end < ends; end++) {
            assert(c->slots[end] < b->batch.body_count);
            used |= taken[c->slots[end]];
        }
        c->colour = ~used ? (uint32_t)__builtin_ctz(~used) : COLOURS;
        for (int end = 0; end < ends; end++)
            taken[c->slots[end]] |= ~used & (used + 1);
        taken[0] = 0;
        starts[c->colour + 1]++;
    }
    for (int colour = 0; colour < COLOURS; colour++)
        starts[colour + 1] += starts[colour];
    for (const constraint *c = items; c < items + count; c++) {
        uint32_t at = starts[c->colour]++;
        b->sorted[at] = *c;
        b->sorted[at].colour += c->colour == COLOURS ? at : 0;
    }
    b->batch.groups[id] = (group){b->sorted, count};
    b->sorted += count;
}

static void add_joints(builder *b)
{
    dynamics *d = b->world->dynamics;
    for (uint32_t i = 0; i < b->plan->joint_count; i++) {
        const joint_tick *j = &d->batch_joints[b->plan->first_joint + i];
        b->poses[i] = pose_joint(b->world, j);
        b->unsorted[i] = (constraint){&b->poses[i]};
        for (int end = 0; end < 2; end++) {
            uint32_t slot = slot_of(b, end ? j->b : j->a, &d->ticks[j->body_row]);
            b->unsorted[i].slots[end] = slot ? slot : add_kinematic(b, ZERO, ZERO);
        }
    }
    colour_group(b, GROUP_JOINTS, b->unsorted, b->plan->joint_count, 2);
}

static void add_wheels(builder *b)
{
    uint32_t count = 0;
    for (uint32_t i = 0; count < b->plan->car_count; i++) {
        body_tick *tick = &b->world->dynamics->ticks[b->rows[i]];
        if (!tick->link)
            continue;
        constraint *c = &b->unsorted[count++];
        *c = (constraint){tick->link->rig, 0, {tick->place}};
        for (int w = 0; w < 4; w++)
            c->slots[1 + w] = slot_of(b, tick->link->grounds[w], tick);
    }
    colour_group(b, GROUP_WHEELS, b->unsorted, count, MAX_CONSTRAINT_BODIES);
}

// Contacts between moving things fill the list from its front, and static ones from its back.
static void add_contacts(builder *b)
{
    body_tick *ticks = b->world->dynamics->ticks;
    uint32_t pairs = 0, statics = b->plan->manifold_count;
    for (uint32_t i = 0; i < b->plan->body_count; i++) {
        body_tick *tick = &ticks[b->rows[i]];
        for (manifold *m = tick->manifolds; m < tick->manifolds + tick->manifold_count; m++) {
            uint32_t other = m->other_row != NO_ROW ? ticks[m->other_row].place
                             : m->advance.w > 0     ? slot_of(b, m->other, tick) // yet to be met, not ridden
                                                    : slot_under(b, m->other, tick);
            b->unsorted[other ? pairs++ : --statics] = (constraint){m, 0, {tick->place, other}};
        }
    }
    assert(pairs == statics);
    colour_group(b, GROUP_PAIRS, b->unsorted, pairs, 2);
    colour_group(b, GROUP_STATIC, b->unsorted + statics, b->plan->manifold_count - statics, 1);
}

static size_t bundle_bytes(const batch *laid_out, const kernel *k)
{
    size_t bytes = 0;
    for (int id = 0; id < GROUP_COUNT; id++) {
        const group *g = &laid_out->groups[id];
        for (uint32_t at = 0; at < g->count; at += bundle_length(g->items + at, g->count - at, k->lanes))
            bytes += k->bundle_sizes[id];
    }
    return bytes;
}

// ---- Results ----

static void keep_floats(float kept[3], quad solved)
{
    memcpy(kept, &solved, 3 * sizeof *kept);
}

static void keep_contacts(orr_world *world, uint32_t row)
{
    body_tick *tick = &world->dynamics->ticks[row];
    assert(tick->first_contact + tick->manifold_count <= row_count(world, TABLE_CONTACTS));
    contact *c = world->contacts + tick->first_contact;
    for (const manifold *m = tick->manifolds; m < tick->manifolds + tick->manifold_count; m++, c++) {
        *c = (contact){world->bodies[row].id, m->other->id, m->part, m->impulse.w != 0};
        keep_floats(c->impulse, m->impulse);
        keep_floats(c->moment, m->moment);
        quad speeds = m->speeds, pushes = m->pushes;
        tick->hit |= speeds.x + speeds.y + speeds.z + speeds.w > world->def.hit_speed;
        // A player may walk away at any time, and wakes nothing when it does.
        tick->restless |= m->other->kind == COLLIDER_PLAYER && pushes.x + pushes.y + pushes.z + pushes.w > 0;
    }
}

static void keep_joints(const builder *b)
{
    for (uint32_t i = 0; i < b->plan->joint_count; i++) {
        dynamics *d = b->world->dynamics;
        joint_tick *ends = &d->batch_joints[b->plan->first_joint + i];
        joint *j = &b->world->joints[ends->row];
        if (b->poses[i].motor.w > 0) {
            j->drive_impulse = b->poses[i].impulse.w;
            ends->broken_by = b->poses[i].broken.x * d->steps.per_h;
            d->ticks[ends->body_row].restless |= is_running(&b->poses[i]);
        }
        keep_floats(j->impulse, b->poses[i].impulse);
        keep_floats(j->friction_impulse, b->poses[i].friction_impulse);
        keep_floats(j->limit_impulses, b->poses[i].limit_impulses);
        memcpy(j->twist, &b->poses[i].twist, sizeof j->twist);
    }
}

static void keep_spin_energy(orr_world *world, uint32_t row, const solver_body *solved)
{
    const body_tick *tick = &world->dynamics->ticks[row];
    if (tick->touch_count == 0 || tick->jointed ||
        length_squared(vector_of(solved->turn)) < square(SLIGHT_TURN))
        return;
    body *b = &world->bodies[row];
    mat3 axes = axes_of(b->rotation);
    b->angular_velocity =
        cap_length(spin_after_turning(b->angular_velocity, &solid_of(world, b)->mass.inertia,
                                      &world->broad.bodies[row].axes, &axes),
                   MAX_SPIN);
}

static void keep_within_budgets(const builder *b)
{
    begin_energy_check(&b->batch);
    for (uint32_t i = 0; i < b->plan->body_count; i++) {
        const body *state = &b->world->bodies[b->rows[i]];
        const body_tick *tick = &b->world->dynamics->ticks[b->rows[i]];
        const mass_properties *mass = &solid_of(b->world, state)->mass;
        vec3 shift = add(sub(state->position, tick->center), rotate(state->rotation, mass->center));
        vec3 spin = rotate(inverse(state->rotation), state->angular_velocity);
        add_to_energy_check(&b->batch, 1 + i, shift, state->velocity,
                            (1 + (double)tick->force.w) * dot(spin, to_world(&mass->inertia, spin)) / 2);
    }
    for (uint32_t i = 0; i < b->plan->body_count; i++) {
        body *state = &b->world->bodies[b->rows[i]];
        scale_to_budget(b->batch.meters[1 + i].budget, &state->velocity, &state->angular_velocity);
    }
}

static void keep_results(const builder *b)
{
    orr_world *world = b->world;
    keep_joints(b);
    for (uint32_t i = 0; i < b->plan->body_count; i++) {
        keep_contacts(world, b->rows[i]);
        move_body(world, b->rows[i], &b->batch.bodies[1 + i]);
        keep_spin_energy(world, b->rows[i], &b->batch.bodies[1 + i]);
    }
    project_joints(world, b->plan, b->poses);
    if (b->batch.meters)
        keep_within_budgets(b);
    for (uint32_t i = 0; world->def.sleep && i < b->plan->body_count; i++)
        time_stillness(world, b->rows[i], &b->batch.bodies[1 + i]);
    for (uint32_t i = 0; i < b->plan->body_count; i++) {
        if (world->def.sleep)
            sleep_if_all_still(world, b->rows[i]);
        if (world->dynamics->ticks[b->rows[i]].restless &&
            world->broad.bodies[b->rows[i]].kind == COLLIDER_CRATE)
            bounce_off_players(world, b->rows[i]);
        place_body_collider(world, b->rows[i]);
    }
}

static void solve_batch(orr_world *world, const batch_plan *plan, unsigned char *memory)
{
    builder b = start_batch(world, plan, memory);
    add_kinematic(&b, ZERO, ZERO);
    for (uint32_t i = 0; i < plan->body_count; i++)
        add_body(&b, b.rows[i]);
    add_joints(&b);
    add_wheels(&b);
    add_contacts(&b);
    if (b.batch.meters)
        add_meters(&b);
    while (b.batch.body_count % MAX_LANES != 0)
        add_kinematic(&b, ZERO, ZERO);

    const kernel *k = world->dynamics->kernel;
    if (plan->effort == EFFORT_DIRECT && order_direct_system(&b)) {
        add_direct_bodies(&b);
        k = &kernel_direct;
    }
    while (k->narrower && bundle_bytes(&b.batch, k) > b.bundle_room)
        k = k->narrower;
    assert(bundle_bytes(&b.batch, k) <= b.bundle_room);
    k->solve(&b.batch);
    if (plan->effort >= EFFORT_PASSES)
        for (uint32_t i = 0; i < plan->body_count; i++)
            if (world->dynamics->ticks[b.rows[i]].parent == b.rows[i])
                find_second_impacts(world, &b.batch, b.rows[i]);
    keep_results(&b);
}

// The whole range's memory is this task's, so every batch uses its start, which is then in cache.
static void solve_range(void *context, uint32_t begin, uint32_t end)
{
    orr_world *world = context;
    const dynamics *d = world->dynamics;
    for (uint32_t i = begin; i < end; i++)
        solve_batch(world, &d->batches[i], d->batch_memory + d->batches[begin].memory_offset);
}

void solve_batches(orr_world *world)
{
    parallel_for(world, solve_range, world, world->dynamics->batch_count, 1);
}
