#include "server/viewer/excerpt.h"

#include "proto/log/reader.h"
#include "proto/replay/revisions.h"
#include "server/cli/command.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#define FOLDER_PATTERN "/orrery-XXXXXX"

// Its last message becomes the error.
static bool run_clip(const char *log, uint64_t from, uint64_t to, const char *path, json_error *error)
{
    char program[PATH_MAX], flags[2][32];
    size_t size = sizeof program;
    revision_process process;
    snprintf(flags[0], sizeof flags[0], "--from=%" PRIu64, from);
    snprintf(flags[1], sizeof flags[1], "--to=%" PRIu64, to);
    if (uv_exepath(program, &size) != 0)
        return json_error_set(error, ORR_INVALID, "this program cannot find its own file");
    if (!revision_spawn(WORDS(program, "clip", flags[0], flags[1], "--", log, path), STDERR_FILENO, &process,
                        error))
        return false;
    char line[sizeof error->message] = "`orrery clip` was killed";
    FILE *messages = fdopen(dup(process.output), "r");
    while (messages && fgets(line, sizeof line, messages))
        continue;
    if (messages)
        fclose(messages);
    int status = revision_wait(&process);
    return status == STATUS_DONE || status == STATUS_UNVERIFIED ||
           json_error_set(error, ORR_INVALID, "%.*s", (int)strcspn(line, "\n"), line);
}

static bool read_clip(const char *path, excerpt *cut, json_error *error)
{
    log_reader *reader = log_reader_open(path, error);
    if (!reader)
        return false;
    cut->first_tick = log_reader_header(reader)->first_tick;
    log_reader_close(reader);
    return read_file(path, &cut->file, error);
}

bool excerpt_cut(const char *log, uint64_t from, uint64_t to, excerpt *cut, json_error *error)
{
    char folder[PATH_MAX] = "", path[PATH_MAX + 16];
    size_t size = sizeof folder - sizeof FOLDER_PATTERN;
    if (uv_os_tmpdir(folder, &size) == 0)
        memcpy(folder + size, FOLDER_PATTERN, sizeof FOLDER_PATTERN);
    if (!mkdtemp(folder))
        return json_error_set(error, ORR_INVALID, "cannot make a temporary folder: %s", strerror(errno));
    snprintf(path, sizeof path, "%s/clip.log.zst", folder);
    bool ok = run_clip(log, from, to, path, error) && read_clip(path, cut, error);
    unlink(path);
    rmdir(folder);
    return ok;
}
