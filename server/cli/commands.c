#include "server/cli/command.h"

extern const cli_command new_command, serve_command, run_command, check_command, schema_command,
    replay_command, diff_command, view_command, info_command, clip_command, bot_command, unpack_command,
    token_command, selftest_command;

// In the order that --help lists them.
const cli_command *const cli_commands[] = {
    &new_command,    &serve_command,  &run_command,   &check_command,    &schema_command,
    &replay_command, &diff_command,   &view_command,  &info_command,     &clip_command,
    &bot_command,    &unpack_command, &token_command, &selftest_command, NULL,
};
