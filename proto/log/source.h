// The lines of a file or pipe, decompressed if it starts as zstd does.
#pragma once

#include "proto/json/reader.h"

#define SOURCE_MAX_LINE_BYTES (1u << 30)

typedef struct line_source line_source;

// A place between two lines. Zeroes are the start.
typedef struct source_position {
    uint64_t line;         // how many lie before it
    uint64_t offset;       // in the text, after decompression
    uint64_t frame_offset; // of the zstd frame that holds the byte before it: in the text
    uint64_t frame_start;  // and in the file
} source_position;

// Valid until the source next moves.
typedef struct source_line {
    const char *text; // without its newline, and not terminated
    size_t size;
    bool whole; // it had a newline
} source_line;

typedef enum read_result {
    READ_OK,
    READ_END,
    READ_FAILED,
} read_result;

// "-" is standard input.
line_source *source_open(const char *path, json_error *error);
// Another reader of the same file, at its start. NULL for a pipe.
line_source *source_fork(const line_source *source);
void source_close(line_source *source);

read_result source_next(line_source *source, source_line *line, json_error *error);

// After the last line that was read.
source_position source_tell(const line_source *source);
// Not for a pipe.
void source_seek(line_source *source, source_position position);

// What another program needs to read a pipe from its beginning: `bytes`, and then the rest from `file`.
typedef struct pipe_start {
    int file;
    const char *bytes;
    size_t size; // 0 for a file, or once they are forgotten
} pipe_start;

pipe_start source_pipe_start(const line_source *source);
void source_forget_start(line_source *source);

const char *source_name(const line_source *source);
bool source_is_compressed(const line_source *source);
// At the end: whether the file stopped inside a zstd frame.
bool source_frame_is_open(const line_source *source);
// How much of the file has been read, 0 to 1, or negative for a pipe.
double source_share(const line_source *source);
// Whether `path` is this very file, under any name.
bool source_is_file(const line_source *source, const char *path);

// Sets an error that names the file and the line. Always false.
bool source_fail(const line_source *source, uint64_t line, json_error *error, const char *format, ...)
    PRINTF_LIKE(4, 5);
