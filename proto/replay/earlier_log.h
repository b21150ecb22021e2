// A log of an earlier revision, as that revision's program is to be given it.
#pragma once

#include "proto/log/lines.h"
#include "proto/replay/revisions.h"

#include <stdio.h>

typedef struct earlier_log {
    char program[PATH_MAX];
    char path[PATH_MAX]; // the log's own, or that of `mended`
    FILE *mended;        // a temporary copy, or NULL
} earlier_log;

// `lines` are open on `path`. False, as revision_find is, if there is no program. Either way it may be
// closed.
//
// Revision 1 gets a copy of a file that has a message too deep for it, with the deepest values left out,
// which changes no state.
bool earlier_log_open(earlier_log *log, uint32_t physics, const json_lines *lines, const char *path,
                      json_error *error);
void earlier_log_close(earlier_log *log);
