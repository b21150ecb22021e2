// Reads a log a tick at a time, plain or compressed, and checks that no line is malformed or missing.
// Memory does not grow with the log's length. Every error names the file and the line.
#pragma once

#include "proto/log/backlog.h"
#include "proto/log/lines.h"
#include "proto/log/tick_line.h"

typedef struct log_reader log_reader;

typedef struct log_progress {
    uint64_t last_tick; // read so far
    bool ended;         // nothing is left to read
    bool complete;      // and the log was closed by its recorder
    double share;       // of the file that has been read, or negative for a pipe
    uint64_t resumes;   // read so far
} log_progress;

// Stands at the log's first tick. "-" is standard input. NULL on failure.
log_reader *log_reader_open(const char *path, json_error *error);
// The same from lines that stand at their first. It takes them, even if it fails.
log_reader *log_reader_adopt(json_lines *lines, json_error *error);
void log_reader_close(log_reader *reader);
// Hands the header's scenario to the caller, just before the reader is closed.
scenario *log_reader_take_scenario(log_reader *reader);

// Saves a second scan of the file for its keyframes. `lender` has the same file open, is used on the same
// thread, and outlives `reader`, which has just been opened.
void log_reader_borrow_index(log_reader *reader, log_reader *lender);

// Unless it succeeds, the reader stays at its tick. At the end, that tick may have gained a keyframe.
read_result log_reader_next(log_reader *reader, json_error *error);

// Reads as far as the next tick, but stays at this one. True if it gains a keyframe by that: the one that a
// recorder ends with, even if the match was then resumed.
bool log_reader_finish_tick(log_reader *reader);

// Moves to the last readable keyframe at or before `tick`, or else to the first, without checking the lines
// before it. READ_END, with no move, if reading on from here is quicker or a pipe leaves no choice.
read_result log_reader_jump(log_reader *reader, uint64_t tick, json_error *error);

// Valid until the reader next moves.
const log_tick *log_reader_tick(const log_reader *reader);
// The two lines that the present tick's keyframe was put together from, if it has one.
void log_reader_keyframe_lines(const log_reader *reader, const cJSON **base, const cJSON **keyframe);

const log_header *log_reader_header(const log_reader *reader);
// Of the recorder that wrote the present tick: the header's, unless the match was resumed.
const build_info *log_reader_build(const log_reader *reader);
const json_lines *log_reader_lines(const log_reader *reader);
const char *log_reader_name(const log_reader *reader);
// Whether `path` is the file being read, under any name.
bool log_reader_reads(const log_reader *reader, const char *path);
log_progress log_reader_progress(const log_reader *reader);

// `wanted` if that is positive, and else the log's own interval.
double log_keyframe_seconds(const log_reader *reader, double wanted);

// Finds the last whole tick of a file quickly, without checking its lines or moving the reader. False for a
// pipe.
bool log_reader_last_tick(log_reader *reader, uint64_t *tick);
// Whether the log was closed by its recorder, found likewise. A pipe is read to its end.
bool log_reader_find_complete(log_reader *reader);

// At the end: what a slot of meshes holds, as JSON, or NULL.
const char *log_reader_mesh(log_reader *reader, uint32_t slot);
// At the end: adds the log's waiting commands and newest events, for backlog_trim. A pipe gives none.
bool log_reader_backlog(log_reader *reader, log_backlog *backlog, json_error *error);
