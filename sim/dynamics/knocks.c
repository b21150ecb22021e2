// Foresees the travel that blows will add to bodies within this tick, so that contacts can be found along it
// too. A guess that is too long costs only a row that stays idle, so each is the most that the blow can give.
#include <string.h>

#include "sim/dynamics/piles.h"
#include "sim/dynamics/scratch.h"
#include "sim/world/colliders.h"

// A knock counts from this share of a body's inner radius, and replaces another if it is so much longer.
#define LEAST_SHARE 0.25
#define GROWTH 1.25
// Over all manifolds, up the rows and down them in turn.
#define MAX_SWEEPS 4

static double mass_in_row(const orr_world *world, uint32_t row)
{
    return row == NO_ROW ? 1e30 : solid_of(world, &world->bodies[row])->mass.mass;
}

// `mass` is what struck first, which is behind the blow however many bodies pass it on.
static bool give_knock(orr_world *world, uint32_t row, vec3 direction, double distance, double mass)
{
    dynamics *d = world->dynamics;
    if (row == NO_ROW || distance <= SPECULATIVE_MARGIN || d->ticks[row].crowded)
        return false;
    distance *= minimum(2 * mass / (mass + mass_in_row(world, row)), 1);
    if (distance <= maximum(LEAST_SHARE * d->ticks[row].inner_radius, SPECULATIVE_MARGIN))
        return false;
    if (!d->any_knock)
        memset(d->knocks, 0, row_count(world, TABLE_BODIES) * sizeof *d->knocks);
    d->any_knock = true;
    knock *k = &d->knocks[row];
    if (distance <= GROWTH * k->distance)
        return false;
    *k = (knock){scale(direction, distance), distance, mass, .is_new = true};
    return true;
}

// How far the deepest point would end inside the other, with no knocks. Negative if it stays clear.
static double overshoot_of(const orr_world *world, uint32_t row, const manifold *m)
{
    const body *a = &world->bodies[row];
    vec3 normal = vector_of(m->normal), velocity, spin;
    if (m->other_row == NO_ROW) {
        steady_motion(world, m->other, &velocity, &spin);
    } else {
        velocity = world->bodies[m->other_row].velocity;
        spin = world->bodies[m->other_row].angular_velocity;
    }
    double linear = dot(sub(add(velocity, cross(spin, vector_of(m->offset))), a->velocity), normal);
    vec3 lever = cross(normal, sub(a->angular_velocity, spin));
    double most = -DBL_MAX;
    for (const quad *p = m->points; p < m->points + PATCH_POINTS && p->w < NO_POINT; p++)
        most = maximum(most, (linear - dot(vector_of(*p), lever)) * world->dt - maximum(p->w, 0));
    return most;
}

static void strike(orr_world *world, uint32_t row, const manifold *m)
{
    double overshoot = overshoot_of(world, row, m);
    vec3 normal = vector_of(m->normal);
    give_knock(world, row, normal, overshoot, mass_in_row(world, m->other_row));
    give_knock(world, m->other_row, negate(normal), overshoot, mass_in_row(world, row));
}

// A knocked body slides along what it can't move, and knocks whatever else is in its way.
static bool pass_on(orr_world *world, uint32_t row, const manifold *m)
{
    static const knock none = {.distance = 0};
    knock *a = &world->dynamics->knocks[row];
    knock b = m->other_row == NO_ROW ? none : world->dynamics->knocks[m->other_row];
    vec3 normal = vector_of(m->normal);
    double by_a = -dot(a->travel, normal), by_b = dot(b.travel, normal);
    if (by_a <= SPECULATIVE_MARGIN && by_b <= SPECULATIVE_MARGIN)
        return false;
    double overshoot = overshoot_of(world, row, m);
    if (m->other_row == NO_ROW) {
        double blocked = clamp(overshoot + by_a, 0, by_a);
        a->travel = add_scaled(a->travel, normal, blocked);
        a->is_new |= blocked > SPECULATIVE_MARGIN;
        return blocked > SPECULATIVE_MARGIN;
    }
    bool to_b = by_a > 0 && give_knock(world, m->other_row, negate(normal),
                                       minimum(overshoot + by_a, a->distance), a->mass);
    bool to_a = by_b > 0 && give_knock(world, row, normal, minimum(overshoot + by_b, b.distance), b.mass);
    return to_a || to_b;
}

static bool sweep_manifolds(orr_world *world, bool downward)
{
    const dynamics *d = world->dynamics;
    bool changed = false;
    for (uint32_t i = 0; i < d->awake_count; i++) {
        uint32_t row = d->awake[downward ? d->awake_count - 1 - i : i];
        const body_tick *tick = &d->ticks[row];
        for (const manifold *m = tick->manifolds; m < tick->manifolds + tick->manifold_count; m++)
            changed |= pass_on(world, row, m);
    }
    return changed;
}

// So that the bodies along the knock find it. The solver's results replace these bounds.
static void widen_bounds(orr_world *world, uint32_t row)
{
    collider *c = &world->broad.bodies[row];
    vec3 travel = world->dynamics->knocks[row].travel;
    c->bounds = aabb_swept(c->bounds, travel);
    note_mover_bounds(&world->broad, c, ZERO);
}

// A pair belongs to the body with the higher row.
static void mark_owners(orr_world *world, uint32_t row)
{
    const collider *self = &world->broad.bodies[row];
    knock *knocks = world->dynamics->knocks;
    collider_list nearby;
    find_few_near_mover(&world->broad, self, self->bounds, COLLIDERS_BODIES, CROWD, &nearby);
    for (uint32_t i = 0; i < nearby.count; i++)
        if (nearby.items[i]->row > row && !world->bodies[nearby.items[i]->row].asleep)
            knocks[nearby.items[i]->row].outdates_manifolds = true;
    knocks[row].outdates_manifolds = true;
    knocks[row].is_new = false;
}

bool foresee_knocks(orr_world *world)
{
    dynamics *d = world->dynamics;
    const uint32_t *end = d->awake + d->awake_count;
    for (const uint32_t *row = d->awake; row < end; row++) {
        body_tick *tick = &d->ticks[*row];
        for (uint32_t i = 0; tick->may_strike && i < tick->manifold_count; i++)
            strike(world, *row, &tick->manifolds[i]);
        tick->may_strike = false;
    }
    if (!d->any_knock)
        return false;
    for (int sweep = 0; sweep < MAX_SWEEPS && sweep_manifolds(world, sweep % 2); sweep++)
        continue;
    bool any_new = false;
    for (const uint32_t *row = d->awake; row < end; row++) {
        if (d->knocks[*row].is_new) {
            widen_bounds(world, *row);
            any_new = true;
        }
    }
    update_neighbours(&world->broad);
    for (const uint32_t *row = d->awake; row < end; row++)
        if (d->knocks[*row].is_new)
            mark_owners(world, *row);
    return any_new;
}
