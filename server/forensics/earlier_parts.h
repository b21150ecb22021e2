// The part of `replay` that earlier physics revisions do: the log that was named, if it has one, and each
// successor in which its match went on, up to the first that today's physics is to step.
#pragma once

#include "server/cli/step_options.h"
#include "server/cli/tick_output.h"
#include "server/forensics/range.h"

#include <limits.h>

typedef struct earlier_parts {
    const char *operand;
    const output_settings *output;
    const step_settings *step;
    bool records;
    range_settings range; // becomes what is left of it

    char path[PATH_MAX]; // of the log that is left
    bool has_ticks;      // some of the range has been replayed, up to that log's first tick
    uint64_t compared;
} earlier_parts;

// Returns the log that is left, or NULL if all is said, with the exit status. It may hand the process over.
log_reader *replay_earlier_parts(earlier_parts *job, int *status);
