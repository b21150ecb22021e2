// Checks a keyframe against the match that was stepped to its tick.
#pragma once

#include "proto/log/header.h"
#include "proto/match/match.h"

// Whether the world's tables hold what the keyframe's do. If not, the error says which does not.
bool keyframe_agrees(const match *game, const cJSON *keyframe, const log_header *header, json_error *error);
