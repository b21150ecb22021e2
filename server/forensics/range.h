// The ticks that --from and --to pick out of a log.
#pragma once

#include "proto/log/reader.h"
#include "server/cli/command.h"

typedef struct range_settings {
    int64_t from, to;
} range_settings;

// An OPTION_GROUP for range_settings.
extern const cli_option range_options[];

// Inclusive.
typedef struct tick_range {
    uint64_t from, to;
} tick_range;

// False, after a message, if the range is empty or lies before the log.
bool range_begin(const range_settings *settings, const log_reader *reader, tick_range *range);

// Call once reading has stopped. Warns of a cut log, or of a range that goes past its end. False, after a
// message, if the log ended before the range began.
bool range_end(tick_range range, const log_reader *reader);

// How much of the work is done, for a progress line.
double range_share(tick_range range, const log_reader *reader);
