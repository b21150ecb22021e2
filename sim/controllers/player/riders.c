// Players on ground that moves, and in the way of it.
#include "sim/controllers/platform/platforms.h"
#include "sim/controllers/player/mover.h"
#include "sim/controllers/player/player.h"
#include "sim/world/colliders.h"

// Turns body and camera about up by as much as took the body's heading to `turned`.
static void turn_with_ground(player *p, vec3 turned)
{
    vec3 heading = unit_or(flatten(turned, p->up), p->heading);
    double cos = dot(heading, p->heading);
    double sin = dot(cross(p->heading, heading), p->up);
    p->heading = heading;
    p->camera.heading =
        renormalize(add_scaled(scale(p->camera.heading, cos), cross(p->up, p->camera.heading), sin));
    p->motion = add_scaled(scale(p->motion, cos), cross(p->up, p->motion), sin);
}

// Only the level is in the way: crates and other riders on the same ground have yet to move.
static void carry(orr_world *world, uint32_t row, vec3 displacement, orr_id carrier)
{
    player *p = &world->players[row];
    mover m;
    begin_mover(&m, world, p);
    find_near_mover(&world->broad, &world->broad.players[row], mover_bounds(&m, length(displacement)),
                    COLLIDERS_LEVEL, &m.nearby);
    drop_from_list(&m.nearby, carrier);
    slide_mover(&m, displacement);
    p->position = m.position;
}

// The foot is the centre of the lower cap, which keeps its distance from ground that tilts.
static capsule capsule_of(const orr_world *world, uint32_t row)
{
    const player *p = &world->players[row];
    return capsule_at(world->broad.players[row].shape, p->position, p->up);
}

static void ride_platform(orr_world *world, uint32_t row, const collider *ground)
{
    assert(ground->kind == COLLIDER_PLATFORM);
    player *p = &world->players[row];
    const platform *carrier = &world->platforms[ground->row];
    carry(world, row, platform_shift(world, carrier, capsule_of(world, row).a), ground->id);
    if (!is_zero(carrier->angular_velocity))
        turn_with_ground(p, rotate(platform_turn(world, carrier), p->heading));
}

// A slow platform overlaps a player, who then steps out of it. A fast one could pass right through, so the
// player is swept against it as the platform sees the tick.
static void yield_to_platform(orr_world *world, uint32_t row, const collider *c)
{
    assert(c->kind == COLLIDER_PLATFORM);
    capsule self = capsule_of(world, row);
    vec3 shift = platform_shift(world, &world->platforms[c->row], world->players[row].position);
    if (length_squared(shift) < square(self.radius / 2))
        return;
    cast_hit hit = {.fraction = 1};
    sweep_capsule_at(c, NULL, &(capsule){add(self.a, shift), add(self.b, shift), self.radius}, negate(shift),
                     0, &hit);
    if (hit.fraction >= 1)
        return;
    player *p = &world->players[row];
    vec3 before = p->position;
    double depth = dot(shift, hit.normal) * (1 - hit.fraction);
    carry(world, row, scale(hit.normal, depth), c->id);
    // A shallower overlap is found, and perhaps slid out of, when the player moves.
    if (depth - dot(sub(p->position, before), hit.normal) > self.radius) {
        world->player_ticks[row].crusher = c->id;
        eject_crushed(world, p);
    }
}

static void collide_with_platforms(void *context, uint32_t begin, uint32_t end)
{
    orr_world *world = context;
    for (uint32_t row = begin; row < end; row++) {
        const player *p = &world->players[row];
        if (p->mode != ORR_WALKING || (p->flags & PLAYER_ESCAPING))
            continue;
        const collider *ground = p->ground ? collider_by_id(world, p->ground) : NULL;
        if (ground && ground->kind == COLLIDER_PLATFORM)
            ride_platform(world, row, ground);
        const collider *own = &world->broad.players[row];
        collider_list nearby;
        find_near_mover(&world->broad, own, own->bounds, COLLIDER_PLATFORM, &nearby);
        if (nearby.count > 0 && !(p->flags & PLAYER_GROUNDED)) {
            world->player_ticks[row].pusher = nearby.items[0];
            world->player_ticks[row].unpushed = p->position;
        }
        for (uint32_t i = 0; i < nearby.count; i++)
            if (nearby.items[i] != ground)
                yield_to_platform(world, row, nearby.items[i]);
    }
}

void carry_platform_riders(orr_world *world)
{
    if (row_count(world, TABLE_PLATFORMS) == 0)
        return;
    for_each_player(world, collide_with_platforms);
    place_player_colliders(world);
}

void carry_body_riders(orr_world *world)
{
    for (uint32_t row = 0; row_count(world, TABLE_BODIES) > 0 && row < row_count(world, TABLE_PLAYERS);
         row++) {
        player *p = &world->players[row];
        const player_tick *tick = &world->player_ticks[row];
        const collider *ground =
            tick->riding && p->mode == ORR_WALKING ? collider_by_id(world, p->ground) : NULL;
        if (!ground || !(ground->kind & COLLIDERS_BODIES) || world->bodies[ground->row].asleep)
            continue;
        carry(world, row, sub(point_to_world(ground, tick->anchor), tick->foot), ground->id);
        turn_with_ground(p, to_world(&ground->axes, tick->anchor_forward));
        place_player_collider(world, row);
    }
    update_neighbours(&world->broad);
}
