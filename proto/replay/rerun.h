// The exact states of an earlier revision's log. That revision's program replays the log and records it anew
// into a pipe, so its keyframes hold what it computed, whatever the log's own say.
#pragma once

#include "proto/log/reader.h"
#include "proto/replay/earlier_log.h"

typedef struct rerun {
    earlier_log source;
    uint32_t tick_rate;
    revision_process process;
    log_reader *copy; // the new recording, or NULL
    uint64_t stride;  // between its keyframes
} rerun;

// `reader` is open on `path`. False unless that is a file of an earlier revision whose program is installed.
// Either way, call rerun_free.
bool rerun_init(rerun *run, const log_reader *reader, const char *path, json_error *error);
void rerun_free(rerun *run);

// Replays the ticks from `from` to `to`, with a keyframe at the first, the last and each multiple of
// `stride`. `copy` then stands at the first.
bool rerun_start(rerun *run, uint64_t from, uint64_t to, uint64_t stride, uint32_t threads,
                 json_error *error);
// For a copy that has been read to its end: whether the program found the log identical.
bool rerun_finish(rerun *run);

// The keyframe of a tick, valid until the next call. If later calls will ask for rising multiples of
// `stride`, they cost only the steps between. 0 is for one tick alone.
const cJSON *rerun_state(rerun *run, uint64_t tick, uint64_t stride, json_error *error);
// The same, loaded into a match of the log's scenario.
bool rerun_restore(rerun *run, match *game, uint64_t tick, uint64_t stride, json_error *error);
// What the earlier revision computed for that tick.
uint64_t rerun_hash(const rerun *run);
