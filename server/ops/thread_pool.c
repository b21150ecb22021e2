// A step makes hundreds of calls that last microseconds, so handing one over must cost less than a wake-up.
// The caller publishes a job as a count of chunks, and everyone, the caller included, takes chunks until
// none is left. Nobody is ever waited for but a worker in the middle of a chunk.
#include "server/ops/thread_pool.h"

#include "proto/base/memory.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <uv.h>

#define CACHE_LINE 64
#define CHUNKS_PER_THREAD 4
// Longer than the serial stretches of a step, and short beside the wait between ticks.
#define SPIN_NS 100000
// A yield now and then keeps a spinning thread from starving one that has work, when cores are short.
#define SPINS_PER_YIELD 256

typedef struct job {
    orr_task *task;
    void *context;
    uint32_t count, chunks;
} job;

// `job` is read only by a thread that holds one of its chunks, so it can't change meanwhile.
struct thread_pool {
    atomic_uint untaken;
    job job;
    char gap[CACHE_LINE]; // spinning workers read the line above, and the spinning caller the one below
    atomic_uint unfinished;
    atomic_uint sleepers;
    atomic_bool busy, stopping;
    uv_sem_t wake;
    uint32_t worker_count;
    uv_thread_t workers[THREAD_POOL_MAX_THREADS];
};

static void relax(unsigned spins)
{
    if (spins % SPINS_PER_YIELD == 0)
        sched_yield();
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

// Lowers a counter unless it is zero, and returns what it was.
static unsigned take_one(atomic_uint *counter)
{
    unsigned left = atomic_load(counter);
    while (left && !atomic_compare_exchange_weak(counter, &left, left - 1))
        continue;
    return left;
}

static void run_chunks(thread_pool *pool)
{
    for (unsigned left; (left = take_one(&pool->untaken));) {
        const job *work = &pool->job;
        uint64_t chunk = work->chunks - left;
        work->task(work->context, (uint32_t)(chunk * work->count / work->chunks),
                   (uint32_t)((chunk + 1) * work->count / work->chunks));
        atomic_fetch_sub(&pool->unfinished, 1);
    }
}

static bool spin_for_work(thread_pool *pool)
{
    uint64_t deadline = uv_hrtime() + SPIN_NS;
    for (unsigned spins = 1; !atomic_load(&pool->untaken); spins++) {
        if (spins % SPINS_PER_YIELD == 0 && uv_hrtime() > deadline)
            return false;
        relax(spins);
    }
    return true;
}

// A worker that falls asleep just as a job comes misses only that job, which the others finish.
static void work(void *argument)
{
    thread_pool *pool = argument;
    while (!atomic_load(&pool->stopping)) {
        if (spin_for_work(pool)) {
            run_chunks(pool);
        } else {
            atomic_fetch_add(&pool->sleepers, 1);
            uv_sem_wait(&pool->wake);
        }
    }
}

static void run_job(thread_pool *pool, job work)
{
    pool->job = work;
    atomic_store(&pool->unfinished, work.chunks);
    atomic_store(&pool->untaken, work.chunks);
    for (uint32_t woken = 1; woken < work.chunks && take_one(&pool->sleepers); woken++)
        uv_sem_post(&pool->wake);
    run_chunks(pool);
    for (unsigned spins = 1; atomic_load(&pool->unfinished); spins++)
        relax(spins);
}

static void parallel_for(void *user, orr_task *task, void *context, uint32_t count, uint32_t grain)
{
    thread_pool *pool = user;
    uint32_t chunks = count / (grain ? grain : 1), most = (pool->worker_count + 1) * CHUNKS_PER_THREAD;
    if (chunks >= 2 && !atomic_exchange(&pool->busy, true)) {
        run_job(pool, (job){task, context, count, chunks < most ? chunks : most});
        atomic_store(&pool->busy, false);
    } else if (count) {
        task(context, 0, count);
    }
}

thread_pool *thread_pool_create(uint32_t threads)
{
    thread_pool *pool = allocate(1, sizeof *pool);
    if (uv_sem_init(&pool->wake, 0)) {
        free(pool);
        return NULL;
    }
    while (pool->worker_count + 1 < threads && pool->worker_count + 1 < THREAD_POOL_MAX_THREADS &&
           uv_thread_create(&pool->workers[pool->worker_count], work, pool) == 0)
        pool->worker_count++;
    return pool;
}

void thread_pool_destroy(thread_pool *pool)
{
    if (!pool)
        return;
    atomic_store(&pool->stopping, true);
    for (uint32_t i = 0; i < pool->worker_count; i++)
        uv_sem_post(&pool->wake);
    for (uint32_t i = 0; i < pool->worker_count; i++)
        uv_thread_join(&pool->workers[i]);
    uv_sem_destroy(&pool->wake);
    free(pool);
}

orr_host thread_pool_host(thread_pool *pool)
{
    return (orr_host){.parallel_for = pool && pool->worker_count ? parallel_for : NULL, .user = pool};
}
