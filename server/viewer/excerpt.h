// A clip for the page to save. `orrery clip` cuts it, so every revision's logs give what that command gives.
#pragma once

#include "proto/assets/file.h"

// The page waits while it is cut, and it is held in memory.
#define EXCERPT_MAX_TICKS 36000

typedef struct excerpt {
    byte_buffer file;    // compressed
    uint64_t first_tick; // before the one wanted, if that can't be made exactly
} excerpt;

bool excerpt_cut(const char *log, uint64_t from, uint64_t to, excerpt *cut, json_error *error);
