// Steps a whole log once, on a thread of its own, for its marks and for whatever is wrong with it.
#pragma once

#include "server/viewer/marks.h"

typedef struct survey survey;

// `path` outlives it. Ticks after `last_tick`, which a live recorder may add, are left out.
survey *survey_start(const char *path, uint64_t last_tick);
// Stops it if need be. NULL is ignored.
void survey_destroy(survey *job);

// The members `read_to`, `is_read`, `damage` and `warnings`, of what it has found so far.
void survey_write_findings(json_writer *out, survey *job);
// As marks_write.
void survey_write_marks(json_writer *out, survey *job, const marks_request *request);
