// Chooses how hard the solver works on each island, from the state alone.
#include "sim/dynamics/scratch.h"

// A contact is struck, or loaded, if it would give the lighter of its bodies this acceleration, in m/s².
#define STRAIN 400
// A turn in one tick, in radians, over which the arms of a body's contacts go stale.
#define TUMBLE 0.1
// In an island of so many bodies, one pass takes too long to reach from end to end, and it starts to sway.
#define LARGE_ISLAND 32
// Passes can't hold a body that bears more than this many times its own mass,
#define HEAVY_LOAD 24
// or a stack that has this share of the load that would buckle soft contacts,
#define BUCKLING_SHARE 0.1
// or a blow that goes on for this share of a body's thickness while they pass it on,
#define CRUSHING_SHARE 0.1
// or the joints of a ragdoll that is struck at this speed.
#define TEARING_SPEED 8.0
// Once this many bodies roll, and a quarter of their island, it is no stack but a collapse. There the direct
// solver would take many iterations to no visible end.
#define COLLAPSE_BODIES 6
#define ROLLING_SPEED 0.1
// Likewise if as many are deep in others, and there are this many manifolds to a body.
#define TANGLED_MANIFOLDS 2

// What an island's bodies and contacts come to.
typedef struct island_load {
    uint32_t bodies, rolling;
    double mass, heaviest, thickness; // the last is a sum
    double lightest, thinnest;        // of the bodies that others may squeeze
    double low, high;                 // of centres, along gravity and times its strength
    double closing, bone_closing;     // the fastest that two bodies meet, and a bone and anything
    effort least;
    bool bounces;
} island_load;

static void raise_effort(island_load *load, effort least)
{
    load->least = least > load->least ? least : load->least;
}

static double mass_at(const orr_world *world, uint32_t row)
{
    return solid_of(world, &world->bodies[row])->mass.mass;
}

// ---- Contacts ----

static bool is_fast(const orr_world *world, uint32_t row)
{
    const body *b = &world->bodies[row];
    double reach = world->broad.bodies[row].shape->reach;
    return length_squared(b->velocity) + length_squared(b->angular_velocity) * square(reach) >
           square(BOUNCE_SPEED / 4);
}

// Of its fastest point that may meet in this tick, once it has fallen across its gap.
static double closing_speed(const orr_world *world, uint32_t row, const manifold *m)
{
    const body *a = &world->bodies[row];
    vec3 normal = vector_of(m->normal), velocity, spin;
    double pull = 0;
    if (m->other_row == NO_ROW) {
        steady_motion(world, m->other, &velocity, &spin);
        pull = -dot(vector_of(world->dynamics->ticks[row].gravity), normal);
    } else {
        velocity = world->bodies[m->other_row].velocity;
        spin = world->bodies[m->other_row].angular_velocity;
    }
    double linear = dot(sub(add(velocity, cross(spin, vector_of(m->offset))), a->velocity), normal);
    vec3 lever = cross(normal, sub(spin, a->angular_velocity));
    double squared = 0;
    for (const quad *p = m->points; p < m->points + PATCH_POINTS && p->w < NO_POINT; p++) {
        double speed = linear + dot(vector_of(*p), lever);
        if (speed > 0)
            squared = maximum(squared, square(speed) + 2 * pull * maximum(p->w, 0));
    }
    return sqrt(squared);
}

// That knocks add to a pair of bodies, as when a falling stack lands.
static double knocked_speed(const orr_world *world, uint32_t row, const manifold *m)
{
    const dynamics *d = world->dynamics;
    if (!d->any_knock || m->other_row == NO_ROW || world->broad.bodies[row].owner == m->other->owner)
        return 0;
    vec3 normal = vector_of(m->normal);
    return maximum(-dot(d->knocks[row].travel, normal), dot(d->knocks[m->other_row].travel, normal)) /
           world->dt;
}

static void add_blow(const orr_world *world, uint32_t row, const manifold *m, island_load *load)
{
    double closing = closing_speed(world, row, m);
    bool is_bone = (world->broad.bodies[row].kind | m->other->kind) & COLLIDER_BONE;
    load->bounces |= m->offset.w > 0 && closing > BOUNCE_SPEED;
    closing = maximum(closing, knocked_speed(world, row, m));
    if (closing <= STRAIN * world->dynamics->steps.h)
        return;
    // Alone on the level, a body needs no more than one pass.
    raise_effort(load, m->other_row != NO_ROW || is_bone ? EFFORT_PASSES : EFFORT_METERED);
    if (m->other_row != NO_ROW)
        load->closing = maximum(load->closing, closing);
    if (is_bone)
        load->bone_closing = maximum(load->bone_closing, closing);
}

static void add_contacts(const orr_world *world, uint32_t row, island_load *load)
{
    const dynamics *d = world->dynamics;
    const body_tick *tick = &d->ticks[row];
    for (const manifold *m = tick->manifolds; m < tick->manifolds + tick->manifold_count; m++) {
        bool paired = m->other_row != NO_ROW;
        if (tick->fast || m->offset.w > 0 || (paired ? d->ticks[m->other_row].fast : d->platforms_move))
            add_blow(world, row, m, load);
        if (paired && dot(vector_of(m->impulse), vector_of(m->normal)) >
                          STRAIN * d->steps.h * minimum(mass_at(world, row), mass_at(world, m->other_row)))
            raise_effort(load, EFFORT_PASSES);
    }
}

// ---- Bodies ----

static void add_body(const orr_world *world, uint32_t row, const body_tick *first, island_load *load)
{
    const body_tick *tick = &world->dynamics->ticks[row];
    const collider *self = &world->broad.bodies[row];
    double mass = mass_at(world, row) * (1 + tick->force.w);
    double height = dot(sub(first->center, tick->center), vector_of(first->gravity));
    load->bodies++;
    load->mass += mass;
    load->thickness += 2 * tick->inner_radius;
    load->low = minimum(load->low, height);
    load->high = maximum(load->high, height);
    double spin_squared = length_squared(world->bodies[row].angular_velocity);
    if (self->kind != COLLIDER_BONE) {
        load->heaviest = maximum(load->heaviest, mass);
        load->rolling += spin_squared * square(self->shape->reach) > square(ROLLING_SPEED);
    }
    if (tick->touch_count > 1 && tick->touches_body) {
        load->lightest = minimum(load->lightest, mass);
        load->thinnest = minimum(load->thinnest, 2 * tick->inner_radius);
    }
    if (tick->fast && tick->touch_count > 0 && self->shape->type != ORR_SPHERE &&
        spin_squared * square(world->dt) > square(TUMBLE))
        raise_effort(load, EFFORT_METERED);
}

// A column of n bodies of height s, on springs of angular frequency ω, buckles when n³ g = ω² s. Passes take
// about as many rounds to stop a heavy body through a light one as the ratio of their masses.
static bool overwhelms_passes(const orr_world *world, const body_tick *first, const island_load *load)
{
    if (load->lightest == DBL_MAX || (load->rolling >= COLLAPSE_BODIES && 4 * load->rolling >= load->bodies))
        return false;
    double gravity = length(vector_of(first->gravity));
    double height = gravity > 0 ? (load->high - load->low) / gravity : 0;
    double levels = minimum(1 + height * load->bodies / load->thickness, load->bodies);
    double mass_ratio = minimum(load->mass, levels * load->heaviest) / load->lightest;
    double stiffness = square(2 * PI * CONTACT_HERTZ) * load->thinnest;
    double crush = load->closing * world->dynamics->steps.h * mass_ratio / MANY_PASSES;
    return mass_ratio > HEAVY_LOAD || mass_ratio * square(levels) * gravity > BUCKLING_SHARE * stiffness ||
           crush > CRUSHING_SHARE * load->thinnest;
}

// Plates that were put through each other have no rigid answer, and looking for one costs a hundred ticks.
static bool is_tangled(const body_tick *ticks, uint32_t first_row, uint32_t bodies)
{
    uint32_t squeezed = 0, manifolds = 0;
    for (uint32_t row = first_row; row != NO_ROW; row = ticks[row].next) {
        squeezed += ticks[row].squeezed;
        manifolds += ticks[row].manifold_count;
    }
    return squeezed >= COLLAPSE_BODIES && 4 * squeezed >= bodies && manifolds > TANGLED_MANIFOLDS * bodies;
}

static void choose_effort(orr_world *world, uint32_t first_row)
{
    body_tick *ticks = world->dynamics->ticks, *first = &ticks[first_row];
    island_load load = {.lightest = DBL_MAX, .thinnest = DBL_MAX, .least = first->effort};
    for (uint32_t row = first_row; row != NO_ROW; row = ticks[row].next) {
        add_body(world, row, first, &load);
        add_contacts(world, row, &load);
    }
    if (load.bounces || load.bodies >= LARGE_ISLAND)
        raise_effort(&load, EFFORT_PASSES);
    if (load.bone_closing > TEARING_SPEED ||
        (overwhelms_passes(world, first, &load) && !is_tangled(ticks, first_row, load.bodies)))
        raise_effort(&load, EFFORT_DIRECT);
    // Nothing would be done with the meter of a car that is alone.
    first->effort = load.least == EFFORT_METERED && first->link ? EFFORT_PLAIN : load.least;
    first->bounces = load.bounces;
}

// ---- What touches what ----

static void count_touch(orr_world *world, uint32_t row, const collider *other)
{
    body_tick *ticks = world->dynamics->ticks;
    ticks[row].touch_count++;
    if (is_body(other) && other->owner != world->broad.bodies[row].owner) {
        ticks[other->row].touch_count++;
        ticks[row].touches_body = ticks[other->row].touches_body = true;
    }
}

static void count_touches(orr_world *world, uint32_t row)
{
    const body_tick *tick = &world->dynamics->ticks[row];
    for (uint32_t i = 0; i < tick->manifold_count; i++)
        if (i == 0 || tick->manifolds[i].other != tick->manifolds[i - 1].other)
            count_touch(world, row, tick->manifolds[i].other);
    for (int w = 0; tick->link && w < 4; w++)
        if (is_body(tick->link->grounds[w]))
            count_touch(world, row, tick->link->grounds[w]);
}

// Once a ragdoll is struck, its limbs whirl or are caught for some ticks more.
static bool is_tearing(const orr_world *world, const joint_tick *j)
{
    const body_tick *ticks = world->dynamics->ticks;
    return (ticks[j->a->row].fast || ticks[j->b->row].fast) &&
           length_squared(sub(world->bodies[j->a->row].velocity, world->bodies[j->b->row].velocity)) >
               square(TEARING_SPEED);
}

// Most cars are, and whatever is in flight.
static bool is_untouched(const body_tick *tick, uint32_t row)
{
    return tick->manifold_count == 0 && tick->parent == row && tick->next == NO_ROW;
}

void choose_efforts(orr_world *world)
{
    dynamics *d = world->dynamics;
    for (const uint32_t *row = d->awake; row < d->awake + d->awake_count; row++) {
        body_tick *tick = &d->ticks[*row];
        tick->touch_count = 0;
        tick->touches_body = tick->jointed = tick->bounces = tick->fast = false;
        tick->effort = EFFORT_PLAIN;
        if (!is_untouched(tick, *row))
            tick->fast = is_fast(world, *row);
    }
    for (const joint_tick *j = d->joints; j < d->joints + d->joint_count; j++) {
        d->ticks[j->body_row].jointed = d->ticks[is_body(j->b) ? j->b->row : j->body_row].jointed = true;
        if (world->joints[j->row].is_entity || is_tearing(world, j))
            d->ticks[d->ticks[j->body_row].parent].effort = EFFORT_DIRECT;
    }
    // Backward, so that an island's lowest row comes once all its touches are counted.
    for (uint32_t i = d->awake_count; i-- > 0;) {
        uint32_t row = d->awake[i];
        if (is_untouched(&d->ticks[row], row))
            continue;
        count_touches(world, row);
        if (d->ticks[row].parent == row)
            choose_effort(world, row);
    }
}
