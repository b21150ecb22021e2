#include "sim/dynamics/manifolds.h"

#include "sim/dynamics/narrow/rolling.h"
#include "sim/dynamics/paths.h"
#include "sim/dynamics/piles.h"
#include "sim/dynamics/supports.h"

#include "sim/state/bones.h"
#include "sim/world/colliders.h"
#include <assert.h>

#define PUSH_OUT_SPEED 2.0
// An overlap past this share of the inner radius means that the body is being forced through something.
#define SQUEEZE_SHARE 0.25

static bool should_collide(const finder *f, const collider *other)
{
    const orr_world *world = f->world;
    if (other->kind == COLLIDER_PLAYER) {
        const player *p = &world->players[other->row];
        if (other->id == f->self->owner || p->ground == f->self->id || (p->flags & PLAYER_ESCAPING))
            return false;
        return f->self->kind != COLLIDER_CAR || (p->flags & PLAYER_PINNED);
    }
    if (is_body(other) && other->id > f->self->id && !world->bodies[other->row].asleep)
        return false;
    if (other->owner == f->self->owner)
        return bones_meet(f->body->part - 1, world->bodies[other->row].part - 1);
    return !are_jointed(world->dynamics, f->row, other->id);
}

// The same triangle's patch, or for a pair's only patch, any.
static const contact *find_old(finder *f, orr_id other, uint32_t part, bool alone)
{
    orr_id id = f->self->id;
    while (f->old < f->old_end && (f->old->a < id || (f->old->a == id && f->old->b < other)))
        f->old++;
    const contact *found = NULL;
    for (const contact *c = f->old; c < f->old_end && c->a == id && c->b == other; c++) {
        if (c->part >> 2 == part >> 2)
            return c;
        found = alone && !found && c->part >> 24 == part >> 24 ? c : found;
    }
    return found;
}

static void warm_start(manifold *m, const contact *old, bool on_b, bool pushes_out)
{
    static const contact none = {0};
    const contact *c = old && old->on_b == on_b ? old : &none;
    m->impulse = (quad){c->impulse[0], c->impulse[1], c->impulse[2], on_b};
    m->moment = (quad){c->moment[0], c->moment[1], c->moment[2], pushes_out ? PUSH_OUT_SPEED : 0};
}

static void add_manifold(finder *f, const collider *other, vec3 other_center, const patch *p, uint32_t part,
                         bool alone)
{
    assert(p->count > 0 && magnitude(length_squared(p->normal) - 1) < 0.01);
    if (f->room == f->room_end) {
        f->tick->spilled = true;
        return;
    }
    manifold *m = f->room++;
    f->tick->manifold_count++;
    const collider *self = f->self;
    bool is_player = other->kind == COLLIDER_PLAYER;
    vec3 center = add(f->tick->center, p->advance);
    m->other = other;
    m->other_row = is_body(other) ? other->row : NO_ROW;
    m->part = part;
    m->normal = quad_of(p->normal, is_player ? 0 : sqrt((double)self->friction * other->friction));
    double deepest = DBL_MAX;
    for (uint32_t i = 0; i < p->count; i++) {
        m->points[i] = quad_of(sub(p->points[i].position, center), p->points[i].gap);
        deepest = minimum(deepest, p->points[i].gap);
    }
    for (uint32_t i = p->count; i < PATCH_POINTS; i++)
        m->points[i] = (quad){0, 0, 0, NO_POINT};
    // The points are on a, and the other's arms must reach only to its own surface.
    vec3 offset = add_scaled(sub(center, other_center), p->normal, -maximum(deepest - p->closed, 0));
    m->offset = quad_of(offset, is_player && self->kind != COLLIDER_CRATE
                                    ? 0
                                    : maximum(self->restitution, other->restitution));
    m->advance = quad_of(p->advance, p->closed);
    if (other->kind & COLLIDERS_LEVEL)
        f->tick->level_overlap = (float)maximum(f->tick->level_overlap, -deepest);
    f->tick->squeezed |= deepest < -SQUEEZE_SHARE * f->tick->inner_radius;
    warm_start(m, find_old(f, other->id, part, alone), other->shape->reach < self->shape->reach,
               !is_player || self->kind != COLLIDER_BONE);
}

// `rider` is room for a player's collider, taken back to where its platform had it.
static shape_pair make_pair(const finder *f, const collider *other, collider *rider)
{
    const orr_world *world = f->world;
    shape_pair m = {f->self,         {collider_at_start(world, other), NULL},
                    f->tick->center, f->body->velocity,
                    f->margin,       graze_of(f->tick)};
    vec3 velocity, spin;
    if (is_body(other)) {
        const body *b = &world->bodies[other->row];
        m.travel = sub(m.travel, b->velocity);
        m.margin += swing_of(world, b, other->shape);
    } else if (world->dynamics->platforms_move && steady_motion(world, other, &velocity, &spin)) {
        m.travel = sub(m.travel, add(velocity, cross(spin, sub(m.center, m.b.collider->position))));
        m.margin += minimum(length(spin) * world->dt, 1) * f->self->shape->reach;
        if (other->kind == COLLIDER_PLAYER) {
            *rider = *other;
            rider->position = add_scaled(other->position, velocity, -world->dt);
            m.b.collider = rider;
        }
    }
    m.travel = scale(m.travel, world->dt);
    m.supports = other->kind & COLLIDERS_LEVEL ? f->supports : NULL;
    return m;
}

// A plank that strikes a body end first would swing round its tip, and its middle would pass through. So the
// ball inside the smaller of the two gets a patch of its own. Against the level, move_body sees to this.
static bool find_core_patch(const finder *f, shape_pair m, vec3 other_center, patch *found)
{
    bool own = m.a->shape->reach < m.b.collider->shape->reach;
    const collider **smaller = own ? &m.a : &m.b.collider;
    const solid *s = solid_of(f->world, &f->world->bodies[(*smaller)->row]);
    shape ball = sphere_shape(inner_radius(&s->shape, s->mass.center));
    if (s->shape.type == ORR_SPHERE || length_squared(m.travel) < square(ball.radius))
        return false;
    collider core = **smaller;
    core.shape = &ball;
    core.position = own ? m.center : other_center;
    *smaller = &core;
    m.margin = 0;
    bool meets = find_patches(&m, NULL, found) > 0;
    found->key = KEY_CORE;
    return meets;
}

static bool is_like_size(const collider *a, const collider *b)
{
    return a->shape->reach < 2 * b->shape->reach && b->shape->reach < 2 * a->shape->reach;
}

static void collide_with(finder *f, const collider *other, terrain_cache *cache)
{
    const orr_world *world = f->world;
    collider rider;
    shape_pair m = make_pair(f, other, &rider);
    patch patches[MAX_PATCHES + 1];
    bool in_pile = f->in_pile && is_body(other) && other->shape->reach < 2 * f->self->shape->reach;
    if (in_pile && f->pile_pairs == PILE_PAIRS)
        return;
    bool as_balls = in_pile && part_as_balls(world, &m, patches);
    uint32_t count = as_balls ? 1 : find_patches(&m, cache, patches);
    if (f->self->shape->type == ORR_HULL && (other->kind & COLLIDERS_LEVEL))
        for (patch *p = patches; p < patches + count; p++)
            follow_corners(p, f->self, m.center, scale(f->body->angular_velocity, world->dt), m.travel);
    bool turning = other->owner != f->self->owner && (f->turns_fast || turns_fast(world, other));
    // Among many of its own size that fly, a body is swept only along its straight path.
    turning &= !f->crowded || !is_body(other) || !is_like_size(f->self, other);
    if ((turning || world->dynamics->any_knock) && !in_pile)
        count = follow_paths(world, &m, turning, cache, patches, count);
    if (count == 0)
        return;
    bool is_fast = length_squared(m.travel) > square(SPECULATIVE_MARGIN);
    f->tick->may_strike |= is_fast || turning || m.margin > 2 * SPECULATIVE_MARGIN + f->tick->gravity.w;
    f->pile_pairs += in_pile;
    f->level_manifolds += other->kind & COLLIDERS_LEVEL ? count : 0;
    f->tick->wakes |= is_body(other) && world->bodies[other->row].asleep;
    vec3 other_center = center_of_mass(world, other);
    if (is_body(other) && !as_balls && is_fast && find_core_patch(f, m, other_center, patches + count))
        sort_patches(patches, ++count);
    uint32_t planet = other->kind == COLLIDER_PLANET ? other->row : 0;
    for (uint32_t i = 0; i < count; i++)
        add_manifold(f, other, other_center, &patches[i], planet << 24 | patches[i].key << 2 | i, count == 1);
}

static void find_neighbours(finder *f, collider_list *nearby)
{
    broad_phase *broad = &f->world->broad;
    aabb box = aabb_grown(f->self->bounds, f->tick->gravity.w);
    find_few_near_mover(broad, f->self, box, COLLIDERS_SOLID, CROWD, nearby);
    f->crowded = nearby->cut_short;
    f->in_pile = nearby->cut_short && is_in_pile(f->world, f->row, nearby);
    if (nearby->cut_short && !f->in_pile)
        find_near_mover(broad, f->self, box, COLLIDERS_SOLID, nearby);
}

static void collide_with_all(finder *f, const collider_list *nearby, manifold *room, const contact *old)
{
    f->tick->manifolds = f->room = room;
    f->old = old;
    f->tick->manifold_count = f->pile_pairs = f->level_manifolds = 0;
    f->tick->spilled = f->tick->may_strike = false;
    for (uint32_t i = 0; i < nearby->count; i++)
        if (should_collide(f, nearby->items[i]))
            collide_with(f, nearby->items[i], nearby->terrain);
}

void find_manifolds(finder *f, uint32_t row)
{
    orr_world *world = f->world;
    f->row = row;
    f->body = &world->bodies[row];
    f->self = &world->broad.bodies[row];
    f->tick = &world->dynamics->ticks[row];
    f->margin = SPECULATIVE_MARGIN + f->tick->gravity.w + swing_of(world, f->body, f->self->shape);
    f->turns_fast = turns_fast(world, f->self);

    collider_list nearby;
    find_neighbours(f, &nearby);
    f->neighbour_count = nearby.count;
    const contact *old = f->old;
    collide_with_all(f, &nearby, f->room, old);
    support_list supports;
    if (f->level_manifolds > 1 && !f->tick->spilled && find_supports(world, row, &supports)) {
        f->supports = &supports;
        collide_with_all(f, &nearby, f->tick->manifolds, old);
        f->supports = NULL;
    }
}

finder start_finder(orr_world *world, uint32_t row, manifold *room, uint32_t size)
{
    const contact *old = world->contacts;
    uint32_t count = row_count(world, TABLE_CONTACTS);
    return (finder){world, old + first_row_from(world, TABLE_CONTACTS, world->bodies[row].id), old + count,
                    room, room + size};
}
