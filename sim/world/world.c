#include "sim/world/world.h"

#include <stdlib.h>

#include "sim/collide/terrain.h"
#include "sim/controllers/car/car.h"
#include "sim/controllers/player/player.h"
#include "sim/dynamics/dynamics.h"
#include "sim/state/codec.h"
#include "sim/state/record.h"
#include "sim/world/colliders.h"

#define ALIGNMENT 64

typedef struct reservation {
    struct reservation *next;
} reservation;

void *reserve(orr_world *world, size_t count, size_t size)
{
    size_t overhead = sizeof(reservation) + ALIGNMENT;
    reservation *block = count <= (SIZE_MAX - overhead) / size ? malloc(overhead + count * size) : NULL;
    if (!block)
        return NULL;
    block->next = world->reservations;
    world->reservations = block;
    unsigned char *start = (unsigned char *)(block + 1);
    return start + (ALIGNMENT - (uintptr_t)start % ALIGNMENT) % ALIGNMENT;
}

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
    return world->player_ticks && world->last_occupants && shape_planets(world) && reserve_tables(world) &&
           reserve_colliders(world) && reserve_dynamics(world) && reserve_cars(world) &&
           make_room_for_events(world);
}

orr_world *orr_create_world(const orr_world_def *def, orr_error *error)
{
    orr_error unread;
    error = error ? error : &unread;
    if (check_world_def(def, error) != ORR_OK)
        return NULL;
    orr_world *world = calloc(1, sizeof *world);
    if (world && copy_record(&world_def_record, def, &world->def)) {
        world->dt = 1.0 / def->tick_rate;
        if (reserve_world(world))
            return world;
    }
    orr_destroy_world(world);
    out_of_memory(error);
    return NULL;
}

void orr_destroy_world(orr_world *world)
{
    if (!world)
        return;
    while (world->reservations) {
        reservation *block = world->reservations;
        world->reservations = block->next;
        free(block);
    }
    free(world->events.items);
    release_definitions(&world->definitions);
    release_record(&world_def_record, &world->def);
    free(world);
}

const orr_world_def *orr_get_world_def(const orr_world *world)
{
    return &world->def;
}

void orr_set_host(orr_world *world, orr_host host)
{
    world->host = host;
}

uint64_t orr_tick(const orr_world *world)
{
    return world->clock->tick;
}

bool has_ids(const orr_world *world, uint32_t count)
{
    return world->clock->next_id + count <= MAX_ID + 1;
}

orr_id take_ids(orr_world *world, uint32_t count)
{
    world->clock->next_id += count;
    return world->clock->next_id - count;
}
