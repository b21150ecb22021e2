// Colliders by id: a hash table with linear probing.
#pragma once

#include "sim/collide/shape.h"

typedef struct collider_index {
    const collider **slots;
    uint32_t mask;
} collider_index;

// How many to reserve for that many colliders.
uint32_t index_slots_for(uint32_t colliders);
// Uses only as many slots as that many need.
void clear_index(collider_index *index, uint32_t colliders);
void add_to_index(collider_index *index, const collider *c);
void remove_from_index(collider_index *index, const collider *c);

// How many it can hold until it is next cleared.
static inline uint32_t index_room(const collider_index *index)
{
    return (index->mask + 1) / 4 * 3;
}

// An odd multiplier spreads runs of ids, which would otherwise pile up when they wrap round the table.
static inline uint32_t home_slot(const collider_index *index, orr_id id)
{
    return id * 5 & index->mask;
}

// The slot that has this id, or else the empty one where it would go.
static inline uint32_t index_slot(const collider_index *index, orr_id id)
{
    uint32_t slot = home_slot(index, id);
    while (index->slots[slot] && index->slots[slot]->id != id)
        slot = (slot + 1) & index->mask;
    return slot;
}

static inline const collider *find_in_index(const collider_index *index, orr_id id)
{
    return index->slots[index_slot(index, id)];
}
