// The programs of earlier physics revisions. Only the one that recorded a log can step it exactly.
#pragma once

#include "proto/json/reader.h"

#include <limits.h>

// Finds orrery-physicsN: in $ORRERY_REVISIONS if that is set, and else in revisions/ beside this program or
// in ../libexec/orrery/. False if the revision is not an earlier one, or has no program that says it is of
// that revision. The error then tells the user what to do.
bool revision_find(uint32_t physics, char program[PATH_MAX], json_error *error);
