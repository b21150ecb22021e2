// Reopens a match from its log, to play on.
#pragma once

#include "proto/log/recorder.h"

// The caller owns the first four, and frees them in the opposite order.
typedef struct resumed_match {
    scenario *plan;
    match *game; // at the log's last whole tick, with match_last_record as after a step or match_restore
    recorder *log;
    log_backlog backlog;
    int64_t started_ms;      // as the log's header has it
    char room[128];          // as the log's header names it, or else the options
    char scenario_name[256]; // as the header has it, or empty
    char summary[1024]; // a sentence for the operator: the tick, what was cut off, where recording goes on
} resumed_match;

// Steps from the last keyframe to the last whole tick, checking every hash. Recording goes on in the same
// file, once a torn last line is cut off, or else in a new log at `new_path` if that is not NULL. A log of
// another physics revision is never added to: it goes on in its successor (see successor.h), and is resumed
// from there if that exists. Its last state comes from its own revision's program, if that is installed. On
// failure the log is unchanged, and so it is if `options` is NULL, which records nothing and gives no `log`.
bool resume_match(const char *path, const char *new_path, const recorder_options *options,
                  resumed_match *resumed, json_error *error);
