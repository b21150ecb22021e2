// The options of every command that records.
#pragma once

#include "proto/log/recorder.h"
#include "server/cli/command.h"

typedef struct record_settings {
    const char *path; // NULL if there is to be no log
    recorder_options options;
} record_settings;

// An OPTION_GROUP for record_settings: --record, --overwrite, --keyframe-interval and --allow-unsound.
extern const cli_option record_options[];
