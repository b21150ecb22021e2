// A new world, with the room that each part of a step needs.
#include <stdlib.h>

#include "sim/collide/terrain.h"
#include "sim/controllers/car/car.h"
#include "sim/controllers/player/player.h"
#include "sim/dynamics/dynamics.h"
#include "sim/rules/load.h"
#include "sim/state/codec.h"
#include "sim/state/record.h"
#include "sim/world/colliders.h"

static bool shape_planets(orr_world *world)
{
    uint32_t count = world->def.planet_count;
    terrain *terrains = reserve(world, count, sizeof *terrains);
    world->planet_shapes = reserve(world, count, sizeof *world->planet_shapes);
    if (!terrains || !world->planet_shapes)
        return false;
    for (uint32_t i = 0; i < count; i++)
        world->planet_shapes[i] = planet_shape(&world->def.planets[i], world->def.seed, &terrains[i]);
    return true;
}

static bool reserve_world(orr_world *world)
{
    const orr_limits *limits = &world->def.limits;
    world->player_ticks = reserve(world, limits->players, sizeof *world->player_ticks);
    world->last_occupants = reserve(world, limits->occupants, sizeof *world->last_occupants);
    world->rest.awake = reserve(world, limits->players, sizeof *world->rest.awake);
    world->rest.frames = reserve(world, limits->players, sizeof *world->rest.frames);
    return world->player_ticks && world->rest.awake && world->rest.frames && world->last_occupants &&
           shape_planets(world) && reserve_tables(world) && reserve_colliders(world) &&
           reserve_dynamics(world) && reserve_cars(world) && make_room_for_events(world);
}

orr_world *orr_create_world_sharing(const orr_world_def *def, const orr_assets *assets, orr_error *error)
{
    orr_error unread;
    error = error ? error : &unread;
    if (check_world_def(def, error) != ORR_OK)
        return NULL;
    orr_world *world = calloc(1, sizeof *world);
    if (world) {
        world->def = *def;
        world->dt = 1.0 / def->tick_rate;
        world->definitions.shared = assets;
        world->borrows_def = assets != NULL;
        if ((assets || copy_record(&world_def_record, def, &world->def)) && reserve_world(world))
            return world;
    }
    orr_destroy_world(world);
    out_of_memory(error);
    return NULL;
}

orr_world *orr_create_world(const orr_world_def *def, orr_error *error)
{
    return orr_create_world_sharing(def, NULL, error);
}

void orr_destroy_world(orr_world *world)
{
    if (!world)
        return;
    free_rules(world->rules);
    release_world(world);
}
