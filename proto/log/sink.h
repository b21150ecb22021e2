// Where a log's lines are written: compressed or not, and straight to a locked file or through a write_queue.
#pragma once

#include "proto/json/writer.h"
#include "proto/log/lines.h"
#include "proto/log/mesh_writer.h"
#include "proto/log/write_queue.h"

typedef struct log_sink log_sink;

// Compresses if `path` ends in .zst. A device or a pipe is written to without `overwrite`.
log_sink *sink_create(const char *path, bool overwrite, json_error *error);
// The same, but the queue's thread creates the file, so a failure shows later. The queue outlives the sink.
log_sink *sink_create_queued(const char *path, bool overwrite, write_queue *queue);

// Locks a log that exists, and leaves it unchanged until sink_continue.
log_sink *sink_reopen(const char *path, json_error *error);
// `read` has come to the end of that log. Cuts off what follows its last good line.
bool sink_continue(log_sink *sink, const json_lines *read, json_error *error);
// After that: to be told of the meshes that the log holds.
mesh_writer *sink_meshes(log_sink *sink);
// After that: hands the file to a queue.
void sink_use_queue(log_sink *sink, write_queue *queue);

// For a log of physics revision 1, whose program knows no `mesh` lines.
void sink_keep_meshes_inline(log_sink *sink);

// Writes one line, after any of its meshes that are new, and empties the writer. Unless `ends_frame`, the
// next lines may be compressed against it, so that they can't be read without it. After a failure nothing
// more is written.
bool sink_write(log_sink *sink, json_writer *line, bool ends_frame);

// For a line that there was no memory to finish. Nothing more is written.
void sink_run_out_of_memory(log_sink *sink);
// NULL while no write has failed.
const char *sink_failure(const log_sink *sink);
uint64_t sink_bytes(const log_sink *sink);

// False if anything has failed so far. `error` may be NULL.
bool sink_close(log_sink *sink, json_error *error);
