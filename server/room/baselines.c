#include "server/room/baselines.h"

#include "proto/base/memory.h"

#include <stdlib.h>

static void forget(baselines *sent, sent_state *state)
{
    if (sent->spare)
        free(state->bytes);
    else
        sent->spare = state->bytes;
    *state = (sent_state){0};
}

static void settle_through(baselines *sent, uint64_t number)
{
    for (; sent->settled < number && sent->unsettled_bytes > 0; sent->settled++) {
        sent_state *state = &sent->unsettled[(sent->settled + 1) % COMPACT_WINDOW];
        sent->unsettled_bytes -= state->number ? state->size + 1 : 0;
        forget(sent, state);
    }
    if (sent->settled < number)
        sent->settled = number;
}

void baselines_clear(baselines *sent)
{
    uint64_t settled = sent->settled;
    settle_through(sent, settled + COMPACT_WINDOW);
    sent->settled = settled;
    forget(sent, &sent->base);
    free(sent->spare);
    free(sent->unsettled);
    sent->spare = NULL;
    sent->unsettled = NULL;
}

const sent_state *baselines_choose(baselines *sent, uint64_t number, uint64_t overdue_ns)
{
    bool is_overdue = sent->base.number > sent->acknowledged && sent->assumed_ns < overdue_ns;
    if (is_overdue || number - sent->base.number >= COMPACT_WINDOW)
        forget(sent, &sent->base);
    if (number > COMPACT_WINDOW)
        settle_through(sent, number - COMPACT_WINDOW);
    return &sent->base;
}

// A state counts for one byte more than it has, so that an empty one counts too.
void baselines_add(baselines *sent, sent_state state, bool by_stream, uint64_t now_ns)
{
    if (by_stream) {
        settle_through(sent, state.number);
        forget(sent, &sent->base);
        sent->assumed_ns = now_ns;
    } else if (sent->unsettled_bytes >= BASELINES_MAX_BYTES) {
        return;
    } else if (!sent->unsettled) {
        sent->unsettled = allocate(COMPACT_WINDOW, sizeof *sent->unsettled);
    }
    void *bytes = reallocate(sent->spare, state.size + 1, 1);
    sent->spare = NULL;
    if (state.size > 0)
        memcpy(bytes, state.bytes, state.size);
    state.bytes = bytes;
    *(by_stream ? &sent->base : &sent->unsettled[state.number % COMPACT_WINDOW]) = state;
    sent->unsettled_bytes += by_stream ? 0 : state.size + 1;
}

void baselines_acknowledge(baselines *sent, uint64_t number)
{
    if (number <= sent->acknowledged)
        return;
    sent->acknowledged = number;
    sent_state *slot = sent->unsettled ? &sent->unsettled[number % COMPACT_WINDOW] : NULL;
    if (!slot || slot->number != number)
        return;
    forget(sent, &sent->base);
    sent->base = *slot;
    slot->bytes = NULL;
    settle_through(sent, number);
}
