// Players on ground that moves, and in the way of it.
#include "sim/controllers/platform/platforms.h"
#include "sim/controllers/player/mover.h"
#include "sim/controllers/player/rest.h"
#include "sim/controllers/player/stacks.h"
#include "sim/state/record.h"

// Turns body and camera about up.
static void turn_with_ground(player *p, angle turn)
{
    p->heading = renormalize(add_scaled(scale(p->heading, turn.cos), cross(p->up, p->heading), turn.sin));
    p->camera.heading = renormalize(
        add_scaled(scale(p->camera.heading, turn.cos), cross(p->up, p->camera.heading), turn.sin));
    p->motion = add_scaled(scale(p->motion, turn.cos), cross(p->up, p->motion), turn.sin);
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

// `turned` is where the ground has taken its heading.
static void ride_ground(orr_world *world, uint32_t row, vec3 displacement, vec3 turned, orr_id ground)
{
    player *p = &world->players[row];
    player_tick *tick = &world->player_ticks[row];
    vec3 from = p->position, heading = unit_or(flatten(turned, p->up), p->heading);
    angle turn = {dot(cross(p->heading, heading), p->up), dot(heading, p->heading)};
    if (is_zero(sub(turned, p->heading)))
        turn = (angle){0, 1};
    carry(world, row, displacement, ground);
    if (turn.cos != 1 || turn.sin != 0)
        turn_with_ground(p, turn);
    tick->ride = (ride){from, sub(p->position, from), turn};
    tick->has_ridden = true;
}

// Returns the ground of its stack if that has carried it, or else NULL.
static const collider *ride_stack(orr_world *world, uint32_t row)
{
    uint32_t base = world->player_ticks[row].base;
    const player_tick *below = &world->player_ticks[base];
    const collider *ground = below->has_ridden ? ground_of(world, &world->players[base]) : NULL;
    if (!ground)
        return NULL;
    carry(world, row, stack_shift(world, row), ground->id);
    turn_with_ground(&world->players[row], below->ride.turn);
    return ground;
}

static void ride_platform(orr_world *world, uint32_t row, const collider *ground)
{
    assert(ground->kind == COLLIDER_PLATFORM);
    const player *p = &world->players[row];
    const platform *carrier = &world->platforms[ground->row];
    vec3 turned =
        is_zero(carrier->angular_velocity) ? p->heading : rotate(platform_turn(world, carrier), p->heading);
    // A ferry tilts only as the rider's own up does, so the whole capsule turns with it.
    vec3 held =
        definition_at(world, carrier->def)->has_ground_waypoint ? p->position : capsule_of(world, row).a;
    ride_ground(world, row, platform_shift(world, carrier, held), turned, ground->id);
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

static void collide_with_platforms(orr_world *world, uint32_t row, const collider *ground)
{
    const player *p = &world->players[row];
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

static bool can_be_carried(const player *p)
{
    return p->mode == ORR_WALKING && !(p->flags & PLAYER_ESCAPING);
}

static void carry_bases(void *context, uint32_t begin, uint32_t end)
{
    orr_world *world = context;
    FOR_AWAKE (row, world, begin, end) {
        if (!can_be_carried(&world->players[row]) || world->player_ticks[row].base != row)
            continue;
        const collider *ground = ground_of(world, &world->players[row]);
        if (ground && ground->kind == COLLIDER_PLATFORM)
            ride_platform(world, row, ground);
        collide_with_platforms(world, row, ground);
    }
}

static void carry_stacks(void *context, uint32_t begin, uint32_t end)
{
    orr_world *world = context;
    FOR_AWAKE (row, world, begin, end)
        if (can_be_carried(&world->players[row]) && world->player_ticks[row].base != row)
            collide_with_platforms(world, row, ride_stack(world, row));
}

static void note_carrier(orr_world *world, uint32_t row)
{
    const player *p = &world->players[row];
    player_tick *tick = &world->player_ticks[row];
    const collider *ground = ground_of(world, p);
    if (!ground || !(ground->kind & (COLLIDER_PLATFORM | COLLIDERS_BODIES)))
        return;
    vec3 feet = add_scaled(p->position, p->up, -world->broad.players[row].shape->reach);
    // A platform has moved already.
    if (ground->kind == COLLIDER_PLATFORM)
        feet = add(feet, platform_shift(world, &world->platforms[ground->row], feet));
    tick->carried = true;
    tick->carry_velocity = cap_length(velocity_at(world, ground, feet), MAX_SPEED);
    tick->stack_mass = definition_at(world, p->def)->def.player.mass;
}

static void note_carriers(orr_world *world, bool any_stacks)
{
    uint32_t count = row_count(world, TABLE_PLAYERS);
    FOR_AWAKE (row, world, 0, count)
        note_carrier(world, row);
    for (uint32_t row = 0; any_stacks && row < count; row++) {
        player_tick *tick = &world->player_ticks[row], *base = &world->player_ticks[tick->base];
        if (base == tick || !base->carried)
            continue;
        tick->carried = true;
        tick->carry_velocity = base->carry_velocity;
        base->stack_mass += definition_at(world, world->players[row].def)->def.player.mass;
    }
}

void carry_platform_riders(orr_world *world)
{
    if (row_count(world, TABLE_PLATFORMS) + row_count(world, TABLE_BODIES) == 0)
        return;
    bool any_stacks = find_stacks(world);
    note_carriers(world, any_stacks);
    if (row_count(world, TABLE_PLATFORMS) == 0)
        return;
    for_each_player(world, carry_bases);
    if (any_stacks)
        for_each_player(world, carry_stacks);
    place_player_colliders(world);
}

static bool ride_body(orr_world *world, uint32_t row)
{
    player_tick *tick = &world->player_ticks[row];
    const collider *ground = tick->riding ? ground_of(world, &world->players[row]) : NULL;
    tick->has_ridden = false;
    if (!ground || !(ground->kind & COLLIDERS_BODIES) || world->bodies[ground->row].asleep)
        return false;
    ride_ground(world, row, sub(point_to_world(ground, tick->anchor), tick->foot),
                to_world(&ground->axes, tick->anchor_forward), ground->id);
    place_player_collider(world, row);
    return true;
}

void carry_body_riders(orr_world *world)
{
    uint32_t count = row_count(world, TABLE_BODIES) > 0 ? row_count(world, TABLE_PLAYERS) : 0;
    bool any = false;
    FOR_AWAKE (row, world, 0, count)
        any |= ride_body(world, row);
    any = any && find_stacks(world);
    for (uint32_t row = 0; any && row < count; row++)
        if (world->player_ticks[row].base != row && ride_stack(world, row))
            place_player_collider(world, row);
    update_neighbours(&world->broad);
}
