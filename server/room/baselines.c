#include "server/room/baselines.h"

#include "proto/base/memory.h"

#include <stdlib.h>

static void forget(sent_state *state)
{
    free(state->bytes);
    *state = (sent_state){0};
}

static void settle(baselines *sent, sent_state *state)
{
    sent->unsettled_bytes -= state->size;
    forget(state);
}

static void settle_before(baselines *sent, uint64_t number)
{
    for (uint32_t i = 0; i < COMPACT_WINDOW; i++)
        if (sent->unsettled[i].number && sent->unsettled[i].number < number)
            settle(sent, &sent->unsettled[i]);
}

void baselines_clear(baselines *sent)
{
    settle_before(sent, UINT64_MAX);
    forget(&sent->base);
}

const sent_state *baselines_choose(baselines *sent, uint64_t number, uint64_t overdue_ns)
{
    bool is_overdue = sent->base.number > sent->acknowledged && sent->assumed_ns < overdue_ns;
    if (is_overdue || number - sent->base.number >= COMPACT_WINDOW)
        forget(&sent->base);
    if (sent->unsettled_bytes >= BASELINES_MAX_BYTES && number >= COMPACT_WINDOW)
        settle_before(sent, number - COMPACT_WINDOW + 1);
    return &sent->base;
}

void baselines_add(baselines *sent, sent_state state, bool by_stream, uint64_t now_ns)
{
    sent_state *slot = by_stream ? &sent->base : &sent->unsettled[state.number % COMPACT_WINDOW];
    if (by_stream) {
        if (sent->unsettled_bytes > 0)
            settle_before(sent, state.number);
        sent->assumed_ns = now_ns;
    } else {
        settle(sent, slot);
        if (sent->unsettled_bytes >= BASELINES_MAX_BYTES)
            return;
    }
    slot->bytes = reallocate(slot->bytes, state.size + 1, 1);
    if (state.size > 0)
        memcpy(slot->bytes, state.bytes, state.size);
    slot->number = state.number;
    slot->size = state.size;
    sent->unsettled_bytes += by_stream ? 0 : state.size;
}

void baselines_acknowledge(baselines *sent, uint64_t number)
{
    if (number <= sent->acknowledged)
        return;
    sent->acknowledged = number;
    sent_state *slot = &sent->unsettled[number % COMPACT_WINDOW];
    if (slot->number != number || number <= sent->base.number)
        return;
    forget(&sent->base);
    sent->base = *slot;
    slot->bytes = NULL;
    settle_before(sent, number + 1);
}
