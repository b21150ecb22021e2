#include "clients/core/interpolation.h"

#include <string.h>

#include "clients/core/orrery_core.h"
#include "sim/math/scalar.h"

#define MAX_DELAY_SECONDS 1.0
// An entity that is sent seldom is carried on for as long as its last gap, up to this.
#define MAX_EXTRAPOLATION_SECONDS 0.5

typedef struct sample {
    uint32_t next;
    double tick;
    double row[];
} sample;

static sample *sample_at(const core_interpolation *past, uint32_t number)
{
    return number ? core_at(&past->samples, number - 1) : NULL;
}

void core_interpolation_init(core_interpolation *past)
{
    past->tracks = CORE_LIST(core_track);
    past->samples = (core_list){.size = (uint32_t)sizeof(sample) + core_row_size()};
}

void core_interpolation_free(core_interpolation *past)
{
    core_list_free(&past->tracks);
    core_list_free(&past->samples);
}

void core_interpolation_restart(core_interpolation *past, const core_welcome *welcome)
{
    past->tracks.count = past->samples.count = past->spare = 0;
    past->rate = welcome->tick_rate;
    past->interval = core_snapshot_interval(welcome);
    past->started = false;
    past->newest = past->tick = past->unheld_tick = welcome->tick;
}

void core_interpolation_begin(core_interpolation *past, double now, double tick)
{
    past->previous = past->started ? past->newest : -INFINITY;
    past->newest = tick;
    if (past->started) {
        // Extrapolation covers one snapshot that is lost. More than that needs more delay.
        double delay = maximum(past->interval, tick - past->previous - past->interval);
        core_clock_ask(&past->clock, now, tick - delay - now * past->rate);
    } else {
        past->tick = tick - past->interval;
        core_clock_start(&past->clock, past->rate, CORE_BEHIND, now, past->tick);
    }
    past->started = true;
    past->pruned_tick = NAN;
}

static uint32_t take_sample(core_interpolation *past)
{
    uint32_t number = past->spare;
    if (number)
        past->spare = sample_at(past, number)->next;
    else if (core_push(&past->samples))
        number = past->samples.count;
    return number;
}

static void drop_oldest(core_interpolation *past, core_track *track)
{
    sample *oldest = sample_at(past, track->oldest);
    uint32_t next = oldest->next;
    oldest->next = past->spare;
    past->spare = track->oldest;
    track->oldest = next;
}

bool core_interpolation_add(core_interpolation *past, double tick, const double *row)
{
    orr_id id = core_id_at(row, COLUMN_ID);
    core_track *track = core_find(&past->tracks, id);
    if (track && tick <= sample_at(past, track->newest)->tick) {
        track->listed = past->newest;
        return true;
    }
    uint32_t number = take_sample(past);
    if (!number || (!track && !(track = core_find_or_insert(&past->tracks, id))))
        return false;
    sample *added = sample_at(past, number);
    *added = (sample){.tick = tick};
    memcpy(added->row, row, core_row_size());
    sample *last = sample_at(past, track->newest);
    if (last) {
        last->next = number;
        track->mended |= last->tick < past->tick;
    } else {
        track->oldest = number;
        track->entered = isinf(past->previous) ? -INFINITY : past->newest;
    }
    track->newest = number;
    track->listed = past->newest;
    return true;
}

static bool has_left(const core_interpolation *past, const core_track *track)
{
    return track->listed < past->newest && track->listed < past->tick;
}

// Two samples stay, to extrapolate from.
static bool prune(void *item, void *context)
{
    core_track *track = item;
    core_interpolation *past = context;
    bool left = has_left(past, track);
    while (track->oldest) {
        const sample *second = sample_at(past, sample_at(past, track->oldest)->next);
        if (!left && !(second && second->next && second->tick < past->tick))
            break;
        drop_oldest(past, track);
    }
    return !left;
}

void core_interpolation_advance(core_interpolation *past, double now)
{
    if (!past->started)
        return;
    double longest_delay = maximum(MAX_DELAY_SECONDS * past->rate, 2 * past->interval);
    past->unheld_tick =
        maximum(core_clock_read(&past->clock, now), maximum(past->tick, past->newest - longest_delay));
    past->tick = minimum(past->unheld_tick, past->newest + past->interval);
    // Samples are of whole ticks.
    if (ceil(past->tick) != past->pruned_tick)
        core_filter(&past->tracks, prune, past);
    past->pruned_tick = ceil(past->tick);
}

core_between core_track_between(const core_interpolation *past, const core_track *track)
{
    const sample *from = sample_at(past, track->oldest);
    const sample *to = sample_at(past, from->next);
    if (!to || past->tick <= from->tick)
        return (core_between){from->tick, from->tick, 1};
    if (from->tick < track->teleported && track->teleported <= to->tick) {
        double tick = past->tick < track->teleported ? from->tick : to->tick;
        return (core_between){tick, tick, 1};
    }
    double span = to->tick - from->tick;
    double reach = maximum(past->interval, minimum(span, MAX_EXTRAPOLATION_SECONDS * past->rate));
    return (core_between){from->tick, to->tick, (minimum(past->tick, to->tick + reach) - from->tick) / span};
}

bool core_interpolate(const core_interpolation *past, const core_track *track, double *row)
{
    if (past->tick < track->entered || has_left(past, track))
        return false;
    core_between at = core_track_between(past, track);
    const sample *from = sample_at(past, track->oldest);
    const sample *to = at.to == from->tick ? from : core_at(&past->samples, from->next - 1);
    if (at.from == at.to)
        memcpy(row, to->row, core_row_size());
    else
        orr_core_blend(from->row, to->row, at.share, (at.to - at.from) / past->rate, row);
    return true;
}

const double *core_newest_row(const core_interpolation *past, const core_track *track)
{
    return sample_at(past, track->newest)->row;
}
