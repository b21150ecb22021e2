#include "server/forensics/range.h"

#include "server/forensics/report.h"

#include <inttypes.h>

const cli_option range_options[] = {
    {"from", OPTION_INTEGER, offsetof(range_settings, from), "TICK", "The first tick wanted"},
    {"to", OPTION_INTEGER, offsetof(range_settings, to), "TICK", "The last tick wanted"},
    {0},
};

bool range_begin(const range_settings *settings, const log_reader *reader, tick_range *range)
{
    uint64_t first = log_reader_header(reader)->first_tick;
    range->from = settings->from == OPTION_ABSENT ? first : (uint64_t)settings->from;
    range->to = settings->to == OPTION_ABSENT ? UINT64_MAX : (uint64_t)settings->to;
    if (range->to < first) {
        cli_warn("--to %" PRIu64 " is before the log's first tick, %" PRIu64, range->to, first);
        return false;
    }
    if (range->to < range->from) {
        cli_warn("--from %" PRIu64 " is after --to %" PRIu64, range->from, range->to);
        return false;
    }
    if (range->from < first) {
        cli_warn("warning: the log starts at tick %" PRIu64 ", after --from %" PRIu64, first, range->from);
        range->from = first;
    }
    return true;
}

bool range_end(tick_range range, const log_reader *reader)
{
    log_progress progress = log_reader_progress(reader);
    if (!progress.ended)
        return true;
    warn_if_cut(reader);
    if (progress.last_tick < range.from) {
        cli_warn("--from %" PRIu64 " is past the log's last tick, %" PRIu64, range.from, progress.last_tick);
        return false;
    }
    if (range.to != UINT64_MAX && progress.last_tick < range.to)
        cli_warn("warning: the log ends at tick %" PRIu64 ", before --to %" PRIu64, progress.last_tick,
                 range.to);
    return true;
}

double range_share(tick_range range, const log_reader *reader)
{
    log_progress progress = log_reader_progress(reader);
    if (range.to == UINT64_MAX)
        return progress.share;
    return ((double)progress.last_tick - (double)range.from) / ((double)(range.to - range.from) + 1);
}
