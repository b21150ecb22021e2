// Reads keyframes. See keyframe_writer.h for how they share rows with a base.
#pragma once

#include "proto/log/header.h"
#include "proto/match/match.h"

// A keyframe's line with every run replaced by the base's rows. It refers to both trees, so delete it before
// either. NULL on failure.
cJSON *keyframe_expand(cJSON *line, cJSON *base, json_error *error);

// Puts a match in the state of an expanded keyframe. What another release added is skipped. From another
// revision, missing tables and fields are zero and the solver's caches are left empty.
bool keyframe_restore(match *game, const cJSON *keyframe, const log_header *header, json_error *error);

// Whether the world's tables hold what the keyframe's do. If not, the error says which does not.
bool keyframe_agrees(const match *game, const cJSON *keyframe, const log_header *header, json_error *error);
