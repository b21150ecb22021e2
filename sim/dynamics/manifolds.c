#include "sim/dynamics/manifolds.h"

#include "sim/collide/compound.h"
#include "sim/dynamics/narrow/footing.h"
#include "sim/dynamics/narrow/part_pairs.h"
#include "sim/dynamics/narrow/rolling.h"
#include "sim/dynamics/paths.h"
#include "sim/dynamics/piles.h"
#include "sim/dynamics/supports.h"

#include "sim/math/hints.h"
#include "sim/state/bones.h"
#include "sim/world/colliders.h"
#include <assert.h>

#define PUSH_OUT_SPEED 2.0
// An overlap past this share of the inner radius means that the body is being forced through something.
#define SQUEEZE_SHARE 0.25

// Where each thing lies in a contact's `part`. With a compound, the key is the body's part, and then either
// the other's part and the patch's own key, or what is left of a triangle's key.
#define PLANET_SHIFT 24
#define OWN_PART_SHIFT 16
#define OTHER_PART_SHIFT 4
#define KEY_SHIFT 2
#define PART_TRIANGLE_KEYS 16381 // a prime, so that every bit of a key counts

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

// The same triangle's patch, or failing that, one whose `part` is the same from bit `shift` up.
static ALWAYS_INLINE const contact *find_old(finder *f, orr_id other, uint32_t part, uint32_t shift)
{
    orr_id id = f->self->id;
    while (f->old < f->old_end && (f->old->a < id || (f->old->a == id && f->old->b < other)))
        f->old++;
    const contact *found = NULL;
    for (const contact *c = f->old; c < f->old_end && c->a == id && c->b == other; c++) {
        if (c->part >> KEY_SHIFT == part >> KEY_SHIFT)
            return c;
        found = !found && c->part >> shift == part >> shift ? c : found;
    }
    return found;
}

static ALWAYS_INLINE void warm_start(manifold *m, const contact *old, bool on_b, bool pushes_out)
{
    static const contact none = {0};
    const contact *c = old && old->on_b == on_b ? old : &none;
    m->impulse = (quad){c->impulse[0], c->impulse[1], c->impulse[2], on_b};
    m->moment = (quad){c->moment[0], c->moment[1], c->moment[2], pushes_out ? PUSH_OUT_SPEED : 0};
}

static ALWAYS_INLINE void add_manifold(finder *f, const collider *other, vec3 other_center, const patch *p,
                                       uint32_t part, uint32_t shift)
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
    warm_start(m, find_old(f, other->id, part, shift), other->shape->reach < self->shape->reach,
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
static ALWAYS_INLINE bool find_core_patch(const finder *f, shape_pair m, patch *found)
{
    bool own = m.a->shape->reach < m.b.collider->shape->reach;
    const collider **smaller = own ? &m.a : &m.b.collider;
    const shape *s = (*smaller)->shape;
    vec3 centroid = s->is_part ? as_part(s)->centroid
                               : solid_of(f->world, &f->world->bodies[(*smaller)->row])->mass.center;
    shape ball = sphere_shape(inner_radius(s, centroid));
    if (s->type == ORR_SPHERE || length_squared(m.travel) < square(ball.radius))
        return false;
    collider core = **smaller;
    core.shape = &ball;
    core.position = point_to_world(*smaller, centroid);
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

// How one neighbour is met.
typedef struct meeting {
    finder *finder;
    const collider *other;
    triangle_cache *cache;
    bool in_pile, turning;
} meeting;

static ALWAYS_INLINE void note_patches(const meeting *with, const shape_pair *m, uint32_t count)
{
    finder *f = with->finder;
    const collider *other = with->other;
    f->tick->may_strike |= length_squared(m->travel) > square(SPECULATIVE_MARGIN) || with->turning ||
                           m->margin > 2 * SPECULATIVE_MARGIN + f->tick->gravity.w;
    f->level_manifolds += other->kind & COLLIDERS_LEVEL ? count : 0;
    f->tick->wakes |= is_body(other) && f->world->bodies[other->row].asleep;
    f->pile_pairs += with->in_pile;
}

static uint32_t planet_bits(const collider *other)
{
    return other->kind == COLLIDER_PLANET ? other->row << PLANET_SHIFT : 0;
}

static ALWAYS_INLINE uint32_t find_all_patches(const meeting *with, const shape_pair *m,
                                               patch patches[MAX_PATCHES + 1])
{
    const orr_world *world = with->finder->world;
    uint32_t count = find_patches(m, with->cache, patches);
    const finder *f = with->finder;
    if (m->a->shape->type == ORR_HULL && (with->other->kind & COLLIDERS_LEVEL))
        for (patch *p = patches; p < patches + count; p++)
            follow_corners(p, m->a, f->tick->center, scale(f->body->angular_velocity, world->dt), m->travel);
    if ((with->turning || world->dynamics->any_knock) && !with->in_pile)
        count = follow_paths(world, m, with->turning, with->cache, patches, count);
    if (count > 0 && is_body(with->other) && length_squared(m->travel) > square(SPECULATIVE_MARGIN) &&
        find_core_patch(f, *m, patches + count))
        sort_patches(patches, ++count);
    return count;
}

// ---- Compounds ----

typedef struct compound_meeting {
    meeting with;
    vec3 other_center;
    footing_list footings;
} compound_meeting;

static void collide_parts(void *context, const shape_pair *m, uint32_t own, uint32_t others)
{
    compound_meeting *c = context;
    finder *f = c->with.finder;
    const collider *other = c->with.other;
    patch patches[MAX_PATCHES + 1];
    uint32_t count = f->tick->spilled ? 0 : find_all_patches(&c->with, m, patches);
    bool is_mesh = has_triangles(other->shape);
    // A ball has one point for each way that it is pushed, and two close together would brake it.
    bool joins = f->self->shape->type != ORR_SPHERE && other->shape->type != ORR_SPHERE;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t part = planet_bits(other) | own << OWN_PART_SHIFT | others << OTHER_PART_SHIFT |
                        patches[i].key % PART_TRIANGLE_KEYS << KEY_SHIFT | i;
        bool is_surface = is_mesh || patches[i].key == KEY_SURFACE;
        if (!joins || !is_surface || !join_footing(&c->footings, &patches[i], part))
            add_manifold(f, other, c->other_center, &patches[i], part, KEY_SHIFT);
    }
}

static void sort_manifolds(manifold *first, const manifold *end)
{
    for (manifold *next = first; next < end; next++) {
        manifold held = *next, *at = next;
        for (; at > first && held.part < at[-1].part; at--)
            *at = at[-1];
        *at = held;
    }
}

// How far a knock or a turn may take something off the straight path that its margin is for.
static double leeway_of(const orr_world *world, const collider *c)
{
    const dynamics *d = world->dynamics;
    if (is_body(c))
        return 2 * swing_of(world, &world->bodies[c->row], c->shape) +
               (d->any_knock ? length(d->knocks[c->row].travel) : 0);
    return c->kind == COLLIDER_PLATFORM && turns_fast(world, c) ? 2 * c->shape->reach : 0;
}

NEVER_INLINE static void collide_compounds(meeting with, shape_pair m)
{
    finder *f = with.finder;
    manifold *first = f->room;
    compound_meeting c; // its footings are large, and start unset
    c.with = with;
    c.other_center = center_of_mass(f->world, with.other);
    c.footings.center = m.center;
    c.footings.count = 0;
    support_list support;
    if (is_body(with.other) && !with.in_pile)
        find_part_support(&m, c.other_center, &support);
    visit_part_pairs(&m, leeway_of(f->world, f->self) + leeway_of(f->world, with.other), collide_parts, &c);
    bool alone = f->room == first && c.footings.count == 1;
    for (footing *each = c.footings.items; each < c.footings.items + c.footings.count; each++)
        add_manifold(f, with.other, c.other_center, finish_footing(each, m.center), each->label,
                     alone ? PLANET_SHIFT : KEY_SHIFT);
    sort_manifolds(first, f->room);
    if (f->room > first)
        note_patches(&with, &m, (uint32_t)(f->room - first));
}

// ---- Neighbours ----

static void collide_with(finder *f, const collider *other, triangle_cache *cache)
{
    const orr_world *world = f->world;
    collider rider;
    shape_pair m = make_pair(f, other, &rider);
    meeting with = {f, other, cache};
    with.in_pile = f->in_pile && is_body(other) && other->shape->reach < 2 * f->self->shape->reach;
    if (with.in_pile && f->pile_pairs == PILE_PAIRS)
        return;
    with.turning = other->owner != f->self->owner && (f->turns_fast || turns_fast(world, other));
    // Among many of its own size that fly, a body is swept only along its straight path.
    with.turning &= !f->crowded || !is_body(other) || !is_like_size(f->self, other);
    patch patches[MAX_PATCHES + 1];
    uint32_t count = with.in_pile && part_as_balls(world, &m, patches);
    if (count == 0 && has_parts(&m)) {
        collide_compounds(with, m);
        return;
    }
    count = count > 0 ? count : find_all_patches(&with, &m, patches);
    if (count == 0)
        return;
    note_patches(&with, &m, count);
    vec3 other_center = center_of_mass(world, other);
    // A pair's only patch starts from any that the pair had.
    for (uint32_t i = 0; i < count; i++)
        add_manifold(f, other, other_center, &patches[i],
                     planet_bits(other) | patches[i].key << KEY_SHIFT | i,
                     count == 1 ? PLANET_SHIFT : KEY_SHIFT);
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
            collide_with(f, nearby->items[i], nearby->triangles);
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
