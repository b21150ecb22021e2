// A log holds one physics revision. A match that is resumed under another goes on in a successor beside it:
// a.physics2.log for a.log, which starts from a.log's last state.
#pragma once

#include "proto/replay/differences.h"
#include "proto/replay/rerun.h"

void successor_name(const char *path, uint32_t physics, char successor[PATH_MAX]);
// Whether the log that `reader` has open at `path` has a successor that holds a state.
bool successor_find(const log_reader *reader, const char *path, char successor[PATH_MAX]);

// Opens that successor, which must start at the log's last tick, and puts its name in `path`. READ_END if
// there is none. `reader` stays where it is.
read_result successor_open(log_reader *reader, char path[PATH_MAX], log_reader **next, json_error *error);

// Moves to the last whole tick, by way of the last keyframe.
bool skip_to_end(log_reader *reader, json_error *error);

typedef enum join_verdict {
    JOIN_AGREES,
    JOIN_DIFFERS,
    JOIN_FAILED, // one of the two states could not be had
} join_verdict;

// Whether `ended`, at its last tick, and `next`, at its first, have the same tick, scenario and state.
// `earlier` is of `ended`. Unless they agree the error says why, and `found` has any fields that differ, with
// the successor's values first.
join_verdict successor_check_join(const log_reader *ended, rerun *earlier, const log_reader *next,
                                  difference_list *found, json_error *error);
