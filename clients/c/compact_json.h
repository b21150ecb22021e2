// A compact snapshot as the JSON snapshot that it stands for.
#pragma once

#include "clients/core/compact/snapshot.h"

#include <cjson/cJSON.h>

// Its `events` are empty. NULL if memory ran out, or if its `extra` is no JSON object.
cJSON *orr_compact_to_json(const compact_snapshot *snapshot);
