#include "proto/json/reader.h"
#include "server/ops/thread_pool.h"
#include "tests/support/suite.h"

#include <sched.h>
#include <stdatomic.h>
#include <uv.h>

enum {
    MOST = 500,
    ROUNDS = 2000,
};

static void count_visits(void *context, uint32_t begin, uint32_t end)
{
    for (uint32_t i = begin; i < end; i++)
        ((int *)context)[i]++;
}

typedef struct caller {
    orr_host host;
    int faults;
} caller;

static void call_many_times(void *argument)
{
    caller *self = argument;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        int visits[MOST] = {0};
        uint32_t count = round * 7 % MOST;
        self->host.parallel_for(self->host.user, count_visits, visits, count, round % 40);
        for (uint32_t i = 0; i < MOST; i++)
            self->faults += visits[i] != (i < count);
    }
}

START_TEST(every_index_is_visited_once_however_many_threads_and_callers)
{
    for (uint32_t threads = 2; threads <= 32; threads *= 4) {
        thread_pool *pool = thread_pool_create(threads);
        caller first = {thread_pool_host(pool)}, second = first;
        uv_thread_t other;
        ck_assert_int_eq(uv_thread_create(&other, call_many_times, &second), 0);
        call_many_times(&first);
        uv_thread_join(&other);
        ck_assert_int_eq(first.faults + second.faults, 0);
        thread_pool_destroy(pool);
    }
}

// Ends only if both halves run at once, or after so long that they never will.
static void meet(void *context, uint32_t begin, uint32_t end)
{
    atomic_int *arrivals = context;
    (void)begin;
    (void)end;
    if (atomic_fetch_add(arrivals, 1) > 0)
        return;
    for (uint64_t deadline = uv_hrtime() + 500000000; atomic_load(arrivals) < 2; sched_yield())
        if (uv_hrtime() > deadline)
            atomic_store(arrivals, 100);
}

START_TEST(a_sleeping_worker_is_woken)
{
    thread_pool *pool = thread_pool_create(2);
    orr_host host = thread_pool_host(pool);
    atomic_int arrivals = 0;
    for (int attempt = 0; attempt < 20 && arrivals != 2; attempt++) {
        uv_sleep(5);
        arrivals = 0;
        host.parallel_for(host.user, meet, &arrivals, 2, 1);
    }
    ck_assert_int_eq(arrivals, 2);
    thread_pool_destroy(pool);
}

START_TEST(one_thread_lends_nothing)
{
    thread_pool *pool = thread_pool_create(1);
    ck_assert(!thread_pool_host(pool).parallel_for);
    thread_pool_destroy(pool);
}

static void parse_many_times(void *faults)
{
    for (int round = 0; round < ROUNDS; round++) {
        json_error error;
        cJSON *value = json_parse("[1,2]", 5, &error);
        *(int *)faults += cJSON_GetArraySize(value) != 2;
        cJSON_Delete(value);
    }
}

START_TEST(json_is_parsed_on_two_threads_at_once)
{
    int faults[2] = {0};
    uv_thread_t other;
    ck_assert_int_eq(uv_thread_create(&other, parse_many_times, &faults[1]), 0);
    parse_many_times(&faults[0]);
    uv_thread_join(&other);
    ck_assert_int_eq(faults[0] + faults[1], 0);
}

Suite *test_suite(void)
{
    return SUITE_OF("thread pool", every_index_is_visited_once_however_many_threads_and_callers,
                    a_sleeping_worker_is_woken, one_thread_lends_nothing,
                    json_is_parsed_on_two_threads_at_once);
}
