#include "server/forensics/handover.h"

#include "proto/base/memory.h"
#include "proto/replay/revisions.h"
#include "server/cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *const *own_arguments;

void handover_init(char *const *arguments)
{
    own_arguments = arguments;
}

static void hand_over_if_earlier(const json_lines *lines)
{
    char program[PATH_MAX];
    uint32_t physics = 0;
    json_error ignored;
    json_reader in = {.root = lines->object, .error = &ignored};
    if (source_share(lines->source) < 0 || !lines_type_is(lines, "header") ||
        !json_read_u32(&in, json_get(in.root, "physics"), 0, UINT32_MAX, &physics) ||
        !revision_find(physics, program, &ignored))
        return;
    size_t count = 0;
    while (own_arguments[count])
        count++;
    char **arguments = allocate(count + 2, sizeof *arguments);
    arguments[0] = program;
    memcpy(arguments + 1, own_arguments, count * sizeof *arguments);
    execv(program, arguments);
    exit(cli_fail("cannot run %s: %s", program, strerror(errno)));
}

log_reader *open_or_hand_over(const char *operand, json_error *error)
{
    json_lines lines;
    if (!lines_open(&lines, operand, error))
        return NULL;
    hand_over_if_earlier(&lines);
    return log_reader_adopt(&lines, error);
}
