#include "sim/colliders.h"
#include "sim/dynamics/scratch.h"
#include "sim/state/record.h"

// No car's wheels are taken to reach further than this from its chassis.
#define LONGEST_WHEEL_REACH 4.0

void start_lifetime(const orr_world *world, body *b)
{
    const orr_entity_def *def = &definition_at(world, b->def)->def;
    bool mortal = def->kind == ORR_BODY && def->body.lifetime > 0;
    b->ticks_left = mortal ? (uint32_t)maximum(def->body.lifetime * world->def.tick_rate + 0.5, 1) : 0;
}

vec3 center_of_mass(const orr_world *world, const collider *c)
{
    if (!is_body(c))
        return collider_at_start(world, c)->position;
    return point_to_world(c, solid_of(world, &world->bodies[c->row])->mass.center);
}

const collider *collider_at_start(const orr_world *world, const collider *c)
{
    return c->kind == COLLIDER_PLATFORM ? &world->dynamics->platform_starts[c->row] : c;
}

bool steady_motion(const orr_world *world, const collider *c, vec3 *velocity, vec3 *spin)
{
    *velocity = *spin = ZERO;
    if (c && c->kind == COLLIDER_PLATFORM) {
        *velocity = world->platforms[c->row].velocity;
        *spin = world->platforms[c->row].angular_velocity;
    } else if (c && c->kind == COLLIDER_PLAYER) {
        const collider *ground = collider_by_id(world, world->players[c->row].ground);
        if (ground && ground->kind == COLLIDER_PLATFORM)
            *velocity = velocity_at(world, ground, c->position);
    }
    return !is_zero(*velocity) || !is_zero(*spin);
}

uint32_t wake_island(orr_world *world, uint32_t row, uint32_t *woken)
{
    body *bodies = world->bodies;
    orr_id first = bodies[row].island[0], last = bodies[row].island[1];
    uint32_t at = row, count = 0;
    world->dynamics->dormant.holds = false;
    while (at > 0 && bodies[at - 1].id >= first)
        at--;
    for (; at < row_count(world, TABLE_BODIES) && bodies[at].id <= last; at++) {
        body *b = &bodies[at];
        if (!b->asleep || b->island[0] != first)
            continue;
        b->asleep = b->island[0] = b->island[1] = b->still_ticks = 0;
        if (woken)
            woken[count] = at;
        count++;
    }
    return count;
}

void wake_body(orr_world *world, body *b)
{
    if (b->asleep)
        wake_island(world, (uint32_t)(b - world->bodies), NULL);
    b->still_ticks = 0;
}

typedef struct alarm {
    orr_world *world;
    aabb box;
} alarm;

// A car reaches as far as its wheels.
static void wake_if_inside(orr_world *world, body *b, const aabb *box)
{
    const orr_entity_def *def = &definition_at(world, b->def)->def;
    const shape *s = &solid_of(world, b)->shape;
    double margin = BODY_BOUNDS_MARGIN;
    if (def->kind == ORR_CAR)
        margin = minimum(def->car.travel + def->car.wheel_radius + magnitude(def->car.anchor_height),
                         LONGEST_WHEEL_REACH);
    aabb around = aabb_around(b->position, splat(s->reach + margin));
    if (!aabb_overlaps(&around, box))
        return;
    mat3 axes = axes_of(b->rotation);
    aabb bounds =
        aabb_grown(tight_bounds(&(collider){.shape = s, .position = b->position, .axes = axes}), margin);
    if (aabb_overlaps(&bounds, box))
        wake_body(world, b);
}

static void wake_mover(void *context, uint32_t mover)
{
    const alarm *call = context;
    const collider *c = &call->world->broad.movers[mover];
    if (is_body(c))
        wake_if_inside(call->world, &call->world->bodies[c->row], &call->box);
}

void wake_bodies_in(orr_world *world, aabb box)
{
    if (world->collider_edits == world->edits) {
        aabb wider = aabb_grown(box, LONGEST_WHEEL_REACH);
        visit_grid(&world->broad.grid, &wider, wake_mover, &(alarm){world, box});
        return;
    }
    // Between commands the grid is out of date, and a scan costs less than mending it.
    for (uint32_t row = 0; row < row_count(world, TABLE_BODIES); row++)
        wake_if_inside(world, &world->bodies[row], &box);
}

void apply_body_impulse(orr_world *world, body *b, vec3 impulse, vec3 point)
{
    const mass_properties *mass = &solid_of(world, b)->mass;
    mat3 axes = axes_of(b->rotation);
    vec3 arm = sub(sub(point, b->position), to_world(&axes, mass->center));
    vec3 spin = to_world(&axes, to_world(&mass->inverse_inertia, to_local(&axes, cross(arm, impulse))));
    b->velocity = cap_length(add_scaled(b->velocity, impulse, mass->inverse_mass), MAX_SPEED);
    b->angular_velocity = cap_length(add(b->angular_velocity, spin), MAX_SPIN);
    wake_body(world, b);
}

void apply_body_force(orr_world *world, const body *b, vec3 force, vec3 point)
{
    dynamics *d = world->dynamics;
    if (d->force_count < MAX_FORCES_A_PLAYER * world->def.limits.players)
        d->forces[d->force_count++] = (body_force){(uint32_t)(b - world->bodies), force, point};
}
