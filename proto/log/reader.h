// Reads a log a tick at a time, plain or compressed, and checks that no line is malformed or missing.
// Memory does not grow with the log's length.
#pragma once

#include "proto/log/build_info.h"
#include "proto/log/notes.h"
#include "proto/match/match.h"

#define LOG_FORMAT 1
#define LOG_MAX_TABLES 64

typedef struct log_header {
    uint32_t physics;
    uint64_t first_tick;
    uint64_t keyframe_ticks;
    build_info build;
    const char *room;   // or NULL
    int64_t started_ms; // since 1970
    const scenario *plan;
    const char *tables[LOG_MAX_TABLES]; // the names of the parts of the state
    uint32_t table_count;
    const cJSON *json;
} log_header;

// Valid until the reader next moves.
typedef struct log_tick {
    match_record record; // with no events or table hashes
    uint16_t parts[LOG_MAX_TABLES]; // the low bits of the hash of each of the header's tables
    tick_notes notes;
    const cJSON *tickets;  // those that changed, or NULL
    const cJSON *keyframe; // the state after this tick, or NULL
    uint64_t line, keyframe_line;
} log_tick;

typedef struct log_progress {
    uint64_t last_tick; // read so far
    bool ended;         // nothing is left to read
    bool complete;      // and the log was closed by its recorder
    double share;       // of the file that has been read, or negative for a pipe
} log_progress;

typedef struct log_reader log_reader;

const log_header *log_reader_header(const log_reader *reader);
log_progress log_reader_progress(const log_reader *reader);

// Finds the last whole tick of a file quickly, without checking its lines or moving the reader. False for a
// pipe.
bool log_reader_last_tick(log_reader *reader, uint64_t *tick);
