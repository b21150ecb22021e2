// Where a log's keyframes, meshes and backlog are. It scans the file only as far as it is asked about, and
// checks nothing.
#pragma once

#include "proto/log/source.h"

typedef struct keyframe_place {
    uint64_t tick;
    source_position base, keyframe; // before each of the two lines
} keyframe_place;

typedef struct indexed_line {
    source_position before;
    uint64_t number; // a mesh's slot, a command's tick, or the size of some events
} indexed_line;

typedef struct log_index log_index;

// NULL for a pipe.
log_index *index_create(const line_source *source);
void index_destroy(log_index *index);

// The last keyframe at or before `tick`. False if there is none.
bool index_find(log_index *index, uint64_t tick, keyframe_place *place);
// The last `mesh` line for that slot before the line with that number. False if there is none.
bool index_find_mesh(log_index *index, uint32_t slot, uint64_t line, source_position *place);
// Parses the line after a place that the index gave. NULL on failure.
cJSON *index_read_line(log_index *index, source_position place, json_error *error);

// Each scans the whole file.
uint64_t index_last_tick(log_index *index);
bool index_is_complete(log_index *index);
// Those that were not due by the last keyframe, and the newest few megabytes.
const indexed_line *index_waiting_lines(log_index *index, size_t *count);
const indexed_line *index_event_lines(log_index *index, size_t *count);
