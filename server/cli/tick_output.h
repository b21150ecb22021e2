// What `run` and `replay` print as they step: a trace or a dump, and at the end a summary.
#pragma once

#include "proto/match/match.h"
#include "server/cli/command.h"

typedef struct output_settings {
    bool trace, dump, json;
    int64_t every;
} output_settings;

// An OPTION_GROUP for output_settings.
extern const cli_option output_options[];

typedef struct tick_output tick_output;

// NULL, after a message, if the settings contradict each other.
tick_output *tick_output_create(const output_settings *settings);
void tick_output_destroy(tick_output *output);

// Whether ticks are being printed, so that nothing else may be but the --json summary.
bool tick_output_is_streaming(const tick_output *output);

// Call at the first tick and after every step: prints the first and each multiple of --every. False if
// standard output is broken.
bool tick_output_write(tick_output *output, const match *game);

// Prints the writer's text and a newline on standard output, and empties it. False if that failed.
bool print_json_line(json_writer *out);
// The errno of the first such failure, or 0. The program reports it as it ends.
int output_failure(void);
