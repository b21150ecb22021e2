#include "server/ops/heap.h"

#include "proto/base/memory_guard.h"

#include <stdlib.h>
#include <uv.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

// Left alone, glibc moves these thresholds with whatever was last freed. As they are set here, a world's
// tables go back to the system with their room, and a welcome's buffer is used again with no page faults.
void heap_return_large_blocks(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
#endif
}

void heap_trim(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

static bool fits_under(uint64_t resident_limit)
{
    size_t resident = 0;
    return !resident_limit || uv_resident_set_memory(&resident) != 0 ||
           resident + HEAP_HEADROOM_BYTES <= resident_limit;
}

// In a container no allocation fails: the kernel kills the process once it has touched too many pages.
bool heap_has_headroom(uint64_t resident_limit)
{
    static uint64_t next_trim_ns;
    if (!fits_under(resident_limit)) {
        if (uv_hrtime() >= next_trim_ns) {
            heap_trim();
            next_trim_ns = uv_hrtime() + UINT64_C(1000000000);
        }
        if (!fits_under(resident_limit))
            return false;
    }
    void *volatile probe = memory_refill_reserve() ? malloc(HEAP_HEADROOM_BYTES) : NULL;
    bool found = probe;
    free(probe);
    return found;
}
