// A log's first line.
#pragma once

#include "proto/log/build_info.h"
#include "proto/scenario/scenario.h"

#define LOG_FORMAT 1
#define LOG_MAX_TABLES 64

typedef struct log_header {
    uint32_t physics;
    uint64_t first_tick;
    uint64_t keyframe_ticks;
    int64_t started_ms;        // since 1970
    const char *room;          // or NULL
    const char *scenario_name; // under which a server offered it, or NULL
    const char *source;        // the name of the log whose state this one starts from, or NULL
    build_info build;
    const char *tables[LOG_MAX_TABLES]; // the names of the parts of the state
    uint32_t table_count;
    const scenario *plan;
    bool lacks_script, lacks_entities; // another release wrote them in a way that this one can't read
    const cJSON *json;                 // the line as it was read
} log_header;

// Takes the revision, the build and the tables from this program, and not from `header`.
void header_write(json_writer *out, const log_header *header);

// Texts point into the line. The caller destroys `plan`, which is also put in the header.
bool header_read(const cJSON *line, log_header *header, scenario **plan, json_error *error);

// Whether this build's physics is that of the log.
bool header_is_verifiable(const log_header *header);
// Whether another release wrote it, so that what this one does not know is no sign of damage.
bool header_is_foreign(const log_header *header);
// Whether the first state is what the scenario builds, so that a replay can check that too.
bool header_starts_from_scenario(const log_header *header);
