// Puts a solved body where the solver took it, unless that is through the level.
#include "sim/collide/sweep.h"

#include "sim/dynamics/narrow/part_pairs.h"
#include "sim/dynamics/scratch.h"
#include "sim/state/record.h"
#include <assert.h>

// A turn in one tick, in radians, past which the level is looked at again, and the overlap that is then let
// be.
#define TUMBLE 0.1
#define ALLOWED_OVERLAP 0.01
// Far under terrain there is no triangle to tell of it, so each body that may be falling asks once in this
// many ticks.
#define BURIAL_CHECK_TICKS 16
#define FALLING_SPEED 0.5

// Zero for what is not finite, and never -0.
static vec3 sanitized(quad q, double limit)
{
    vec3 v = add(vector_of(q), ZERO);
    return length_squared(v) < 1e60 ? cap_length(v, limit) : ZERO;
}

static quat sanitized_rotation(quad q)
{
    quat turn = {q.x + 0.0, q.y + 0.0, q.z + 0.0, q.w + 0.0};
    return magnitude(turn.x) + magnitude(turn.y) + magnitude(turn.z) + magnitude(turn.w) < 4 ? turn
                                                                                             : UNROTATED;
}

static void stop_along(body *b, vec3 normal, vec3 surface_velocity)
{
    double speed = dot(sub(b->velocity, surface_velocity), normal);
    b->velocity = cap_length(add_scaled(b->velocity, normal, -minimum(speed, 0)), MAX_SPEED);
}

static bool spins_too_fast(const orr_world *world, const collider *c)
{
    return c->kind == COLLIDER_PLATFORM &&
           length(world->platforms[c->row].angular_velocity) * world->dt > MOST_SWEPT_TURN;
}

// Returns what is left of `shift`. A platform is met where it now is, by a core that it has carried along.
static vec3 sweep_core(orr_world *world, uint32_t row, vec3 from, vec3 shift, uint32_t kinds)
{
    const body_tick *tick = &world->dynamics->ticks[row];
    double radius = CORE_SHARE * tick->inner_radius;
    collider_list nearby;
    find_near_mover(&world->broad, &world->broad.bodies[row],
                    aabb_swept(aabb_around(from, splat(tick->inner_radius)), shift), kinds, &nearby);
    for (uint32_t i = 0; i < nearby.count; i++) {
        const collider *c = nearby.items[i];
        if (are_jointed(world->dynamics, row, c->id) || spins_too_fast(world, c))
            continue;
        vec3 carried = ZERO;
        if (c->kind == COLLIDER_PLATFORM)
            carried = sub(point_to_world(c, point_to_local(collider_at_start(world, c), from)), from);
        vec3 start = add(from, carried), own = sub(shift, carried);
        cast_hit first = {.fraction = 1};
        sweep_capsule_at(c, nearby.triangles, &(capsule){start, start, radius}, own, radius / 4, &first);
        if (first.fraction < 1) {
            shift = add_scaled(carried, own, first.fraction);
            stop_along(&world->bodies[row], first.normal, scale(carried, 1 / world->dt));
        }
    }
    return shift;
}

// A crate that is struck within a tick has no contact yet with the player toward whom it flies.
static vec3 stop_at_players(orr_world *world, uint32_t row, vec3 shift)
{
    const body_tick *tick = &world->dynamics->ticks[row];
    const collider *self = &world->broad.bodies[row];
    vec3 middle = core_of(world, self);
    capsule core = {middle, middle, tick->inner_radius};
    collider_list nearby;
    find_near_mover(&world->broad, self, aabb_swept(capsule_bounds(&core), shift), COLLIDER_PLAYER, &nearby);
    for (uint32_t i = 0; i < nearby.count; i++) {
        const player *p = &world->players[nearby.items[i]->row];
        cast_hit first = {.fraction = 1};
        if (p->ground != self->id && !(p->flags & PLAYER_ESCAPING))
            sweep_capsule_at(nearby.items[i], NULL, &core, shift, 0, &first);
        // A core that only grazes is the solver's.
        if (-dot(shift, first.normal) * (1 - first.fraction) > STRAY_SHARE * tick->inner_radius) {
            vec3 velocity, spin;
            steady_motion(world, nearby.items[i], &velocity, &spin);
            shift = scale(shift, first.fraction);
            stop_along(&world->bodies[row], first.normal, velocity);
        }
    }
    return shift;
}

typedef struct way_out {
    triangle_cache *cache;
    double old_overlap;
    vec3 way;
} way_out;

static void widen_way_out(void *context, const shape_pair *m, uint32_t a, uint32_t b)
{
    (void)a;
    (void)b;
    way_out *out = context;
    patch patches[MAX_PATCHES];
    uint32_t count = find_patches(m, out->cache, patches);
    for (const patch *p = patches; p < patches + count; p++) {
        double depth = -least_gap_of(p) - out->old_overlap - ALLOWED_OVERLAP - dot(out->way, p->normal);
        out->way = add_scaled(out->way, p->normal, maximum(depth, 0));
    }
}

// How far to move out of one part of the level: by the overlap that this tick added.
static vec3 depenetration(const shape_pair *m, triangle_cache *cache, double old_overlap)
{
    way_out out = {cache, old_overlap, ZERO};
    if (has_parts(m))
        visit_part_pairs(m, 0, widen_way_out, &out);
    else
        widen_way_out(&out, m, 0, 0);
    return out.way;
}

// Rows hold only the points that were near as the tick began, and take them along straight lines. A body that
// tumbles or is knocked aside can end with a corner in the level. Returns the shift that avoids it.
static vec3 back_out_of_level(orr_world *world, uint32_t row, vec3 shift)
{
    const body *b = &world->bodies[row];
    const body_tick *tick = &world->dynamics->ticks[row];
    collider self = world->broad.bodies[row];
    self.axes = axes_of(b->rotation);
    self.position = sub(add(tick->center, shift), to_world(&self.axes, solid_of(world, b)->mass.center));
    collider_list nearby;
    find_near_mover(&world->broad, &world->broad.bodies[row], tight_bounds(&self), COLLIDERS_LEVEL, &nearby);
    for (uint32_t i = 0; i < nearby.count; i++) {
        if (are_jointed(world->dynamics, row, nearby.items[i]->id))
            continue;
        shape_pair m = {&self,
                        {nearby.items[i], NULL},
                        add(tick->center, shift),
                        .graze = graze_of(tick),
                        .before = &world->broad.bodies[row]};
        if (nearby.items[i]->kind == COLLIDER_PLATFORM)
            m.before = NULL; // it has moved too
        vec3 way = depenetration(&m, nearby.triangles, tick->level_overlap);
        self.position = add(self.position, way);
        shift = add(shift, way);
    }
    return shift;
}

static vec3 lift_out_of_terrain(const orr_world *world, body *b, const body_tick *tick, vec3 center)
{
    const collider *planet = &world->broad.planets[b->planet];
    bool loose = tick->manifold_count == 0 || length_squared(b->velocity) > square(FALLING_SPEED);
    bool due = tick->squeezed || (loose && (world->clock->tick + b->id) % BURIAL_CHECK_TICKS == 0);
    if (planet->shape->type != SHAPE_TERRAIN || !due)
        return center;
    double altitude =
        altitude_over(planet, add(center, rotate(b->rotation, core_offset(solid_of(world, b)))));
    if (altitude >= 0)
        return center;
    vec3 up = unit_or(sub(center, planet->position), Y_AXIS);
    stop_along(b, up, ZERO);
    return add_scaled(center, up, tick->inner_radius - altitude);
}

static vec3 keep_core_out_of_level(orr_world *world, uint32_t row, vec3 shift)
{
    const body *b = &world->bodies[row];
    vec3 offset = core_offset(solid_of(world, b));
    vec3 arm = to_world(&world->broad.bodies[row].axes, offset),
         swing = sub(rotate(b->rotation, offset), arm);
    vec3 from = add(world->dynamics->ticks[row].center, arm);
    // What stands still has the last word: a platform that comes down on a body passes through it.
    shift = sweep_core(world, row, from, add(shift, swing), COLLIDER_PLATFORM);
    return sub(sweep_core(world, row, from, shift, COLLIDER_PLANET | COLLIDER_STATIC), swing);
}

void move_body(orr_world *world, uint32_t row, const solver_body *solved)
{
    body *b = &world->bodies[row];
    body_tick *tick = &world->dynamics->ticks[row];
    assert(!b->asleep);
    vec3 shift = sanitized(solved->shift, MAX_SPEED * world->dt);
    vec3 path = scale(b->velocity, world->dt);
    b->velocity = sanitized(solved->velocity, MAX_SPEED);
    b->angular_velocity = sanitized(solved->spin, MAX_SPIN);
    quat turned = sanitized_rotation(solved->rotation);
    b->rotation = unit_quat(compose(turned, b->rotation));
    if (world->broad.bodies[row].kind == COLLIDER_CRATE &&
        length_squared(sub(shift, path)) > square(STRAY_SHARE * tick->inner_radius + tick->gravity.w))
        shift = stop_at_players(world, row, shift);
    bool tumbles = length_squared(vector_of(solved->turn)) > square(TUMBLE);
    if (tumbles || length_squared(sub(shift, path)) > square(SPECULATIVE_MARGIN + tick->gravity.w))
        shift = back_out_of_level(world, row, shift);
    double leeway = STRAY_SHARE * tick->inner_radius + tick->gravity.w;
    bool strays = length_squared(sub(shift, path)) > square(leeway);
    tick->strays =
        tick->squeezed || strays || (tumbles && length_squared(shift) > square(tick->inner_radius));
    tick->set_back_by = 0;
    tick->rotation = quad_of_quat(turned);
    tick->spun = length_squared(vector_of(solved->turn)) > square(MOST_SWEPT_TURN);
    if (tick->strays)
        shift = keep_core_out_of_level(world, row, shift);
    vec3 center = lift_out_of_terrain(world, b, tick, add(tick->center, shift));
    if (tick->jointed)
        tick->held_back = (float)length_squared(sub(sub(center, tick->center), vector_of(solved->shift)));
    vec3 local_center = solid_of(world, b)->mass.center;
    b->position = is_zero(local_center) ? center : sub(center, rotate(b->rotation, local_center));
}

bool drag_body(orr_world *world, uint32_t row, vec3 shift)
{
    body *b = &world->bodies[row];
    const solid *s = solid_of(world, b);
    vec3 core = add(b->position, rotate(b->rotation, add(s->mass.center, core_offset(s))));
    vec3 made = sweep_core(world, row, core, shift, COLLIDER_PLANET | COLLIDER_STATIC);
    b->position = add(b->position, made);
    return is_zero(sub(made, shift));
}
