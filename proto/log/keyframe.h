// Loads a keyframe into a match.
#pragma once

#include "proto/log/header.h"
#include "proto/match/match.h"

// Puts a match in the state of an expanded keyframe. What another release added is skipped. From another
// revision, missing tables and the solver's caches are left empty. Missing fields take their defaults.
bool keyframe_restore(match *game, const cJSON *keyframe, const log_header *header, json_error *error);
