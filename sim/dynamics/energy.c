#include "sim/dynamics/energy.h"

#include "sim/dynamics/batch.h"

// A tick that gains less than this, in joules for each kg, and this share of what it has, is let be.
#define SLIGHT_GAIN 1e-5
#define SLIGHT_SHARE 1e-5

static double spin_energy_of(const mat3 *inertia, vec3 spin)
{
    return dot(spin, to_world(inertia, spin)) / 2;
}

static double kinetic_energy(const energy_meter *m, quad velocity, quad spin)
{
    return m->mass * length_squared(sub(vector_of(velocity), m->budget->frame)) / 2 +
           spin_energy_of(&m->inertia, vector_of(spin));
}

static double duration_of(const batch *b)
{
    return b->steps->count / (double)b->steps->per_h;
}

// ---- Starting ----

static void add_support(energy_budget *island, const solver_body *support)
{
    vec3 velocity = vector_of(support->velocity);
    island->carried |=
        !is_zero(vector_of(support->spin)) || (island->supported && !is_zero(sub(velocity, island->frame)));
    island->frame = velocity;
    island->supported = true;
}

static bool gives_energy(const joint_pose *pose)
{
    return is_running(pose) || pose->spring.y > 0;
}

static void add_supports(const batch *b, group_id id)
{
    const group *g = &b->groups[id];
    for (const constraint *c = g->items; c < g->items + g->count; c++) {
        int own = is_body_slot(b, c->slots[0]) ? 0 : 1;
        energy_budget *island = b->meters[c->slots[own]].budget;
        island->joint_count += id == GROUP_JOINTS;
        island->driven |= id == GROUP_WHEELS || (id == GROUP_JOINTS && gives_energy(c->record));
        for (int end = 0; end < (id == GROUP_WHEELS ? MAX_CONSTRAINT_BODIES : 2); end++) {
            if (!is_body_slot(b, c->slots[end]))
                add_support(island, &b->bodies[c->slots[end]]);
            else if (id == GROUP_JOINTS)
                b->meters[c->slots[end]].jointed = true;
        }
    }
}

void start_meters(const batch *b)
{
    for (int id = 0; id < GROUP_COUNT; id++)
        add_supports(b, id);
    for (uint32_t slot = 1; is_body_slot(b, slot); slot++) {
        const energy_meter *m = &b->meters[slot];
        const solver_body *body = &b->bodies[slot];
        energy_budget *island = m->budget;
        island->mass += m->mass;
        vec3 coasted = add_scaled(vector_of(body->velocity), vector_of(body->acceleration), duration_of(b));
        if (!island->supported)
            island->frame = add_scaled(island->frame, sub(coasted, island->frame), m->mass / island->mass);
    }
    for (uint32_t slot = 1; is_body_slot(b, slot); slot++) {
        energy_meter *m = &b->meters[slot];
        m->start_velocity = b->bodies[slot].velocity;
        m->start_energy = kinetic_energy(m, m->start_velocity, b->bodies[slot].spin);
    }
}

// What it had, and the work of forces since. A body that is lifted out of an overlap may pay for that with
// its own speed, but not with its neighbours'.
static double allowed_energy(const batch *b, uint32_t slot, vec3 shift)
{
    const energy_meter *m = &b->meters[slot];
    const solver_body *body = &b->bodies[slot];
    vec3 frame = m->budget->frame, moved = add_scaled(shift, frame, -duration_of(b));
    double work = m->mass * dot(vector_of(body->acceleration), moved) +
                  dot(to_world(&m->inertia, vector_of(body->angular_acceleration)), vector_of(body->turn));
    // Damping draws it to the world's rest, which in a moving frame is a wind.
    double damping = (1 / (double)body->acceleration.w - 1) * b->steps->per_h;
    work += m->mass * damping * sqrt(length_squared(frame) * length_squared(moved));
    return maximum(m->start_energy + work, 0) * (1 + SLIGHT_SHARE) + SLIGHT_GAIN * m->mass;
}

static bool is_closed(const energy_budget *island)
{
    return !island->carried && !island->driven;
}

// ---- Cutting a change back ----

void begin_energy_check(const batch *b)
{
    for (uint32_t slot = 1; is_body_slot(b, slot); slot++) {
        energy_budget *island = &b->meters[slot].own;
        island->allowed = island->held = island->slope = island->curvature = 0;
    }
}

void note_velocities(const batch *b)
{
    for (uint32_t slot = 1; is_body_slot(b, slot); slot++) {
        b->meters[slot].velocity = b->bodies[slot].velocity;
        b->meters[slot].spin = b->bodies[slot].spin;
    }
}

double noted_energy(const energy_meter *m)
{
    return kinetic_energy(m, m->velocity, m->spin);
}

static void measure_change(const batch *b)
{
    begin_energy_check(b);
    for (uint32_t slot = 1; is_body_slot(b, slot); slot++) {
        const energy_meter *m = &b->meters[slot];
        vec3 velocity = vector_of(m->velocity), spin = vector_of(m->spin);
        vec3 linear = sub(vector_of(b->bodies[slot].velocity), velocity);
        vec3 angular = sub(vector_of(b->bodies[slot].spin), spin);
        vec3 impulse = scale(linear, m->mass), moment = to_world(&m->inertia, angular);
        m->budget->slope += dot(sub(velocity, m->budget->frame), impulse) + dot(spin, moment);
        m->budget->curvature += dot(linear, impulse) + dot(angular, moment);
    }
}

static quad part_way(quad from, quad to, double share)
{
    return quad_of(add_scaled(vector_of(from), sub(vector_of(to), vector_of(from)), share), 0);
}

static void keep_share(const batch *b, uint32_t slot, double share)
{
    solver_body *body = &b->bodies[slot];
    body->inertia_products.w = (float)share;
    if (share < 1) {
        body->velocity = part_way(b->meters[slot].velocity, body->velocity, share);
        body->spin = part_way(b->meters[slot].spin, body->spin, share);
    }
}

static double warm_start_share(const energy_budget *island)
{
    if (island->carried || island->slope + island->curvature / 2 <= SLIGHT_REBOUND * island->mass)
        return 1;
    return island->slope < 0 ? -island->slope / island->curvature : 0;
}

void limit_warm_start(const batch *b)
{
    measure_change(b);
    for (uint32_t slot = 1; is_body_slot(b, slot); slot++)
        keep_share(b, slot, warm_start_share(b->meters[slot].budget));
}

static double bounce_share(const energy_budget *island)
{
    double room = maximum(island->allowed - island->held, 0);
    if (!is_closed(island) || island->slope + island->curvature / 2 <= room || island->curvature <= 0)
        return 1;
    return (sqrt(square(island->slope) + 2 * island->curvature * room) - island->slope) / island->curvature;
}

void limit_bounce(const batch *b)
{
    measure_change(b);
    for (uint32_t slot = 1; is_body_slot(b, slot); slot++) {
        const energy_meter *m = &b->meters[slot];
        m->budget->allowed += allowed_energy(b, slot, vector_of(b->bodies[slot].shift));
        m->budget->held += noted_energy(m);
    }
    for (uint32_t slot = 1; is_body_slot(b, slot); slot++)
        keep_share(b, slot, bounce_share(b->meters[slot].budget));
}

// ---- As the tick ends ----

void add_to_energy_check(const batch *b, uint32_t slot, vec3 shift, vec3 velocity, double spin_energy)
{
    const energy_meter *m = &b->meters[slot];
    m->budget->allowed += allowed_energy(b, slot, shift);
    // Stepping takes a little from a pendulum while it gathers speed downward, and gives it back afterwards.
    // A chain does without, since its links could pass the excess to each other.
    vec3 gained = sub(velocity, vector_of(m->start_velocity));
    if (m->jointed && m->budget->joint_count == 1)
        m->budget->allowed -=
            m->mass * b->steps->h / 2 * dot(vector_of(b->bodies[slot].acceleration), gained);
    m->budget->held += m->mass * length_squared(sub(velocity, m->budget->frame)) / 2 + spin_energy;
}

// Slowing everything alike keeps every contact and joint as it was solved.
void scale_to_budget(const energy_budget *island, vec3 *velocity, vec3 *spin)
{
    if (!is_closed(island) || !(island->held > maximum(island->allowed, 0)))
        return;
    double share = sqrt(maximum(island->allowed, 0) / island->held);
    *velocity = add(add_scaled(island->frame, sub(*velocity, island->frame), share), ZERO);
    *spin = add(scale(*spin, share), ZERO);
}

// A spin that turned with the body would have just the solver's energy, so the answer is on the way to that.
vec3 spin_after_turning(vec3 spin, const mat3 *inertia, const mat3 *old_axes, const mat3 *new_axes)
{
    vec3 solved = to_local(old_axes, spin), away = sub(to_local(new_axes, spin), solved);
    double slope = dot(solved, to_world(inertia, away)), curvature = spin_energy_of(inertia, away);
    if (slope + curvature <= SLIGHT_SHARE * spin_energy_of(inertia, solved))
        return spin;
    return add(to_world(new_axes, add_scaled(solved, away, maximum(-slope / curvature, 0))), ZERO);
}
