// Writes a match's log, compressed if its path ends in .zst. See docs/logs.md. One thread uses it at a time.
#pragma once

#include "proto/log/backlog.h"
#include "proto/log/notes.h"
#include "proto/match/match.h"

typedef struct recorder recorder;

// Zeroes are the defaults.
typedef struct recorder_options {
    double keyframe_seconds;   // of game time; 10 unless positive
    bool overwrite;            // replace a file that exists, unless it is being recorded
    bool allow_unsound;        // record even if this build is unsound
    const char *room;          // a name for the header, or NULL
    const char *scenario_name; // likewise
    const char *source;        // the path of the log that the match's state was taken from, or NULL
    bool keeps_events;         // for a server that resumes the log
    // If not NULL, a fresh queue that outlives the recorder. No call then waits for the file, and only the
    // queue knows what has been written.
    struct write_queue *queue;
} recorder_options;

// Writes the header and a keyframe of `game` as it is, which must be straight after match_create or a step.
// `game` must outlive the recorder. NULL on failure, when the error's message names the path.
recorder *recorder_create(const char *path, const match *game, const recorder_options *options,
                          json_error *error);

// For resume_match: goes on in `sink`, the file that `reader` has come to the end of. Takes the sink, even if
// it fails.
struct log_sink;
struct log_reader;
recorder *recorder_continue(struct log_sink *sink, struct log_reader *reader, const match *game,
                            const recorder_options *options, json_error *error);

// Call straight after each step: writes match_last_record, and a keyframe if one is due. If true, the tick is
// with the operating system or the queue. After a failure nothing more is written. `notes` may be NULL.
bool recorder_write(recorder *log, const tick_notes *notes);

// Call between ticks.
bool recorder_write_waiting(recorder *log, const waiting_command *command);
// Carries another log's backlog over to a new one.
void recorder_write_backlog(recorder *log, const log_backlog *backlog);

// Why writing failed, with the path, or NULL if it has not.
const char *recorder_failure(const recorder *log);

// What this recorder has written, without what a continued file held already.
uint64_t recorder_bytes(const recorder *log);

// Ends and frees the recorder. Unless `complete`, the log gets no end line and reads as cut short. False if
// any write failed; `error` may be NULL. A NULL recorder succeeds.
bool recorder_close(recorder *log, bool complete, json_error *error);
