// Surviving a failed allocation. The functions of memory.h never return NULL: they unwind to the nearest
// guard of their thread, or end the process if there is none. So code that may run under a guard holds no
// lock while it allocates, counts an item only once it has room for it, and registers a cleanup for a large
// block that only its stack knows of.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Set aside, and given up when an allocation fails, so that small blocks and running matches can go on.
#define MEMORY_RESERVE_BYTES (4u << 20)
#define MEMORY_SMALL_BLOCK_BYTES (32u << 10)

// False if `work` was cut short. This is for what can be refused, such as one client or a new room: it gets
// no large block while the reserve is spent.
bool memory_try(void (*work)(void *context), void *context);
// The same, for work that is given the reserve before it is given up.
bool memory_try_vital(void (*work)(void *context), void *context);

// For a small block that the caller can't do without, halfway through a change: it never unwinds.
void *allocate_or_abort(size_t size);

// Calls `run(argument)` if the stack is unwound before the end of the enclosing block.
#define ON_UNWIND(run, argument) NAMED_CLEANUP(__LINE__, run, argument)
// The same, to free whatever a pointer then holds.
#define FREE_ON_UNWIND(pointer) ON_UNWIND(memory_free_at, (void *)&(pointer))

// Sets the reserve aside, unless it is already. False if there is not enough memory.
bool memory_refill_reserve(void);

// ---- For memory.c and the macros above

// Whether to ask for a block at all, and whether asking again may help.
bool memory_may_allocate(size_t size);
bool memory_spend_reserve(size_t size);

typedef struct memory_cleanup {
    void (*run)(void *argument);
    void *argument;
    struct memory_cleanup *outer;
} memory_cleanup;

void memory_cleanup_push(memory_cleanup *cleanup);
void memory_cleanup_pop(const memory_cleanup *cleanup);
void memory_free_at(void *pointer_address);

#define CLEANUP_NAME(line) cleanup_##line
#define NAMED_CLEANUP(line, run, argument)                                                                   \
    __attribute__((cleanup(memory_cleanup_pop))) memory_cleanup CLEANUP_NAME(line) = {run, argument};        \
    memory_cleanup_push(&CLEANUP_NAME(line))
