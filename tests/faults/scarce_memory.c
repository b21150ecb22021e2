// The program's allocator, except that a test can make one request for a large block fail. The file named by
// $FAIL_ALLOCATION holds a 32-bit countdown, and the request that takes it to 0 fails. With
// $FAIL_SMALL_BLOCKS, every request under a guard counts, as when the reserve is used up.
#include "proto/base/memory_guard.c" // NOLINT(bugprone-suspicious-include)

#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

static _Atomic uint32_t *countdown;
static bool small_blocks_count;
static _Thread_local bool just_failed;

__attribute__((constructor)) static void map_countdown(void)
{
    const char *path = getenv("FAIL_ALLOCATION");
    small_blocks_count = getenv("FAIL_SMALL_BLOCKS");
    int file = path ? open(path, O_RDWR) : -1;
    countdown = mmap(NULL, sizeof *countdown, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (countdown == MAP_FAILED)
        abort();
}

static bool may_allocate(size_t size)
{
    bool counts = small_blocks_count ? innermost != NULL : size >= MEMORY_SMALL_BLOCK_BYTES;
    uint32_t left = counts ? *countdown : 0;
    while (left && !atomic_compare_exchange_weak(countdown, &left, left - 1))
        continue;
    just_failed = left == 1;
    return !just_failed && memory_may_allocate(size);
}

static bool spend_reserve(size_t size)
{
    return !just_failed && memory_spend_reserve(size);
}

#define memory_may_allocate may_allocate
#define memory_spend_reserve spend_reserve
#include "proto/base/memory.c" // NOLINT(bugprone-suspicious-include)
