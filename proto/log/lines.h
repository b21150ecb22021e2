// A log or a dump as a series of JSON objects. Tells a last line that was cut short from a damaged one.
#pragma once

#include "proto/log/source.h"

typedef struct json_lines {
    line_source *source;
    cJSON *object;    // the present line
    const char *type; // its "type", or ""
    source_position before, after;
    bool whole;          // it had a newline
    uint64_t torn_bytes; // at the end: of a last line that was cut short
} json_lines;

// Opens a file and reads its first line. On failure there is nothing to close.
bool lines_open(json_lines *lines, const char *path, json_error *error);
void lines_close(json_lines *lines);

// Skips blank lines. Unless it succeeds, `object` is NULL and `after` still follows the last good line.
read_result lines_next(json_lines *lines, json_error *error);
void lines_seek(json_lines *lines, source_position position);

bool lines_type_is(const json_lines *lines, const char *type);
// Hands the present object to the caller.
cJSON *lines_take(json_lines *lines);
// At the end: whether the file stops inside a line or a zstd frame.
bool lines_are_torn(const json_lines *lines);
// At the end of a file that is not complete: writes a sentence that says what is missing.
void lines_describe_cut(const json_lines *lines, uint64_t last_tick, char *text, size_t capacity);

// Puts the file and a line's number before an error that a json_reader has set. Always false.
bool lines_blame(const json_lines *lines, uint64_t line, json_error *error);
