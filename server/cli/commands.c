#include "server/cli/command.h"

// In the order that --help lists them.
const cli_command *const cli_commands[] = {
    NULL,
};
