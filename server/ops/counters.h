// What the whole process has counted since it started. Safe on any thread.
#pragma once

#include "proto/wire/hello.h"

#include <stddef.h>
#include <stdint.h>

typedef enum counter {
    COUNTER_CONNECTIONS,
    COUNTER_TLS_CONNECTIONS,
    COUNTER_ADDRESS_CHECKS,
    COUNTER_HANDSHAKES,
    COUNTER_RECEIVED_PACKETS,
    COUNTER_SENT_PACKETS,
    COUNTER_RECEIVED_BYTES,
    COUNTER_SENT_BYTES,
    COUNTER_RECEIVED_MESSAGES,
    COUNTER_ROOMS_OPENED,
    COUNTER_RECLAIMED_SEATS,
    COUNTER_RECLAIMED_ROOMS,
    COUNTER_RECORDING_STALLS,
    COUNTER_DROPPED_LOG_LINES,
    COUNTER_MEMORY_SHORTAGES,
    COUNTER_RULE_TRAPS,
    COUNTER_TICK_NS,
    COUNTER_COUNT,
} counter;

void counter_add(counter which, uint64_t amount);
uint64_t counter_get(counter which);

// Why a UDP packet was dropped. docs/datagrams.md explains each.
typedef enum drop_cause {
    DROP_MALFORMED,
    DROP_UNKNOWN,
    DROP_FORGED,
    DROP_REPEATED,
    DROP_REORDERED,
    DROP_BAD_HANDSHAKE,
    DROP_BAD_TICKET,
    DROP_UNTIED,
    DROP_LIMIT,
    DROP_OVERFLOW,
    DROP_CONGESTED,
    DROP_UNSENT,
    DROP_CAUSE_COUNT,
} drop_cause;

extern const char *const drop_cause_names[DROP_CAUSE_COUNT];

void count_drop(drop_cause cause);
uint64_t drops_by(drop_cause cause);

// Ticks by how long they took. The last bucket has no bound.
#define TICK_BUCKET_COUNT 11
extern const uint64_t tick_bucket_bounds_ns[TICK_BUCKET_COUNT - 1];

void count_tick(uint64_t duration_ns);
uint64_t ticks_in_bucket(size_t bucket);

#define MAX_REFUSAL_CODES 48

typedef struct refusal_count {
    const char *code;
    uint64_t count;
} refusal_count;

// `code` is static. Logs it too, though no more than once a second for a code, so that a flood stays cheap.
void count_refusal(const char *code, const char *message, const char *client);
// Counts one client or room that there was no memory for, and returns the error that tells it so.
const wire_error *count_memory_shortage(void);
// Returns how many codes it wrote.
size_t list_refusals(refusal_count counts[MAX_REFUSAL_CODES]);
