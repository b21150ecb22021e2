#include "sim/state/hash_index.h"

#include <assert.h>
#include <stdlib.h>

static hash_slot *probe(const hash_index *index, uint64_t hash, uint32_t step)
{
    assert(step < index->capacity);
    return &index->slots[((uint32_t)hash + step) & (index->capacity - 1)];
}

void add_to_hash_index(hash_index *index, uint64_t hash, void *item)
{
    assert(item && index->count < index->capacity / 2);
    uint32_t step = 0;
    while (probe(index, hash, step)->item)
        step++;
    *probe(index, hash, step) = (hash_slot){hash, item};
    index->count++;
}

bool make_room_in_hash_index(hash_index *index)
{
    if (index->count < index->capacity / 2)
        return true;
    hash_index grown = {.capacity = index->capacity ? 2 * index->capacity : 32};
    grown.slots = grown.capacity > index->capacity ? calloc(grown.capacity, sizeof *grown.slots) : NULL;
    if (!grown.slots)
        return false;
    for (uint32_t i = 0; i < index->capacity; i++)
        if (index->slots[i].item)
            add_to_hash_index(&grown, index->slots[i].hash, index->slots[i].item);
    free(index->slots);
    *index = grown;
    return true;
}

static hash_slot take_out(hash_index *index, hash_slot *slot)
{
    hash_slot taken = *slot;
    assert(taken.item);
    slot->item = NULL;
    index->count--;
    return taken;
}

void remove_from_hash_index(hash_index *index, uint64_t hash, const void *item)
{
    uint32_t step = 0;
    while (probe(index, hash, step)->item != item || probe(index, hash, step)->hash != hash)
        step++;
    take_out(index, probe(index, hash, step));
    // Items further on may have been pushed past the gap.
    while (probe(index, hash, ++step)->item) {
        hash_slot moved = take_out(index, probe(index, hash, step));
        add_to_hash_index(index, moved.hash, moved.item);
    }
}

void *next_in_hash_index(const hash_index *index, uint64_t hash, uint32_t *cursor)
{
    while (index->count > 0) {
        const hash_slot *slot = probe(index, hash, (*cursor)++);
        if (!slot->item || slot->hash == hash)
            return slot->item;
    }
    return NULL;
}
