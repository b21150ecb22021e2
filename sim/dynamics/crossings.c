// Undoes the passage of one body through another, where the solver took it off every path that was foreseen:
// by a joint, by friction, or out from between two others. It keeps its velocity, so the two meet in the next
// tick.
#include "sim/collide/sweep.h"

#include "sim/dynamics/piles.h"
#include "sim/dynamics/scratch.h"
#include "sim/world/colliders.h"

static quat turn_in_tick(const body_tick *tick)
{
    return (quat){tick->rotation.x, tick->rotation.y, tick->rotation.z, tick->rotation.w};
}

// Where a point would be now, had it moved with a body through the tick.
static vec3 carry(const orr_world *world, const collider *c, vec3 point)
{
    if (world->bodies[c->row].asleep)
        return point;
    const body_tick *tick = &world->dynamics->ticks[c->row];
    return add(center_of_mass(world, c), rotate(turn_in_tick(tick), sub(point, tick->center)));
}

static double sweep_ball(const collider *obstacle, triangle_cache *cache, vec3 start, double radius,
                         vec3 path)
{
    cast_hit first = {.fraction = 1};
    sweep_capsule_at(obstacle, cache, &(capsule){start, start, radius}, path, 0, &first);
    return first.fraction;
}

// The larger an obstacle the later its word, and the level has the last.
static void set_back(orr_world *world, const collider *c, const collider *obstacle, vec3 center, vec3 shift)
{
    body_tick *tick = &world->dynamics->ticks[c->row];
    double radius = CORE_SHARE * tick->inner_radius, share = 1;
    if (obstacle->shape->reach < tick->set_back_by)
        return;
    collider_list nearby;
    find_few_near_mover(&world->broad, c, aabb_swept(aabb_around(center, splat(radius)), shift),
                        COLLIDERS_LEVEL | COLLIDERS_BODIES, CROWD, &nearby);
    for (uint32_t i = 0; i < nearby.count; i++) {
        const collider *other = nearby.items[i];
        if ((!is_body(other) || other->shape->reach > obstacle->shape->reach) &&
            !are_jointed(world->dynamics, c->row, other->id))
            share = minimum(share, sweep_ball(other, nearby.triangles, center, radius, shift));
    }
    world->bodies[c->row].position = add_scaled(c->position, shift, share);
    tick->set_back_by = obstacle->shape->reach;
}

// The smaller one's core is swept in the frame of the larger. Those that began inside each other are parting.
static void undo_crossing(orr_world *world, const collider *smaller, const collider *larger)
{
    if (world->bodies[smaller->row].asleep || smaller->kind == COLLIDER_BONE)
        return;
    if (!world->bodies[larger->row].asleep && world->dynamics->ticks[larger->row].spun)
        return;
    const body_tick *tick = &world->dynamics->ticks[smaller->row];
    double core = CORE_SHARE * tick->inner_radius;
    vec3 end = core_of(world, smaller);
    vec3 arm = rotate(inverse(turn_in_tick(tick)), sub(end, center_of_mass(world, smaller)));
    vec3 start = carry(world, larger, add(tick->center, arm));
    vec3 path = sub(end, start);
    if (sweep_ball(larger, NULL, start, core, path) == 1 ||
        least_gap(larger, NULL, &(capsule){start, start, 0}, core) <= 0)
        return;
    set_back(world, smaller, larger, end,
             scale(path, sweep_ball(larger, NULL, start, tick->inner_radius, path) - 1));
}

static void check_stray(orr_world *world, uint32_t row)
{
    const collider *self = &world->broad.bodies[row];
    vec3 back = sub(world->dynamics->ticks[row].center, center_of_mass(world, self));
    collider_list nearby;
    find_few_near_mover(&world->broad, self, aabb_swept(self->bounds, back), COLLIDERS_BODIES, CROWD,
                        &nearby);
    for (uint32_t i = 0; i < nearby.count; i++) {
        const collider *other = nearby.items[i];
        bool is_smaller = self->shape->reach < other->shape->reach ||
                          (self->shape->reach == other->shape->reach && self->id > other->id);
        if (!are_jointed(world->dynamics, row, other->id))
            undo_crossing(world, is_smaller ? self : other, is_smaller ? other : self);
    }
}

// Colliders move only afterwards, so that every search sees the same ones.
void undo_crossings(orr_world *world)
{
    const dynamics *d = world->dynamics;
    const uint32_t *end = d->awake + d->awake_count;
    bool any_stray = false;
    for (const uint32_t *row = d->awake; row < end; row++) {
        if (d->ticks[*row].strays && world->broad.bodies[*row].kind != COLLIDER_BONE) {
            check_stray(world, *row);
            any_stray = true;
        }
    }
    if (!any_stray)
        return;
    for (const uint32_t *row = d->awake; row < end; row++)
        if (d->ticks[*row].set_back_by > 0)
            place_body_collider(world, *row);
    update_neighbours(&world->broad);
}
