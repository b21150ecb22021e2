// Resolves a keyframe's references to its base. See keyframe_writer.h for how the two share rows.
#pragma once

#include "proto/json/reader.h"

// A keyframe's line with every run replaced by the base's rows. It refers to both trees, so delete it before
// either. NULL on failure.
cJSON *keyframe_expand(cJSON *line, cJSON *base, json_error *error);
