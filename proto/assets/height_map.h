// Height maps from PNG files.
#pragma once

#include "proto/base/memory.h"
#include "proto/json/reader.h"

// Sets a terrain's samples, from `memory`, and its columns. Any PNG will do: a sample is the grey value, or
// the mean of red, green and blue, scaled to 16 bits. Gamma and transparency are ignored.
bool height_map_parse(const void *bytes, size_t size, orr_terrain_def *terrain, arena *memory,
                      json_error *error);
