#include "sim/controllers/zones.h"

#include <string.h>

#include "sim/collide/distance.h"
#include "sim/controllers/player/rest.h"
#include "sim/dynamics/dynamics.h"
#include "sim/state/record.h"
#include "sim/world/colliders.h"

// Walks last tick's sorted pairs beside this tick's, which are made in the same order.
typedef struct occupancy_scan {
    orr_world *world;
    const occupant *last, *last_end;
} occupancy_scan;

static bool precedes(occupant a, occupant b)
{
    return a.entity < b.entity || (a.entity == b.entity && a.zone < b.zone);
}

static void report_exits_before(occupancy_scan *c, occupant pair)
{
    for (; c->last < c->last_end; c->last++) {
        if (!precedes(*c->last, pair))
            return;
        emit_event(
            c->world,
            (orr_event){.type = ORR_EVENT_ZONE_EXIT, .entity = c->last->entity, .other = c->last->zone});
    }
}

static void act_on_bodies(orr_world *world, body *first, uint32_t count, const vec3 *launch, vec3 boost)
{
    for (body *b = first; b < first + count; b++) {
        wake_body(world, b);
        b->velocity = cap_length(add(launch ? *launch : b->velocity, boost), MAX_SPEED);
        place_body_collider(world, (uint32_t)(b - world->bodies));
    }
}

// A driver or a carried body is left alone, since the zone acts on its car or carrier.
static void act(orr_world *world, const collider *zone, const collider *inside, bool entered)
{
    assert(zone->kind == COLLIDER_ZONE);
    const orr_zone_def *def = zone_def_of(world, zone);
    bool launches = entered && !is_zero(def->launch);
    if ((!launches && is_zero(def->boost)) || inside->kind == COLLIDER_CARRIED)
        return;
    vec3 launch = to_world(&zone->axes, def->launch);
    vec3 boost = scale(to_world(&zone->axes, def->boost), world->dt);
    if (inside->kind & COLLIDERS_BODIES) {
        act_on_bodies(world, &world->bodies[inside->row], 1, launches ? &launch : NULL, boost);
        return;
    }
    player *p = &world->players[inside->row];
    if (p->mode == ORR_RAGDOLL) {
        act_on_bodies(world, find_row(world, TABLE_BODIES, p->pelvis), ORR_BONE_COUNT,
                      launches ? &launch : NULL, boost);
    } else if (p->mode == ORR_WALKING) {
        wake_player(world, inside->row);
        if (launches)
            launch_player(p, launch);
        // The ground holds a player against a boost that is weaker than gravity.
        gravity pull = world->player_ticks[inside->row].pull;
        bool held = (p->flags & PLAYER_GROUNDED) && dot(boost, pull.up) <= pull.strength * world->dt;
        kick_player(p, held ? flatten(boost, p->up) : boost);
    }
}

static bool touches(const collider *zone, const collider *c)
{
    if (!is_round(c->shape))
        return solids_touch(c, zone);
    capsule self = capsule_at(c->shape, c->position, c->axes.y);
    return capsule_gap(&self, (piece){zone, NULL}).distance <= 0;
}

// Something fast may have gone right through a thin zone.
static bool passed_through(const collider *zone, const collider *c, vec3 travel)
{
    gap at;
    return length_squared(travel) >
               square(is_compound(c->shape) ? inner_radius(c->shape, ZERO) : c->shape->reach / 2) &&
           convex_sweep((piece){c, NULL}, negate(travel), (piece){zone, NULL}, 0, &at) < 1;
}

static void update_occupancy(occupancy_scan *c, const collider *entity, vec3 travel)
{
    orr_world *world = c->world;
    table *occupants = &world->tables[TABLE_OCCUPANTS];
    collider_list zones;
    find_nearby(&world->broad, entity, aabb_swept(entity->bounds, negate(travel)), COLLIDER_ZONE, &zones);
    for (uint32_t i = 0; i < zones.count && occupants->count < occupants->capacity; i++) {
        const collider *zone = zones.items[i];
        occupant pair = {entity->id, zone->id};
        report_exits_before(c, pair);
        bool was_in = c->last < c->last_end && c->last->entity == pair.entity && c->last->zone == pair.zone;
        if (!touches(zone, entity) && (was_in || !passed_through(zone, entity, travel)))
            continue;
        assert(occupants->count == 0 || precedes(world->occupants[occupants->count - 1], pair));
        world->occupants[occupants->count++] = pair;
        if (was_in)
            c->last++;
        else
            emit_event(world,
                       (orr_event){.type = ORR_EVENT_ZONE_ENTER, .entity = pair.entity, .other = pair.zone});
        act(world, zone, entity, !was_in);
    }
}

static void keep_occupancy(occupancy_scan *c, orr_id entity)
{
    table *occupants = &c->world->tables[TABLE_OCCUPANTS];
    report_exits_before(c, (occupant){entity, 0});
    while (c->last < c->last_end && c->last->entity == entity && occupants->count < occupants->capacity)
        c->world->occupants[occupants->count++] = *c->last++;
}

// Its velocity takes in the ground's but not a displacement, and its own move the other way round.
static vec3 player_travel(const orr_world *world, const player *p)
{
    const player_tick *tick = &world->player_ticks[p - world->players];
    vec3 by_velocity = scale(p->velocity, world->dt), own = sub(p->position, tick->start);
    return length_squared(own) > length_squared(by_velocity) && !tick->crusher ? own : by_velocity;
}

void update_zones(orr_world *world)
{
    uint32_t before = row_count(world, TABLE_OCCUPANTS);
    if (row_count(world, TABLE_ZONES) == 0 && before == 0)
        return;
    memcpy(world->last_occupants, world->occupants, before * sizeof *world->occupants);
    world->tables[TABLE_OCCUPANTS].count = 0;
    occupancy_scan c = {world, world->last_occupants, world->last_occupants + before};

    const player *p = world->players, *players_end = p + row_count(world, TABLE_PLAYERS);
    const body *b = world->bodies, *bodies_end = b + row_count(world, TABLE_BODIES);
    while (p < players_end || b < bodies_end) {
        if (b == bodies_end || (p < players_end && p->id < b->id)) {
            uint32_t row = (uint32_t)(p - world->players);
            // A full table may have left out some of its zones.
            if (is_resting(world, row) && before < world->tables[TABLE_OCCUPANTS].capacity)
                keep_occupancy(&c, p->id);
            else
                update_occupancy(&c, &world->broad.players[row], player_travel(world, p));
            p++;
        } else {
            if (b->part == 0)
                update_occupancy(&c, &world->broad.bodies[b - world->bodies], scale(b->velocity, world->dt));
            b++;
        }
    }
    report_exits_before(&c, (occupant){UINT32_MAX, UINT32_MAX});
    update_neighbours(&world->broad);
}
