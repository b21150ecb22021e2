// Verifies a log of an earlier revision. Its own program checks the hashes, but revision 1's never looked at
// a keyframe's game data, labels or definitions, so those are compared here with what the program computes.
#pragma once

#include "proto/replay/compare.h"
#include "proto/replay/rerun.h"

typedef enum earlier_verdict {
    EARLIER_IDENTICAL,
    EARLIER_DATA_DIFFERS, // the hashes agree, and the error names the keyframe and the field
    EARLIER_OTHERWISE,    // a tick differs or a line is damaged: the program itself can say which
} earlier_verdict;

typedef struct earlier_check {
    uint64_t from, to; // both in the log
    uint32_t threads;
    compare_progress *report;
    void *user;
} earlier_check;

// `reader` has just been opened on the log of `run`. If identical, it then stands at the last tick.
earlier_verdict check_earlier_log(log_reader *reader, rerun *run, const earlier_check *check,
                                  json_error *error);
