// A command of the `orrery` program. Parsing, --help and the environment all come from its option table.
#pragma once

#include "server/ops/messages.h"
#include "server/ops/option_values.h"

#include <stdint.h>

// Each names the type of the member that it fills, and what that holds with no value and no fallback.
typedef enum option_type {
    OPTION_FLAG,    // bool: false. Takes --name, --name=false and --no-name
    OPTION_TEXT,    // const char *: NULL
    OPTION_TEXTS,   // option_texts: none. May be repeated; in the environment, separated by commas
    OPTION_INTEGER, // int64_t: OPTION_ABSENT
    OPTION_BYTES,   // int64_t: OPTION_ABSENT. Takes the suffixes K, M, G and T, as powers of 1024
    OPTION_NUMBER,  // double: OPTION_ABSENT
    OPTION_CHOICE,  // int, an index of `choices`: OPTION_ABSENT
    OPTION_GROUP,   // a struct that the table `group` fills
} option_type;

// A table ends with a row of zeroes.
typedef struct cli_option {
    const char *name; // without the dashes; for a group, a heading in the help, or ""
    option_type type;
    size_t offset;              // in the command's settings
    const char *value;          // what the help calls it, such as "HZ"
    const char *help;           // one phrase with no full stop
    const char *fallback;       // the default, as it would be typed
    double min, max;            // inclusive; with `max` 0, anything from `min` up
    const char *const *choices; // ends in NULL
    const struct cli_option *group;
} cli_option;

typedef struct cli_command {
    const char *name;
    const char *operands; // such as "[SCENARIO]"
    size_t min_operands, max_operands;
    const char *summary;       // one phrase with no full stop
    const char *details;       // printed as it is after the options; may be NULL
    const cli_option *options; // may be NULL
    size_t settings_size;
    bool from_environment; // ORRERY_SNAPSHOT_RATE stands for --snapshot-rate, unless the flag is given
    // `operands` ends in NULL. Returns the exit status. Standard output is flushed and checked afterwards.
    int (*run)(const void *settings, const char *const *operands);
} cli_command;

// Ends in NULL.
extern const cli_command *const cli_commands[];
