// Checks a keyframe against the match that was stepped to its tick.
#pragma once

#include "proto/log/header.h"
#include "proto/replay/differences.h"

typedef enum keyframe_verdict {
    KEYFRAME_AGREES,
    KEYFRAME_DATA_DIFFERS, // only outside the hash: in game data, labels or definitions
    KEYFRAME_DAMAGED,      // in its tables, or it is malformed
} keyframe_verdict;

// Unless it agrees, `found` (which starts from zeroes) has the differences, with the keyframe's values first.
// If it has none, the error says what is wrong.
keyframe_verdict keyframe_compare(const match *game, const cJSON *keyframe, const log_header *header,
                                  difference_list *found, json_error *error);

// Sets the error for a keyframe in which `found` has differences from a replay. Always false.
bool keyframe_is_damaged(const difference_list *found, json_error *error);
