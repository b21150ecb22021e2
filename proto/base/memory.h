// Allocation for the tools. Every size that comes from outside is bounded first, so running out of memory is
// not handled at each call: see memory_guard.h.
#pragma once

#include "proto/base/memory_guard.h"

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// As when an allocation here fails.
_Noreturn void out_of_memory(void);

// Zeroed.
void *allocate(size_t count, size_t item_size);
void *reallocate(void *items, size_t count, size_t item_size);
// NULL for NULL.
char *copy_text(const char *text);

// Returns `items`, moved if need be, with room for `count` of them.
void *grow_array(void *items, size_t *capacity, size_t count, size_t item_size);

// Many allocations that are freed together. Start from zeroes.
typedef struct arena {
    struct arena_block *blocks;
} arena;

// Zeroed.
void *arena_allocate(arena *memory, size_t count, size_t item_size);
void *arena_copy(arena *memory, const void *items, size_t count, size_t item_size);
// NULL for NULL.
char *arena_text(arena *memory, const char *text);
void arena_free(arena *memory);
