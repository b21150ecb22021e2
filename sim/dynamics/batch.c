// Lays each batch out for the kernel, and takes its results back into the state.
//
// A constraint's colour depends only on the earlier constraints of its own bodies. So an island's result owes
// nothing to the islands that share its batch, or to the threads that share the work.
#include <assert.h>
#include <string.h>

#include "sim/dynamics/scratch.h"
#include "sim/world/colliders.h"

// Past these, each constraint has a colour of its own.
#define COLOURS 32
// For the lanes that are left empty at the end of each colour. A batch that needs more runs narrower.
#define SPARE_BUNDLE_BYTES 65536

#define STRAINED_PASSES 4

typedef struct builder {
    orr_world *world;
    const batch_plan *plan;
    const uint32_t *rows;
    batch batch;
    joint_pose *poses;
    constraint *unsorted, *sorted;
    uint32_t *colours_taken; // by slot
    size_t bundle_room;
} builder;

static size_t aligned(size_t size)
{
    return (size + 63) / 64 * 64;
}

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
    return packed + packed / 2 + SPARE_BUNDLE_BYTES;
}

size_t batch_memory_for(const batch_plan *plan)
{
    return aligned(most_slots(plan) * sizeof(solver_body)) + aligned(most_slots(plan) * sizeof(uint32_t)) +
           aligned((1 + plan->body_count) * sizeof(rebound_guard)) +
           2 * aligned(most_constraints(plan) * sizeof(constraint)) +
           aligned(plan->joint_count * sizeof(joint_pose)) + aligned(bundle_room_for(plan));
}

static void *take(unsigned char **memory, size_t size)
{
    void *taken = *memory;
    *memory += aligned(size);
    return taken;
}

static builder start_batch(orr_world *world, const batch_plan *plan, unsigned char *memory)
{
    builder b = {world, plan, world->dynamics->batch_rows + plan->first_body, {&world->dynamics->steps}};
    b.batch.bodies = take(&memory, most_slots(plan) * sizeof(solver_body));
    b.colours_taken = take(&memory, most_slots(plan) * sizeof(uint32_t));
    b.unsorted = take(&memory, most_constraints(plan) * sizeof(constraint));
    b.sorted = take(&memory, most_constraints(plan) * sizeof(constraint));
    b.poses = take(&memory, plan->joint_count * sizeof(joint_pose));
    b.batch.guards = take(&memory, (1 + plan->body_count) * sizeof(rebound_guard));
    b.batch.bundles = memory;
    b.batch.passes = plan->strained ? STRAINED_PASSES : 1;
    b.bundle_room = bundle_room_for(plan);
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

static inline mat3 tensor_to_world(const mat3 *axes, const mat3 *local)
{
    mat3 half = {to_world(axes, local->x), to_world(axes, local->y), to_world(axes, local->z)};
    return (mat3){to_world(&half, (vec3){axes->x.x, axes->y.x, axes->z.x}),
                  to_world(&half, (vec3){axes->x.y, axes->y.y, axes->z.y}),
                  to_world(&half, (vec3){axes->x.z, axes->y.z, axes->z.z})};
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
    asker->restless = d->ticks[asker->parent].carried = true;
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

// What a moving platform touches may rightly gain energy.
static void add_guards(builder *b)
{
    const body_tick *ticks = b->world->dynamics->ticks;
    b->batch.guards[0].island = 0;
    for (uint32_t i = 0; i < b->plan->body_count; i++) {
        uint32_t row = b->rows[i];
        const body_tick *island = &ticks[ticks[row].parent];
        const mass_properties *mass = &solid_of(b->world, &b->world->bodies[row])->mass;
        mat3 inertia = tensor_to_world(&b->world->broad.bodies[row].axes, &mass->inertia);
        double mass_factor = 1 + (double)ticks[row].force.w;
        b->batch.guards[1 + i] =
            (rebound_guard){island->carried ? 0 : island->place, .mass = mass->mass * mass_factor,
                            .inertia = scaled_tensor(inertia, mass_factor)};
    }
    b->batch.guard_count = 1 + b->plan->body_count;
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
            uint32_t other =
                m->other_row != NO_ROW ? ticks[m->other_row].place : slot_under(b, m->other, tick);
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
        joint *j = &b->world->joints[b->world->dynamics->batch_joints[b->plan->first_joint + i].row];
        keep_floats(j->impulse, b->poses[i].impulse);
        keep_floats(j->friction_impulse, b->poses[i].friction_impulse);
        keep_floats(j->limit_impulses, b->poses[i].limit_impulses);
    }
}

static void keep_results(const builder *b)
{
    orr_world *world = b->world;
    keep_joints(b);
    for (uint32_t i = 0; i < b->plan->body_count; i++) {
        keep_contacts(world, b->rows[i]);
        move_body(world, b->rows[i], &b->batch.bodies[1 + i]);
        if (world->def.sleep)
            time_stillness(world, b->rows[i], &b->batch.bodies[1 + i]);
    }
    for (uint32_t i = 0; i < b->plan->body_count; i++) {
        if (world->def.sleep)
            sleep_if_all_still(world, b->rows[i]);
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
    if (plan->strained)
        add_guards(&b);
    while (b.batch.body_count % MAX_LANES != 0)
        add_kinematic(&b, ZERO, ZERO);

    const kernel *k = world->dynamics->kernel;
    while (k->narrower && bundle_bytes(&b.batch, k) > b.bundle_room)
        k = k->narrower;
    assert(bundle_bytes(&b.batch, k) <= b.bundle_room);
    k->solve(&b.batch);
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
