// Decodes the tables of an expanded keyframe into rows of the state.
#pragma once

#include "proto/base/memory.h"
#include "proto/log/header.h"

typedef struct keyframe_tables {
    json_reader in; // of the keyframe
    bool other_revision;
    arena memory;
    orr_rows tables[LOG_MAX_TABLES]; // their indices of definitions are the log's
} keyframe_tables;

// Free `memory` whether or not it succeeds.
bool keyframe_tables_read(keyframe_tables *decoded, const cJSON *keyframe, const log_header *header,
                          json_error *error);
