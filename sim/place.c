#include "sim/place.h"

#include "sim/collide/sweep.h"
#include "sim/collide/terrain.h"
#include "sim/controllers/car/car.h"
#include "sim/kinds.h"
#include "sim/math/latitude.h"
#include "sim/world/colliders.h"
#include "sim/world/gravity.h"
#include "sim/world/scan.h"

#define FREE_SPOTS 1000000
// A few players on one spawn part by themselves, but hundreds would take minutes and slow every tick.
#define CROWD 4
#define CROWD_REACH 1.5
#define SPAWN_RINGS 64
#define GOLDEN_ANGLE_DEG 137.50776405003785

// How far above level ground its centre is at rest.
static double resting_height(const definition *d, double pull)
{
    double underside = -d->solids[0].shape.bounds.low.y;
    if (d->def.kind == ORR_CAR)
        return maximum(car_rest_height(&d->def.car, pull), underside);
    return d->def.kind == ORR_PLAYER ? underside + d->def.player.skin / 2 : underside;
}

typedef struct lowering {
    const collider *lowered;
    vec3 down;
    double share;
} lowering;

static void lower_onto(void *context, const collider *planet, const triangle *t)
{
    lowering *l = context;
    gap at;
    l->share =
        minimum(l->share, convex_sweep((piece){l->lowered, NULL}, l->down, (piece){planet, t}, 0, &at));
}

// On a slope, something that moves has to stand higher than the ground under its centre.
static vec3 clear_of_terrain(const collider *planet, const definition *d, double height, vec3 position,
                             quat rotation)
{
    const shape *own = &d->solids[0].shape;
    collider lowered = {.shape = own, .axes = axes_of(rotation)};
    double clearance = height + own->bounds.low.y;
    lowering l = {&lowered, scale(lowered.axes.y, -2 * own->reach), 1};
    lowered.position = add_scaled(sub(position, l.down), lowered.axes.y, -clearance);
    swept_volume swept;
    set_solid_volume(&swept, &lowered, l.down, 0);
    visit_triangles(planet, &swept, NULL, lower_onto, &l);
    return add_scaled(position, l.down, l.share - 1);
}

static pose on_ground(const orr_world *world, const definition *d, uint32_t index, vec3 up, vec3 forward)
{
    const collider *planet = &world->broad.planets[index];
    double height = resting_height(d, world->def.planets[index].gravity);
    vec3 position = add_scaled(planet->position, up, surface_radius(planet->shape, up) + height);
    quat rotation = facing(forward, up);
    if (planet->shape->terrain && entity_kinds[d->def.kind].falls)
        position = clear_of_terrain(planet, d, height, position, rotation);
    return (pose){position, rotation, index};
}

static pose at_latitude(const orr_world *world, const definition *d, const orr_place *place)
{
    angle longitude = angle_of_degrees(place->lon_deg);
    angle heading = angle_of_degrees(place->heading_deg);
    vec3 up = direction_at(angle_of_degrees(place->lat_deg), longitude);
    pose found = on_ground(world, d, place->planet, up, heading_at(up, longitude, heading));
    found.position = add_scaled(found.position, up, place->height);
    return found;
}

typedef struct spot_check {
    collider wanted;
    capsule room;
    bool free;
} spot_check;

static void check_spot(void *context, const collider *c)
{
    spot_check *check = context;
    if (check->free && c->owner != check->wanted.id && layers_meet(c, &check->wanted))
        check->free = least_gap(c, NULL, &check->room, 0) >= 0 && !is_buried(c, check->room.a);
}

static bool is_free(const orr_world *world, const definition *d, orr_id id, pose spot)
{
    const shape *own = &d->solids[0].shape;
    spot_check check = {{.id = id, .layer = d->def.layer, .mask = d->def.mask},
                        {spot.position, spot.position, own->reach},
                        true};
    if (is_round(own))
        check.room = capsule_at(own, spot.position, rotate(spot.rotation, Y_AXIS));
    scan_solids(world, world->tables, &check.room, check_spot, &check);
    return check.free;
}

static double spacing_of(const definition *d)
{
    return maximum(2.4 * d->solids[0].shape.reach, 1);
}

// Spots wind out from the pole like a sunflower's seeds.
static pose spot_near_pole(const orr_world *world, const definition *d, uint32_t spot)
{
    angle from_pole = angle_of(spacing_of(d) * sqrt(spot) / world->def.planets[0].radius);
    vec3 up = direction_at((angle){from_pole.cos, from_pole.sin}, angle_of_degrees(spot * GOLDEN_ANGLE_DEG));
    return on_ground(world, d, 0, up, level_heading(negate(Z_AXIS), up));
}

// The search starts one spot out for each player, so a crowd that joins at once doesn't retry the same ones.
// Its strides grow, and each entity tries another spot in them, so it is short however many have been placed.
static pose free_spot(const orr_world *world, const definition *d, orr_id id)
{
    uint32_t first = d->def.kind == ORR_PLAYER ? row_count(world, TABLE_PLAYERS) : 0;
    for (uint32_t passed = 0, stride = 1; passed < FREE_SPOTS; passed += stride, stride = 1 + passed / 8) {
        pose found = spot_near_pole(world, d, first + passed + world->clock->next_id % stride);
        if (is_free(world, d, id, found))
            return found;
    }
    return spot_near_pole(world, d, first);
}

static bool is_crowded(const orr_world *world, vec3 position)
{
    uint32_t near = 0;
    for (uint32_t row = 0; row < row_count(world, TABLE_PLAYERS); row++)
        near += length_squared(sub(world->players[row].position, position)) < square(CROWD_REACH);
    return near >= CROWD;
}

typedef struct sight_check {
    const collider *asker;
    capsule line;
    cast_hit first;
} sight_check;

static void check_sight(void *context, const collider *c)
{
    sight_check *check = context;
    if (c->kind == COLLIDER_STATIC && layers_meet(c, check->asker))
        cast_ray_at(c, NULL, check->line.a, sub(check->line.b, check->line.a), &check->first);
}

static bool is_in_sight(const orr_world *world, const definition *d, vec3 from, vec3 to)
{
    sight_check check = {
        &(collider){.layer = d->def.layer, .mask = d->def.mask}, {from, to, 0}, {.fraction = 1}};
    scan_solids(world, world->tables, &check.line, check_sight, &check);
    return check.first.fraction == 1;
}

// Tries one spot on each ring around a spawn, as high over the ground as it and not behind a wall.
static pose beside_spawn(const orr_world *world, const definition *d, orr_id id, pose spawn)
{
    const collider *planet = &world->broad.planets[spawn.planet];
    double altitude = altitude_over(planet, spawn.position);
    for (uint32_t ring = 1; ring <= SPAWN_RINGS; ring++) {
        angle way = angle_of_degrees((world->clock->placed % 4096 + ring) * GOLDEN_ANGLE_DEG);
        vec3 aside = scale((vec3){way.cos, 0, way.sin}, ring * spacing_of(d) / 2);
        pose spot = spawn;
        spot.position = add(spawn.position, rotate(spawn.rotation, aside));
        vec3 up = unit_or(sub(spot.position, planet->position), ZERO);
        spot.position = add_scaled(spot.position, up, altitude - altitude_over(planet, spot.position));
        if (is_free(world, d, id, spot) && is_in_sight(world, d, spawn.position, spot.position))
            return spot;
    }
    return spawn;
}

static quat upright(orr_world *world, const definition *d, pose at)
{
    sync_scenery(world, TABLE_ZONES);
    collider asker = {.layer = d->def.layer, .mask = d->def.mask};
    vec3 up = gravity_at(world, &asker, at.position, &at.planet).up;
    if (is_zero(up))
        return at.rotation;
    return facing(level_heading(rotate(at.rotation, negate(Z_AXIS)), up), up);
}

static pose pose_at(orr_world *world, const definition *d, const orr_place *place, orr_id id, quat rotation)
{
    if (place->type == ORR_PLACE_ANYWHERE)
        return free_spot(world, d, id);
    if (place->type == ORR_PLACE_GROUND)
        return at_latitude(world, d, place);
    bool has_rotation = place->type == ORR_PLACE_POSE;
    pose found = {place->position, has_rotation ? unit_quat(place->rotation) : rotation,
                  nearest_planet(world, place->position)};
    // A player is always upright, and takes only its heading from a rotation.
    if (d->def.kind == ORR_PLAYER || (entity_kinds[d->def.kind].is_upright && !has_rotation))
        found.rotation = upright(world, d, found);
    return found;
}

pose take_place(orr_world *world, const definition *d, const orr_place *place, orr_id id, quat rotation)
{
    // A new distance between two entities needs no place, and must not use up a spawn.
    if (place->type == ORR_PLACE_ANYWHERE && id == 0 && d->def.kind == ORR_JOINT &&
        d->def.joint.type == ORR_JOINT_DISTANCE)
        return (pose){ZERO, rotation};
    if (place->type != ORR_PLACE_ANYWHERE || world->def.spawn_count == 0)
        return pose_at(world, d, place, id, rotation);
    pose spawn =
        pose_at(world, d, &world->def.spawns[world->clock->placed++ % world->def.spawn_count], id, rotation);
    return d->def.kind == ORR_PLAYER && is_crowded(world, spawn.position) ? beside_spawn(world, d, id, spawn)
                                                                          : spawn;
}
