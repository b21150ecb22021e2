#include "proto/replay/earlier_log.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define REVISION_1_MAX_DEPTH 32

// Whether the line nests too deep. Unless `to` is NULL, copies it there with 0 for each value that does.
static bool flatten(source_line line, FILE *to)
{
    bool in_string = false, escaped = false, is_deep = false;
    int depth = 0;
    for (const char *at = line.text; at < line.text + line.size; at++) {
        bool opens = !in_string && (*at == '[' || *at == '{');
        depth += opens;
        is_deep |= depth > REVISION_1_MAX_DEPTH;
        if (to && (depth <= REVISION_1_MAX_DEPTH || (opens && depth == REVISION_1_MAX_DEPTH + 1)))
            putc(depth > REVISION_1_MAX_DEPTH ? '0' : *at, to);
        depth -= !in_string && (*at == ']' || *at == '}');
        in_string ^= *at == '"' && !escaped;
        escaped = in_string && *at == '\\' && !escaped;
    }
    return is_deep;
}

static bool has_command(source_line line)
{
    return memmem(line.text, line.size, "\"apply\"", strlen("\"apply\"")) != NULL;
}

static bool needs_mending(line_source *source)
{
    source_line line;
    json_error ignored;
    while (source_next(source, &line, &ignored) == READ_OK)
        if (has_command(line) && flatten(line, NULL))
            return true;
    return false;
}

static bool copy_mended(line_source *source, FILE *to, json_error *error)
{
    source_line line;
    read_result result;
    source_seek(source, (source_position){0});
    while ((result = source_next(source, &line, error)) == READ_OK) {
        if (has_command(line))
            flatten(line, to);
        else
            fwrite(line.text, 1, line.size, to);
        if (line.whole)
            putc('\n', to);
    }
    return result == READ_END;
}

// Its descriptor is inherited, and must not be the one that a rerun's pipe takes.
static FILE *open_temporary(void)
{
    FILE *first = tmpfile();
    if (!first)
        return NULL;
    FILE *moved = fdopen(fcntl(fileno(first), F_DUPFD, REVISION_SIDE_OUTPUT + 1), "w");
    fclose(first);
    return moved;
}

static bool mend(earlier_log *log, line_source *source, json_error *error)
{
    log->mended = open_temporary();
    // The program will name a damaged line itself.
    if (log->mended && !copy_mended(source, log->mended, error))
        return true;
    if (!log->mended || fflush(log->mended) != 0 || ferror(log->mended))
        return json_error_set(error, ORR_INVALID, "a temporary copy of the log cannot be made: %s",
                              strerror(errno));
    snprintf(log->path, sizeof log->path, "/dev/fd/%d", fileno(log->mended));
    return true;
}

bool earlier_log_open(earlier_log *log, uint32_t physics, const json_lines *lines, const char *path,
                      json_error *error)
{
    log->mended = NULL;
    snprintf(log->path, sizeof log->path, "%s", path);
    if (!revision_find(physics, log->program, error))
        return false;
    line_source *source = physics == 1 ? source_fork(lines->source) : NULL;
    bool ok = !source || !needs_mending(source) || mend(log, source, error);
    source_close(source);
    return ok;
}

void earlier_log_close(earlier_log *log)
{
    if (log->mended)
        fclose(log->mended);
    log->mended = NULL;
}
