#pragma once

#include "proto/replay/saved_state.h"

// Reads a scenario file, or the built-in scenario if `path` is NULL. NULL after a message.
scenario *open_scenario(const char *path);

// Whether `run` or `serve` is to start from an image or a log. `from` is a tick, or OPTION_ABSENT.
bool names_saved_state(const char *path, int64_t from);
// False after a message.
bool open_saved_state(const char *path, int64_t from, saved_state *state);
