// What one client has been sent of one kind, snapshots or exact states, until it acknowledges a later one.
#pragma once

#include "proto/wire/compact.h"

// Past this, more are not remembered until some are settled, so they can't become the baseline.
#define BASELINES_MAX_BYTES ((size_t)256 << 10)

typedef struct sent_state {
    uint64_t number; // 0 for none
    void *bytes;
    size_t size;
} sent_state;

// Start from zeroes.
typedef struct baselines {
    uint64_t acknowledged;
    sent_state base;
    uint64_t assumed_ns; // when `base` went on the stream
    void *spare;         // a block to use again
    size_t unsettled_bytes;
    uint64_t settled;      // no state up to this one is in `unsettled`
    sent_state *unsettled; // at number % COMPACT_WINDOW; NULL until one goes by datagram
} baselines;

void baselines_clear(baselines *sent);

// What the next can stand on; it may be nothing. The stream delivers all, so what went that way counts as
// acknowledged, unless it went before `overdue_ns`.
const sent_state *baselines_choose(baselines *sent, uint64_t number, uint64_t overdue_ns);
// Copies it. Its number is the one last chosen for.
void baselines_add(baselines *sent, sent_state state, bool by_stream, uint64_t now_ns);
void baselines_acknowledge(baselines *sent, uint64_t number);
