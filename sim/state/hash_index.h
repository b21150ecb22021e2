// Finds items by a hash, which several may share. It does not own them.
#pragma once

#include "sim/orrery.h"

typedef struct hash_slot {
    uint64_t hash;
    void *item; // NULL in an empty slot
} hash_slot;

// Open addressing with linear probing, at most half full. Start from zeroes, and free `slots`.
typedef struct hash_index {
    hash_slot *slots;
    uint32_t count, capacity;
} hash_index;

// For one more item. False if there is no memory.
bool make_room_in_hash_index(hash_index *index);
void add_to_hash_index(hash_index *index, uint64_t hash, void *item);
void remove_from_hash_index(hash_index *index, uint64_t hash, const void *item);
// Steps through the items with that hash, and then gives NULL. `cursor` starts at 0.
void *next_in_hash_index(const hash_index *index, uint64_t hash, uint32_t *cursor);
