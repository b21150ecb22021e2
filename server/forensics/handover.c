#include "server/forensics/handover.h"

#include "proto/log/log_file.h"
#include "proto/replay/successor.h"
#include "server/cli/command.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const *own_arguments;

void handover_init(char *const *arguments)
{
    own_arguments = (const char *const *)arguments;
}

static size_t count_words(const char *const *words)
{
    size_t count = 0;
    while (words[count])
        count++;
    return count;
}

const char **handover_arguments(const earlier_log *log, const char *operand, const char *const *flags)
{
    const char **arguments = allocate(count_words(own_arguments) + count_words(flags) + 2, sizeof *arguments);
    const char **next = arguments;
    *next++ = log->program;
    for (const char *const *word = own_arguments;; word++) {
        while (*flags && (!*word || strcmp(*word, "--") == 0))
            *next++ = *flags++;
        if (!*word)
            return arguments;
        *next++ = *word == operand ? log->path : *word;
    }
}

_Noreturn void hand_over(const earlier_log *log, const char *operand)
{
    execv(log->program, (char *const *)handover_arguments(log, operand, WORDS(NULL)));
    _exit(cli_fail("cannot run %s: %s", log->program, strerror(errno)));
}

// ---- Pipes ----------------------------------------------------------------------------------------------

// Ends with its input, or as soon as nobody reads `to`.
static void relay(pipe_start start, int to)
{
    char buffer[1 << 16];
    struct pollfd ends[] = {{start.file, POLLIN}, {to}};
    while (log_file_write(to, start.bytes, start.size) == start.size && poll(ends, 2, -1) > 0 &&
           !ends[1].revents) {
        ssize_t got = read(start.file, buffer, sizeof buffer);
        if (got <= 0)
            return;
        start.bytes = buffer;
        start.size = (size_t)got;
    }
}

// The header has been taken from the pipe already, so a child process feeds all of it to a new one.
static void replace_pipe(earlier_log *log, pipe_start start)
{
    int ends[2];
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        _exit(cli_fail("cannot pass the log on to %s: %s", log->program, strerror(errno)));
    if (child == 0) {
        close(ends[0]);
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        relay(start, ends[1]);
        _exit(0);
    }
    close(ends[1]);
    if (strcmp(log->path, "-") == 0)
        dup2(ends[0], STDIN_FILENO);
    else
        snprintf(log->path, sizeof log->path, "/dev/fd/%d", ends[0]);
}

// ---- Opening --------------------------------------------------------------------------------------------

// 0 if the line is no log's header.
static uint32_t read_revision(const json_lines *lines)
{
    uint32_t physics = 0;
    json_error ignored;
    json_reader in = {.root = lines->object, .error = &ignored};
    if (lines_type_is(lines, "header"))
        json_read_u32(&in, json_get(in.root, "physics"), 0, UINT32_MAX, &physics);
    return physics;
}

log_reader *open_unless_handed_over(const char *path, const char *operand, json_error *error)
{
    json_lines lines;
    if (!lines_open(&lines, path, error))
        return NULL;
    uint32_t physics = read_revision(&lines);
    pipe_start start = source_pipe_start(lines.source);
    earlier_log log = {0};
    json_error ignored;
    if (start.size && earlier_log_open(&log, physics, &lines, path, &ignored)) {
        replace_pipe(&log, start);
        hand_over(&log, operand);
    }
    log_reader *reader = log_reader_adopt(&lines, error);
    if (!reader && !start.size && revision_find(physics, log.program, &ignored)) {
        snprintf(log.path, sizeof log.path, "%s", path);
        hand_over(&log, operand);
    }
    return reader;
}

log_reader *open_or_hand_over(const char *operand, json_error *error)
{
    log_reader *reader = open_unless_handed_over(operand, operand, error);
    char successor[PATH_MAX];
    if (!reader || successor_find(reader, operand, successor))
        return reader;
    earlier_log log;
    json_error ignored;
    if (earlier_log_open(&log, log_reader_header(reader)->physics, log_reader_lines(reader), operand,
                         &ignored))
        hand_over(&log, operand);
    earlier_log_close(&log);
    return reader;
}
