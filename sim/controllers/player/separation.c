// Two players who stepped into the same gap each give up half of their overlap. Everyone reads the same
// frozen poses, so nobody gains by having joined first.
#include "sim/controllers/player/mover.h"
#include "sim/controllers/player/player.h"
#include "sim/world/colliders.h"

#define GENTLE_SPEED 3.0 // at which players who start inside each other part

// Players on the very same spot need some direction, and each pair a different one.
static vec3 parting_direction(const collider *own, const collider *other)
{
    assert(own->id != other->id);
    const collider *first = own->id < other->id ? own : other;
    vec3 across = any_perpendicular(first->axes.y);
    angle turn = angle_of_degrees((own->id % 360 + other->id % 360) * 137.5);
    vec3 direction = add_scaled(scale(across, turn.cos), cross(first->axes.y, across), turn.sin);
    return own == first ? direction : negate(direction);
}

static vec3 way_back(const orr_world *world, const collider *c)
{
    assert(c->row < row_count(world, TABLE_PLAYERS));
    return sub(world->player_ticks[c->row].start, c->position);
}

// Two who are fast can each reach the other's old place, and so change sides.
static vec3 share_of_crossing(const orr_world *world, const collider *own, const collider *other)
{
    vec3 back = sub(way_back(world, own), way_back(world, other));
    vec3 apart = flatten(sub(own->position, other->position), own->axes.y);
    if (dot(add(apart, back), apart) > 0)
        return ZERO;
    capsule before = capsule_at(own->shape, add(own->position, back), own->axes.y);
    cast_hit hit = {.fraction = 1};
    sweep_capsule_at(other, NULL, &before, negate(back), 0, &hit);
    if (hit.fraction >= 1)
        return ZERO;
    return scale(flatten(hit.normal, own->axes.y), dot(back, hit.normal) * (1 - hit.fraction) / 2);
}

// Level, so that nobody is pressed into the ground or ends up on a head.
static vec3 share_of_overlap(const orr_world *world, const collider *own, const collider *other)
{
    capsule self = capsule_at(own->shape, own->position, own->axes.y);
    double depth = -capsule_gap(&self, (piece){other, NULL}).distance;
    if (depth <= 0)
        return ZERO;
    vec3 apart = flatten(sub(own->position, other->position), own->axes.y);
    vec3 direction = length_squared(apart) > 1e-10 ? unit_or(apart, ZERO) : parting_direction(own, other);
    double travel = length(way_back(world, own)) + length(way_back(world, other));
    double limit = maximum(GENTLE_SPEED * world->dt, travel / 2);
    double margin = definition_at(world, world->players[own->row].def)->def.player.skin / 4;
    return scale(direction, minimum(depth / 2 + margin, limit));
}

static void separate(orr_world *world, uint32_t row)
{
    const collider *own = &world->broad.players[row];
    collider_list others;
    find_near_mover(&world->broad, own, aabb_swept(own->bounds, way_back(world, own)), COLLIDER_PLAYER,
                    &others);
    vec3 shift = ZERO;
    double longest = 0;
    for (uint32_t i = 0; i < others.count; i++) {
        vec3 share = share_of_crossing(world, own, others.items[i]);
        if (is_zero(share))
            share = share_of_overlap(world, own, others.items[i]);
        shift = add(shift, share);
        longest = maximum(longest, length(share));
    }
    if (longest > 0 && !(world->players[row].flags & PLAYER_ESCAPING)) {
        shove_player(world, &world->players[row], cap_length(shift, longest), 0);
        world->player_ticks[row].separated = true;
    }
}

static void separate_range(void *context, uint32_t begin, uint32_t end)
{
    orr_world *world = context;
    for (uint32_t row = begin; row < end; row++) {
        const collider *own = &world->broad.players[row];
        bool is_fast = length_squared(way_back(world, own)) > square(own->shape->radius);
        if (own->kind == COLLIDER_PLAYER && (is_fast || !is_alone(&world->broad, own)))
            separate(world, row);
    }
}

void separate_players(orr_world *world)
{
    for_each_player(world, separate_range);
    for (uint32_t row = 0; row < row_count(world, TABLE_PLAYERS); row++)
        if (world->player_ticks[row].separated)
            place_player_collider(world, row);
    update_neighbours(&world->broad);
}
