#include "server/cli/record_options.h"

const cli_option record_options[] = {
    {"record", OPTION_TEXT, offsetof(record_settings, path), "LOG",
     "Write a log, compressed if LOG ends in .zst"},
    {"overwrite", OPTION_FLAG, offsetof(record_settings, options.overwrite), NULL,
     "Replace a log that exists"},
    {"keyframe-interval", OPTION_NUMBER, offsetof(record_settings, options.keyframe_seconds), "SECONDS",
     "Game time between keyframes: 10, or that of a log being read", NULL, 0.001, 86400},
    {"allow-unsound", OPTION_FLAG, offsetof(record_settings, options.allow_unsound), NULL,
     "Go on even if this build fails its self-test"},
    {0},
};
