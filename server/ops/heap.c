#include "server/ops/heap.h"

#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

// Once a large block has been freed, glibc would keep all others up to its size in the heap, where a welcome
// or a closed room's world stays resident. Naming a threshold stops it from rising.
void heap_return_large_blocks(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
#endif
}

void heap_trim(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
