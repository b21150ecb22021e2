// Hands out consecutive pieces of one block of memory. With no block it only adds up their sizes, so that one
// function can both measure a layout and make it.
#pragma once

#include <stddef.h>

#define ARENA_ALIGNMENT 64

typedef struct arena {
    unsigned char *memory; // or NULL
    size_t used;
} arena;

static inline void *take(arena *a, size_t count, size_t size)
{
    size_t at = a->used;
    a->used += (count * size + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
    return a->memory ? a->memory + at : NULL;
}
