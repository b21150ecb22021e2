#include "server/ops/counters.h"

#include "server/ops/logger.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

const uint64_t tick_bucket_bounds_ns[] = {100000,  250000,  500000,   1000000,  2000000,
                                          4000000, 8000000, 16000000, 33000000, 100000000};

const char *const drop_cause_names[DROP_CAUSE_COUNT] = {
    "malformed",  "unknown", "forged", "repeated", "reordered", "bad_handshake",
    "bad_ticket", "untied",  "limit",  "overflow", "congested", "unsent"};

static _Atomic uint64_t counters[COUNTER_COUNT], drops[DROP_CAUSE_COUNT], tick_buckets[TICK_BUCKET_COUNT];

static pthread_mutex_t refusals_lock = PTHREAD_MUTEX_INITIALIZER;
static refusal_count refusals[MAX_REFUSAL_CODES];
static time_t refusals_logged_at[MAX_REFUSAL_CODES];
static size_t refusal_code_count;

void counter_add(counter which, uint64_t amount)
{
    atomic_fetch_add_explicit(&counters[which], amount, memory_order_relaxed);
}

uint64_t counter_get(counter which)
{
    return atomic_load_explicit(&counters[which], memory_order_relaxed);
}

void count_drop(drop_cause cause)
{
    atomic_fetch_add_explicit(&drops[cause], 1, memory_order_relaxed);
}

uint64_t drops_by(drop_cause cause)
{
    return atomic_load_explicit(&drops[cause], memory_order_relaxed);
}

void count_tick(uint64_t duration_ns)
{
    size_t bucket = 0;
    while (bucket < TICK_BUCKET_COUNT - 1 && duration_ns > tick_bucket_bounds_ns[bucket])
        bucket++;
    atomic_fetch_add_explicit(&tick_buckets[bucket], 1, memory_order_relaxed);
    counter_add(COUNTER_TICK_NS, duration_ns);
}

uint64_t ticks_in_bucket(size_t bucket)
{
    return atomic_load_explicit(&tick_buckets[bucket], memory_order_relaxed);
}

static size_t find_or_add_code(const char *code)
{
    for (size_t i = 0; i < refusal_code_count; i++) {
        if (strcmp(refusals[i].code, code) == 0)
            return i;
    }
    if (refusal_code_count < MAX_REFUSAL_CODES)
        refusals[refusal_code_count++].code = code;
    return refusal_code_count - 1;
}

void count_refusal(const char *code, const char *message, const char *client)
{
    time_t now = time(NULL);
    pthread_mutex_lock(&refusals_lock);
    size_t index = find_or_add_code(code);
    uint64_t total = ++refusals[index].count;
    logger_level level = refusals_logged_at[index] == now ? LOGGER_DEBUG : LOGGER_WARN;
    refusals_logged_at[index] = now;
    pthread_mutex_unlock(&refusals_lock);
    log_event(level, "refused", {"code", code}, {"client", client}, {"message", message},
              {"total", .number = total});
}

const wire_error *count_memory_shortage(void)
{
    static const wire_error error = {"server_full", "the server is short of memory"};
    counter_add(COUNTER_MEMORY_SHORTAGES, 1);
    return &error;
}

size_t list_refusals(refusal_count counts[MAX_REFUSAL_CODES])
{
    pthread_mutex_lock(&refusals_lock);
    size_t count = refusal_code_count;
    memcpy(counts, refusals, sizeof refusals);
    pthread_mutex_unlock(&refusals_lock);
    return count;
}
