// What made a log or a dump: all that might explain why two machines disagree.
#pragma once

#include "proto/json/reader.h"
#include "proto/json/writer.h"

typedef enum build_fact {
    BUILD_VERSION,
    BUILD_TARGET,
    BUILD_COMPILER,
    BUILD_FLAGS,
    BUILD_SELFTEST, // "passed", or the fault
    BUILD_FACT_COUNT,
} build_fact;

extern const char *const build_fact_names[BUILD_FACT_COUNT];

// Printable texts, padded with zeroes so that two builds compare as bytes.
typedef struct build_info {
    char facts[BUILD_FACT_COUNT][256];
} build_info;

// Adds to orr_selftest a check that returns a fault, or NULL. It runs once, when it is first needed.
void add_build_check(const char *(*find_fault)(void));

const build_info *this_build(void);

// False, with an error that says what to do, if this build fails those checks. Call it before
// serving; recorder_create does.
bool require_sound_build(json_error *error);

void build_info_write(json_writer *out, const char *key, const build_info *build);
// A fact that `object` lacks is "unknown".
void build_info_read(const cJSON *object, build_info *build);
