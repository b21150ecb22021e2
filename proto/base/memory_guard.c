#include "proto/base/memory_guard.h"

#include "proto/base/memory.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct guard {
    sigjmp_buf target;
    bool vital;
    memory_cleanup *cleanups_outside;
    struct guard *outer;
} guard;

static _Thread_local guard *innermost;
static _Thread_local memory_cleanup *cleanups;
static void *_Atomic reserve;
static atomic_bool reserve_is_spent;

static bool run_guarded(void (*work)(void *context), void *context, bool vital)
{
    guard here;
    here.vital = vital;
    here.cleanups_outside = cleanups;
    here.outer = innermost;
    if (sigsetjmp(here.target, 0) != 0)
        return false;
    innermost = &here;
    work(context);
    innermost = here.outer;
    return true;
}

bool memory_try(void (*work)(void *context), void *context)
{
    return run_guarded(work, context, false);
}

bool memory_try_vital(void (*work)(void *context), void *context)
{
    return run_guarded(work, context, true);
}

void *allocate_or_abort(size_t size)
{
    guard *suspended = innermost;
    innermost = NULL;
    void *block = allocate(1, size);
    innermost = suspended;
    return block;
}

void memory_cleanup_push(memory_cleanup *cleanup)
{
    cleanup->outer = cleanups;
    cleanups = cleanup;
}

void memory_cleanup_pop(const memory_cleanup *cleanup)
{
    cleanups = cleanup->outer;
}

void memory_free_at(void *pointer_address)
{
    void *block;
    memcpy(&block, pointer_address, sizeof block);
    free(block);
}

_Noreturn void out_of_memory(void)
{
    guard *nearest = innermost;
    if (!nearest) {
        fputs("orrery: out of memory\n", stderr);
        abort();
    }
    while (cleanups != nearest->cleanups_outside) {
        const memory_cleanup *next = cleanups;
        cleanups = next->outer;
        next->run(next->argument);
    }
    innermost = nearest->outer;
    siglongjmp(nearest->target, 1);
}

// It is never written to, so it takes address space and no pages.
bool memory_refill_reserve(void)
{
    if (reserve)
        return true;
    void *block = malloc(MEMORY_RESERVE_BYTES);
    reserve_is_spent = !block;
    free(atomic_exchange(&reserve, block));
    return block;
}

static bool deserves_reserve(size_t size)
{
    return size < MEMORY_SMALL_BLOCK_BYTES || !innermost || innermost->vital;
}

bool memory_may_allocate(size_t size)
{
    return deserves_reserve(size) || !reserve_is_spent;
}

// Another thread may have just spent it, which helps as much.
bool memory_spend_reserve(size_t size)
{
    if (!deserves_reserve(size))
        return false;
    if (reserve)
        reserve_is_spent = true;
    free(atomic_exchange(&reserve, NULL));
    return true;
}
