#include "server/ops/heap.h"

#include <stdlib.h>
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
