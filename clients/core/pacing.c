#include "clients/core/pacing.h"

#include <string.h>

#include "sim/math/scalar.h"

// Of lead, beyond the worst recent jitter.
#define MARGIN_TICKS 1
// Before any frame has been timed.
#define FIRST_JITTER_SECONDS 0.05
// A longer first measurement is more likely a busy host than a slow link.
#define MAX_FIRST_ROUND_TRIP 0.4
#define MAX_BURST_SECONDS 0.25
// With no news from the server, the player stops after this long.
#define MAX_LEAD_SECONDS 2.0

static uint32_t slot_of(double tick)
{
    return (uint32_t)((uint64_t)tick % ORR_MAX_PREDICTED_FRAMES);
}

static const core_frame *find_frame(const core_pacing *pacing, double tick)
{
    const core_frame *frame = tick >= 1 && tick <= pacing->tick ? &pacing->frames[slot_of(tick)] : NULL;
    return frame && frame->tick == tick ? frame : NULL;
}

void core_pacing_start(core_pacing *pacing, const core_welcome *welcome, double now, double round_trip)
{
    memset(pacing, 0, sizeof *pacing);
    pacing->running = true;
    pacing->lockstep = welcome->lockstep != 0;
    pacing->rate = welcome->tick_rate;
    pacing->tick = pacing->server_tick = pacing->due = welcome->tick;
    double on_the_way = (minimum(round_trip, MAX_FIRST_ROUND_TRIP) + FIRST_JITTER_SECONDS) * pacing->rate;
    pacing->first_lead = pacing->lockstep ? 0 : on_the_way + 2;
    pacing->first_tick = floor(welcome->tick + pacing->first_lead);
    core_clock_start(&pacing->clock, pacing->rate, CORE_AHEAD, now, welcome->tick + pacing->first_lead);
}

void core_pacing_steer(core_pacing *pacing, double now, double tick, double lead)
{
    if (!pacing->running)
        return;
    pacing->server_tick = tick;
    pacing->tick = maximum(pacing->tick, tick);
    if (!isnan(lead)) {
        // A lead describes a frame sent a round trip ago, so it counts from the clock as it was then.
        const core_frame *frame = find_frame(pacing, tick + lead);
        double offset = frame ? frame->offset : pacing->clock.offset;
        core_clock_ask(&pacing->clock, now, offset - lead + (pacing->lockstep ? 0 : MARGIN_TICKS));
        pacing->timed = true;
    } else if (!pacing->lockstep && (!pacing->timed || tick > core_clock_read(&pacing->clock, now))) {
        // The welcome waited in line, or the host's clock has stood still: no frame is there to be timed.
        core_clock_ask(&pacing->clock, now, tick + pacing->first_lead - now * pacing->rate);
    }
}

static double horizon(const core_pacing *pacing)
{
    return pacing->server_tick + minimum(MAX_LEAD_SECONDS * pacing->rate, ORR_MAX_PREDICTED_FRAMES - 1);
}

void core_pacing_look(core_pacing *pacing, double now)
{
    if (!pacing->running)
        return;
    double due = core_clock_read(&pacing->clock, now);
    // A room in lockstep has waited, so there is nothing to catch up with.
    if (pacing->lockstep && due > pacing->tick + 1 + MAX_BURST_SECONDS * pacing->rate) {
        due = pacing->tick + 1;
        core_clock_start(&pacing->clock, pacing->rate, CORE_AHEAD, now, due);
        for (uint32_t i = 0; i < ORR_MAX_PREDICTED_FRAMES; i++)
            pacing->frames[i].offset = pacing->clock.offset;
    }
    pacing->due = minimum(due, horizon(pacing));
}

bool core_frame_is_due(const core_pacing *pacing)
{
    return pacing->running && pacing->tick + 1 <= pacing->due;
}

bool core_frame_is_missed(const core_pacing *pacing)
{
    double oldest = pacing->due - maximum(MAX_BURST_SECONDS * pacing->rate, 1);
    return !pacing->lockstep && pacing->tick + 1 < maximum(pacing->first_tick, oldest);
}

const orr_input *core_input_at(const core_pacing *pacing, double tick)
{
    static const orr_input nothing;
    const core_frame *frame = find_frame(pacing, tick);
    return frame ? &frame->input : &nothing;
}

orr_input core_repeated_input(const core_pacing *pacing)
{
    orr_input input = *core_input_at(pacing, pacing->tick);
    memset(input.look, 0, sizeof input.look);
    memset(input.aim, 0, sizeof input.aim);
    return input;
}

void core_record_frame(core_pacing *pacing, const orr_input *input)
{
    pacing->tick++;
    pacing->frames[slot_of(pacing->tick)] = (core_frame){pacing->tick, pacing->clock.offset, *input};
}

double core_tick_share(const core_pacing *pacing)
{
    bool stopped = !pacing->running || pacing->due < pacing->tick || pacing->due == horizon(pacing);
    return stopped ? 1 : minimum(pacing->due - pacing->tick, 1);
}
