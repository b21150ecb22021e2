// Compares two logs, or two dumps, tick by tick.
#pragma once

#include "proto/replay/differences.h"

typedef enum parting_cause {
    PARTED_NEVER,
    PARTED_IN_INPUTS,
    PARTED_IN_STATE,  // with the same inputs so far, if they are logs
    PARTED_IN_LENGTH, // one has a tick that the other lacks
} parting_cause;

// Where two states first differ.
typedef struct state_parting {
    bool found;
    uint64_t tick;
    uint64_t hashes[2];
    char parts[LOG_MAX_TABLES][32]; // the tables that differ; printable
    uint32_t part_count;
    bool spans_revisions; // whose hashes, of the whole or a part, can't be compared
    bool has_fields;      // whether both states were at hand, then or later
    uint64_t fields_tick; // `tick` itself, or that of the next keyframe
    difference_list fields;
} state_parting;

typedef enum reproduction {
    REPRODUCTION_UNTRIED,
    REPRODUCTION_AGREES, // this build gets the log's hash for the tick at which the states part
    REPRODUCTION_DIFFERS,
} reproduction;

typedef struct compared_file {
    uint32_t physics;
    build_info build;
    uint64_t first_tick, last_tick;
    bool complete;
    char cut[768]; // unless complete, a sentence that says what is missing
    reproduction reproduced;
} compared_file;

typedef struct comparison {
    bool are_dumps;
    compared_file files[2];
    uint64_t compared; // ticks, not counting tick 0
    parting_cause cause;
    uint64_t tick; // of the first difference
    int longer;    // for PARTED_IN_LENGTH, which file has that tick
    difference_list inputs;
    state_parting state;
    state_parting data; // what lies outside the hash, if it differed before `state` did
    difference_list scenarios;
    bool modules_differ; // those that the logs start with
} comparison;

// Told the tick, and the share of the work that is done.
typedef void compare_progress(void *user, uint64_t tick, double share);

typedef enum compare_extent {
    COMPARE_ALL,
    COMPARE_OVERLAP,      // ticks that only one has are passed over
    COMPARE_UNTIL_PARTED, // likewise, but it stops once it has the fields, so `files` tells of no ends
} compare_extent;

// Reads both files to their ends, and logs' successors too. False if either is unreadable or damaged, if they
// are of two kinds, or if they must overlap and share no tick. `report` may be NULL.
bool compare_files(const char *const paths[2], compare_extent extent, compare_progress *report, void *user,
                   comparison *result, json_error *error);

// Adds a name to the parts, unless it is there.
void parting_add_part(state_parting *state, const char *name);
// Fills in the fields from two dumps or keyframes of `tick`.
void parting_find_fields(state_parting *state, uint64_t tick, const cJSON *a, const cJSON *b);
