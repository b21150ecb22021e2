// The threads behind --threads, lent to worlds as their parallel-for.
#pragma once

#include "sim/orrery.h"

#define THREAD_POOL_MAX_THREADS 64

typedef struct thread_pool thread_pool;

// `threads` counts the caller. If the system gives fewer, the pool works with those. NULL is a pool too:
// the caller alone.
thread_pool *thread_pool_create(uint32_t threads);
// No world may be stepping with it.
void thread_pool_destroy(thread_pool *pool);

// For orr_set_host. Worlds on several threads may share a pool: whoever finds it busy works alone.
orr_host thread_pool_host(thread_pool *pool);
