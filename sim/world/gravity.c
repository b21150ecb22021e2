#include "sim/world/gravity.h"

#include "sim/collide/distance.h"
#include "sim/math/hints.h"
#include "sim/world/colliders.h"

static double height_over_sphere(const orr_world *world, uint32_t planet, vec3 position)
{
    return length(sub(position, world->def.planets[planet].center)) - world->def.planets[planet].radius;
}

// Terrain is looked up only where it could change the answer.
static bool is_nearer(const orr_world *world, uint32_t rival, uint32_t held, vec3 position, double margin)
{
    const collider *planets = world->broad.planets;
    double rival_terrain = planets[rival].shape->reach - world->def.planets[rival].radius;
    double lead = height_over_sphere(world, held, position) - height_over_sphere(world, rival, position);
    if (lead + rival_terrain <= margin)
        return false;
    return altitude_over(&planets[held], position) - altitude_over(&planets[rival], position) > margin;
}

NEVER_INLINE static uint32_t ruling_planet(const orr_world *world, uint32_t held, vec3 position,
                                           double margin)
{
    uint32_t best = held;
    for (uint32_t i = 0; i < world->def.planet_count; i++)
        if (i != held && is_nearer(world, i, best, position, best == held ? margin : 0))
            best = i;
    return best;
}

uint32_t nearest_planet(const orr_world *world, vec3 position)
{
    return ruling_planet(world, 0, position, 0);
}

NEVER_INLINE static const collider *ruling_zone(const orr_world *world, const collider *asker, vec3 position)
{
    const collider *best = NULL, *zone;
    tree_walk walk;
    start_walk(&walk, &world->broad.zones.tree, asker, (aabb){position, position}, COLLIDER_ZONE);
    for (uint32_t examined = 0; examined < MAX_NEARBY && (zone = next_in_walk(&walk)); examined++) {
        const orr_zone_def *def = zone_def_of(world, zone);
        int32_t lead = best ? def->priority - zone_def_of(world, best)->priority : 1;
        if (def->gravity != ORR_GRAVITY_UNCHANGED && (lead > 0 || (lead == 0 && zone->id < best->id)) &&
            capsule_gap(&(capsule){position, position, 0}, (piece){zone, NULL}).distance <= 0)
            best = zone;
    }
    return best;
}

static gravity pull_against(vec3 outward, double strength)
{
    vec3 up = unit_or(strength < 0 ? negate(outward) : outward, ZERO);
    return (gravity){up, is_zero(up) ? 0 : magnitude(strength)};
}

static gravity zone_gravity(const collider *zone, const orr_zone_def *def, vec3 position)
{
    vec3 direction = to_world(&zone->axes, unit_or(def->direction, Y_AXIS));
    switch (def->gravity) {
    case ORR_GRAVITY_POINT:
        return pull_against(sub(position, zone->position), def->strength);
    case ORR_GRAVITY_DIRECTION:
        return pull_against(negate(direction), def->strength);
    case ORR_GRAVITY_AXIS:
        return pull_against(flatten(sub(position, zone->position), direction), def->strength);
    default:
        return (gravity){ZERO, 0};
    }
}

gravity gravity_at(const orr_world *world, const collider *asker, vec3 position, uint32_t *planet)
{
    if (world->def.planet_count > 1)
        *planet = ruling_planet(world, *planet, position, world->def.handover_margin);
    const collider *zone = tree_overlaps(&world->broad.zones.tree, &(aabb){position, position})
                               ? ruling_zone(world, asker, position)
                               : NULL;
    if (zone)
        return zone_gravity(zone, zone_def_of(world, zone), position);
    return pull_against(sub(position, world->def.planets[*planet].center),
                        world->def.planets[*planet].gravity);
}
