// Islands fall asleep whole, and wake whole.
#include <assert.h>

#include "sim/dynamics/scratch.h"
#include "sim/world/colliders.h"

#define SLEEP_SPEED 0.05
#define SLEEP_SECONDS 0.5
// A body that rests on more than four points twitches as they take turns. Under this speed, that sets its
// count of still ticks back by a little and not to zero.
#define TWITCH_SPEED 0.15
#define TWITCH_TICKS 2
// No car's wheels are taken to reach further than this from its chassis.
#define LONGEST_WHEEL_REACH 4.0

// ---- Falling asleep ----

static double squared_speed(vec3 linear, vec3 angular, double reach)
{
    return length_squared(linear) + length_squared(angular) * square(reach);
}

// The shift counts too: an overlap is undone with no speed to show for it.
void time_stillness(orr_world *world, uint32_t row, const solver_body *solved)
{
    body *b = &world->bodies[row];
    body_tick *tick = &world->dynamics->ticks[row], *island = &world->dynamics->ticks[tick->parent];
    double reach = world->broad.bodies[row].shape->reach;
    double squared = maximum(squared_speed(b->velocity, b->angular_velocity, reach),
                             squared_speed(vector_of(solved->shift), vector_of(solved->turn), reach) *
                                 square(world->def.tick_rate));
    uint32_t needed = (uint32_t)(SLEEP_SECONDS * world->def.tick_rate);
    bool falls = !island->held && !is_zero(vector_of(solved->acceleration));
    if (tick->restless || falls || squared >= square(TWITCH_SPEED))
        b->still_ticks = 0;
    else if (squared >= square(SLEEP_SPEED))
        b->still_ticks = b->still_ticks > TWITCH_TICKS ? b->still_ticks - TWITCH_TICKS : 0;
    else
        b->still_ticks = b->still_ticks < needed ? b->still_ticks + 1 : needed;
    island->restless |= b->still_ticks < needed;
}

void sleep_if_all_still(orr_world *world, uint32_t row)
{
    const body_tick *ticks = world->dynamics->ticks;
    uint32_t first = ticks[row].parent;
    assert(first <= row && row <= ticks[first].last);
    if (ticks[first].restless)
        return;
    body *b = &world->bodies[row];
    b->asleep = 1;
    b->island[0] = world->bodies[first].id;
    b->island[1] = world->bodies[ticks[first].last].id;
    b->velocity = b->angular_velocity = ZERO;
}

// ---- Waking ----

uint32_t wake_island(orr_world *world, uint32_t row, uint32_t *woken)
{
    body *bodies = world->bodies;
    assert(row < row_count(world, TABLE_BODIES) && bodies[row].asleep);
    orr_id first = bodies[row].island[0], last = bodies[row].island[1];
    uint32_t at = row, count = 0;
    world->dynamics->all_asleep.holds = false;
    while (at > 0 && bodies[at - 1].id >= first)
        at--;
    for (; at < row_count(world, TABLE_BODIES) && bodies[at].id <= last; at++) {
        body *b = &bodies[at];
        if (b->asleep != BODY_ASLEEP || b->island[0] != first)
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
    if (b->asleep == BODY_ASLEEP)
        wake_island(world, (uint32_t)(b - world->bodies), NULL);
    b->still_ticks = 0;
}

typedef struct wake_query {
    orr_world *world;
    aabb box;
} wake_query;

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

static bool needs_waking(const body *b)
{
    return b->asleep || b->still_ticks > 0;
}

static void wake_mover(void *context, uint32_t mover)
{
    const wake_query *query = context;
    const collider *c = &query->world->broad.movers[mover];
    if (is_body(c) && needs_waking(&query->world->bodies[c->row]))
        wake_if_inside(query->world, &query->world->bodies[c->row], &query->box);
}

void wake_bodies_in(orr_world *world, aabb box)
{
    if (world->collider_edits == world->edits) {
        aabb wider = aabb_grown(box, LONGEST_WHEEL_REACH);
        visit_movers(&world->broad, &wider, wake_mover, &(wake_query){world, box});
        return;
    }
    // Between commands the grid is out of date, and a scan costs less than mending it.
    for (uint32_t row = 0; row < row_count(world, TABLE_BODIES); row++)
        if (needs_waking(&world->bodies[row]))
            wake_if_inside(world, &world->bodies[row], &box);
}
