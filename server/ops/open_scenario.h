#pragma once

#include "proto/replay/saved_state.h"
#include "server/ops/file_watch.h"

// The files that a command will write. Either may be NULL.
typedef struct output_paths {
    const char *log, *image;
} output_paths;

// As scenario_load, but fails if an output is the scenario's file or one that it names. Adds each file that
// it reads to `watch`, unless that is NULL.
scenario *load_scenario(const char *path, output_paths outputs, file_watch *watch, json_error *error);

// Reads a scenario file, or the built-in scenario if `path` is NULL. NULL after a message.
scenario *open_scenario(const char *path, output_paths outputs);

// Whether `run` or `serve` is to start from an image or a log. `from` is a tick, or OPTION_ABSENT.
bool names_saved_state(const char *path, int64_t from);
// False after a message.
bool open_saved_state(const char *path, int64_t from, saved_state *state);
