#include "sim/collide/collider_index.h"

#include <assert.h>
#include <string.h>

uint32_t index_slots_for(uint32_t colliders)
{
    uint32_t slots = 16;
    while (slots < 2 * colliders)
        slots *= 2;
    return slots;
}

void clear_index(collider_index *index, uint32_t colliders)
{
    index->mask = index_slots_for(colliders) - 1;
    memset((void *)index->slots, 0, ((size_t)index->mask + 1) * sizeof(collider *));
}

void add_to_index(collider_index *index, const collider *c)
{
    index->slots[index_slot(index, c->id)] = c;
}

// Those that probed past the hole move back into it, so that none is cut off from its home slot.
void remove_from_index(collider_index *index, const collider *c)
{
    uint32_t hole = index_slot(index, c->id), mask = index->mask;
    assert(index->slots[hole] == c);
    for (uint32_t at = (hole + 1) & mask; index->slots[at]; at = (at + 1) & mask) {
        if (((at - home_slot(index, index->slots[at]->id)) & mask) >= ((at - hole) & mask)) {
            index->slots[hole] = index->slots[at];
            hole = at;
        }
    }
    index->slots[hole] = NULL;
}
