#include "proto/replay/earlier_log.h"

#include "proto/replay/deep_messages.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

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
    if (log->mended && !copy_without_deep_values(source, log->mended, error))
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
    bool ok = !source || !has_deep_message(source) || mend(log, source, error);
    source_close(source);
    return ok;
}

void earlier_log_close(earlier_log *log)
{
    if (log->mended)
        fclose(log->mended);
    log->mended = NULL;
}
