// The memory that a mover's last search read. A tick later it has left the processor's nearer caches, and the
// next search will want much the same.
#pragma once

#include <stdint.h>

#include "sim/math/hints.h"

#define TRAIL_STEPS 23 // of two cache lines each

// Only ever prefetched, so what it names may be gone.
typedef struct trail {
    uintptr_t count;
    uintptr_t steps[TRAIL_STEPS];
} trail;

static inline void add_to_trail(trail *t, const void *address)
{
    if (t && t->count < TRAIL_STEPS)
        t->steps[t->count++] = (uintptr_t)address;
}

static inline void follow_trail(const trail *t)
{
    for (uintptr_t i = 0; i < t->count; i++) {
        PREFETCH((const void *)t->steps[i]);                // NOLINT(performance-no-int-to-ptr)
        PREFETCH((const void *)(t->steps[i] + CACHE_LINE)); // NOLINT(performance-no-int-to-ptr)
    }
}
