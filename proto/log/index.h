// Where a log's keyframes are. It scans the file only as far as it is asked about, and checks nothing.
#pragma once

#include "proto/log/source.h"

typedef struct keyframe_place {
    uint64_t tick;
    source_position base, keyframe; // before each of the two lines
} keyframe_place;

typedef struct log_index log_index;

// NULL for a pipe.
log_index *index_create(const line_source *source);
void index_destroy(log_index *index);

// The last keyframe at or before `tick`. False if there is none.
bool index_find(log_index *index, uint64_t tick, keyframe_place *place);

// Each scans the whole file.
uint64_t index_last_tick(log_index *index);
bool index_is_complete(log_index *index);
