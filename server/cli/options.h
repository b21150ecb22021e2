// Fills a command's settings from its option table, and describes the table.
#pragma once

#include "proto/base/memory.h"
#include "server/cli/command.h"

#include <stdio.h>

#define CLI_MAX_OPTIONS 128
#define CLI_MAX_OPERANDS 64

// A command's options with their groups opened. Offsets count from the start of its settings.
typedef struct option_list {
    cli_option items[CLI_MAX_OPTIONS];
    const char *headings[CLI_MAX_OPTIONS]; // of each item's group, or ""
    size_t count;
} option_list;

void list_options(const cli_command *command, option_list *list);

typedef struct parsed_arguments {
    void *settings;
    const char *operands[CLI_MAX_OPERANDS + 1];
    arena memory; // holds the settings
} parsed_arguments;

// `arguments` follow the command's name and end in NULL. False after a message. Either way, free `memory`.
bool parse_arguments(const cli_command *command, char *const *arguments, parsed_arguments *parsed);

void print_program_help(FILE *out);
void print_command_help(FILE *out, const cli_command *command);
