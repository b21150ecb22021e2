// A scenario: a world, what is in it, a script and what is expected of it. See docs/scenarios.md.
#pragma once

#include "proto/scenario/input.h"

#define SCENARIO_VERSION 1
#define DEFAULT_RUN_SECONDS 10
#define MATCH_MAX_NAME_BYTES 128
// Of one entity's game data, or the room's, as compact JSON.
#define MATCH_MAX_DATA_BYTES 65536

// With neither, nobody.
typedef struct entity_ref {
    const char *name;
    orr_id id;
} entity_ref;

// Immutable once read, so any number of matches and threads may share one.
typedef struct scenario scenario;

// Reads a file as editors leave it, with the meshes and height maps that it names. "-" is standard input.
// NULL on failure, when the error's message starts with "FILE:LINE: ". A match can start from what this
// accepts.
scenario *scenario_load(const char *path, json_error *error);
// The same from bytes. Files are looked for beside `path`; if that is NULL, naming one is an error.
scenario *scenario_parse(const char *bytes, size_t size, const char *path, json_error *error);
// From a parsed value, such as the one in a log's header. Never reads a file.
scenario *scenario_read(const json_reader *in, const cJSON *object);
void scenario_destroy(scenario *plan);

// With every default written out and all geometry inline. scenario_read gives back the same scenario.
void scenario_write(json_writer *out, const char *key, const scenario *plan);

const orr_world_def *scenario_world(const scenario *plan);
const button_names *scenario_buttons(const scenario *plan);
// How long `run` runs unless it is told.
uint64_t scenario_ticks(const scenario *plan);
