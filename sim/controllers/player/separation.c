// Two players who stepped into the same gap each give up half of their overlap. Everyone reads the same
// frozen poses, so nobody gains by having joined first.
#include "sim/controllers/player/mover.h"
#include "sim/controllers/player/rest.h"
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
    if (misses_side(&self, ZERO, other, 1e-6))
        return ZERO;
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

// A player that a lift carries is a floor that rises: whoever it comes up under is lifted, and not pushed
// aside. Returns by how much.
static double lift_onto(const orr_world *world, const collider *upper, const collider *lower)
{
    const player_tick *above = &world->player_ticks[upper->row], *below = &world->player_ticks[lower->row];
    if (!below->carried && above->head != lower->id)
        return 0;
    vec3 up = upper->axes.y;
    capsule now = capsule_at(upper->shape, upper->position, up);
    if (capsule_gap(&now, (piece){lower, NULL}).distance >= 0)
        return 0;
    vec3 back = add_scaled(sub(way_back(world, upper), way_back(world, lower)),
                           sub(carry_velocity(below), carry_velocity(above)), world->dt);
    double height = maximum(dot(back, up), 0) + upper->shape->radius;
    const definition *d = definition_at(world, world->players[upper->row].def);
    capsule before = capsule_at(upper->shape, add_scaled(upper->position, up, height), up);
    cast_hit hit = {.fraction = 1};
    sweep_capsule_at(lower, NULL, &before, scale(up, -height), d->def.player.skin / 2, &hit);
    return hit.fraction > 0 && dot(hit.normal, up) >= d->player.slope_cos ? height * (1 - hit.fraction) : 0;
}

static void land_on(player *p, orr_id head, vec3 velocity)
{
    if (p->flags & PLAYER_GROUNDED)
        return;
    p->flags |= PLAYER_GROUNDED;
    p->ground = head;
    p->jumps = 0;
    p->motion = flatten(p->motion, p->up);
    p->drift = ZERO;
    p->velocity = add(p->motion, velocity);
}

static void separate(orr_world *world, uint32_t row)
{
    const collider *own = &world->broad.players[row];
    collider_list others;
    find_near_mover(&world->broad, own, aabb_swept(own->bounds, way_back(world, own)), COLLIDER_PLAYER,
                    &others);
    vec3 shift = ZERO;
    double longest = 0, lift = 0;
    const collider *below = NULL;
    for (uint32_t i = 0; i < others.count; i++) {
        const collider *other = others.items[i];
        double needed = lift_onto(world, own, other);
        below = needed > lift ? other : below;
        lift = maximum(lift, needed);
        if (needed > 0 || lift_onto(world, other, own) > 0) {
            wake_player(world, row);
            continue;
        }
        vec3 share = share_of_crossing(world, own, other);
        if (is_zero(share))
            share = share_of_overlap(world, own, other);
        shift = add(shift, share);
        longest = maximum(longest, length(share));
    }
    player *p = &world->players[row];
    if ((longest == 0 && !below) || (p->flags & PLAYER_ESCAPING))
        return;
    vec3 moved = shove_player(world, p, add_scaled(cap_length(shift, longest), p->up, lift), 0);
    world->player_ticks[row].separated = true;
    // Under a ceiling there is nowhere to go but aside.
    if (below && dot(moved, p->up) < lift / 2)
        shove_player(world, p, share_of_overlap(world, own, below), 0);
    else if (below)
        land_on(p, below->id, carry_velocity(&world->player_ticks[below->row]));
}

static void separate_range(void *context, uint32_t begin, uint32_t end)
{
    orr_world *world = context;
    FOR_AWAKE (row, world, begin, end) {
        const collider *own = &world->broad.players[row];
        if (own->kind == COLLIDER_PLAYER &&
            !is_alone_within(&world->broad, own, length(way_back(world, own))))
            separate(world, row);
    }
}

void separate_players(orr_world *world)
{
    uint32_t count = row_count(world, TABLE_PLAYERS);
    wake_players_near_movers(world);
    for_each_player(world, separate_range);
    FOR_AWAKE (row, world, 0, count)
        if (world->player_ticks[row].separated)
            place_player_collider(world, row);
    update_neighbours(&world->broad);
}
