#include "sim/world/world.h"

#include <stdlib.h>

#include "sim/state/codec.h"
#include "sim/world/checkpoint.h"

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

void release_world(orr_world *world)
{
    orr_clear_events(world);
    while (world->checkpoints)
        detach_checkpoint(world->checkpoints);
    while (world->reservations) {
        reservation *block = world->reservations;
        world->reservations = block->next;
        free(block);
    }
    free(world->events.items);
    release_definitions(&world->definitions);
    if (!world->borrows_def)
        release_record(&world_def_record, &world->def);
    free(world);
}

definition *find_tuned(const orr_world *world, orr_id id)
{
    const tuned_definitions *tuned = &world->tuned;
    uint32_t low = 0, high = tuned->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (tuned->ids[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < tuned->count && tuned->ids[low] == id ? tuned_slot(tuned, low) : NULL;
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
