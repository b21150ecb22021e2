// A place in a match that a log and its successors hold, under whichever physics revisions.
#pragma once

#include "proto/replay/playback.h"
#include "proto/replay/rerun.h"

// No tick is added to an answer of this size, once it has two.
#define ANSWER_FULL_BYTES (16u << 20)

// One file of a match, which has one for each physics revision.
typedef struct log_part {
    playback *play;
    rerun earlier;
    bool has_earlier; // exact states then come from there, and today's physics gives only the events
    json_error why_not;
    struct log_part *next;
} log_part;

typedef struct cursor {
    log_part *parts, *present;
    uint64_t last_tick;
    bool complete;
    bool is_at_damage; // the last failure was the log's, and not an earlier revision's program's
} cursor;

// The ticks between `after` and `resumes` can't be made.
typedef struct log_damage {
    uint64_t after, resumes;
    json_error why;
} log_damage;

// `lender` is NULL, or as in log_reader_borrow_index. Close the cursor even if this fails.
bool cursor_open(cursor *at, const char *path, const cursor *lender, json_error *error);
void cursor_close(cursor *at);

const log_header *part_header(const log_part *part);

playback *cursor_playback(const cursor *at);
match *cursor_match(const cursor *at);
uint64_t cursor_tick(const cursor *at);
// NULL unless an earlier revision's program makes the present tick.
const rerun *cursor_earlier(const cursor *at);

// Stops at the first or last tick if `tick` is beyond them.
bool cursor_seek(cursor *at, uint64_t tick, json_error *error);
playback_result cursor_step(cursor *at, json_error *error);
// Takes the present state from the log's own revision, if that is an earlier one. `stride` is rerun_state's.
bool cursor_make_exact(cursor *at, uint64_t stride, json_error *error);

// After a seek or a step has failed: goes on to the next keyframe that can be loaded, if there is one.
log_damage cursor_pass_damage(cursor *at, const json_error *why);
void damage_write(json_writer *out, const char *key, const log_damage *damage);
// The members `error`, and `damage` if the log is to blame.
void cursor_write_failure(json_writer *out, cursor *at, const json_error *error);
