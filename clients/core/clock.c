#include "clients/core/clock.h"

#include "sim/math/scalar.h"

#define WINDOW_SECONDS 5.0
// Samples this far past the median are stalls, which would be wrong to plan for.
#define MAX_JITTER_SECONDS 0.25
#define JUMP_SECONDS 0.3
// The share by which the clock may run fast or slow: toward safety, and back from it.
#define URGENT_SLEW 0.2
#define RELAXED_SLEW 0.03

void core_clock_start(core_clock *clock, double rate, core_side side, double now, double tick)
{
    clock->rate = rate;
    clock->side = side;
    clock->offset = tick - now * rate;
    clock->last_read = now;
    clock->count = 0;
    core_clock_ask(clock, now, clock->offset);
}

// Those outside the window, or else the oldest if there is no room.
static void forget_old(core_clock *clock, double now)
{
    double oldest = INFINITY;
    for (uint32_t i = 0; i < clock->count; i++)
        oldest = minimum(oldest, clock->samples[i].time);
    double since = maximum(now - WINDOW_SECONDS, clock->count == CORE_CLOCK_SAMPLES ? oldest : -INFINITY);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < clock->count; i++)
        if (clock->samples[i].time > since)
            clock->samples[kept++] = clock->samples[i];
    clock->count = kept;
}

void core_clock_ask(core_clock *clock, double now, double offset)
{
    forget_old(clock, now);
    core_clock_sample *samples = clock->samples;
    uint32_t at = clock->count++;
    for (; at > 0 && samples[at - 1].safety > clock->side * offset; at--)
        samples[at] = samples[at - 1];
    samples[at] = (core_clock_sample){now, clock->side * offset};

    at = (clock->count - 1) / 2;
    double limit = samples[at].safety + MAX_JITTER_SECONDS * clock->rate;
    while (at + 1 < clock->count && samples[at + 1].safety <= limit)
        at++;
    clock->target = clock->side * samples[at].safety;
}

double core_clock_read(core_clock *clock, double now)
{
    double elapsed = maximum(now - clock->last_read, 0) * clock->rate;
    double error = clock->side * (clock->target - clock->offset);
    clock->last_read = maximum(now, clock->last_read);
    if (magnitude(error) < JUMP_SECONDS * clock->rate)
        clock->offset += clock->side * clamp(error, -RELAXED_SLEW * elapsed, URGENT_SLEW * elapsed);
    else
        clock->offset = clock->target;
    return clock->last_read * clock->rate + clock->offset;
}
