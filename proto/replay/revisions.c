#include "proto/replay/revisions.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

static int spawn(const char *const *arguments, int piped, int pipe_end, pid_t *id)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, pipe_end, piped);
    for (int file = STDOUT_FILENO; piped != STDOUT_FILENO && file <= STDERR_FILENO; file++)
        if (file != piped)
            posix_spawn_file_actions_addopen(&actions, file, "/dev/null", O_WRONLY, 0);
    // If it was inherited as ignored, no exit status would be kept.
    signal(SIGCHLD, SIG_DFL);
    int failure = posix_spawn(id, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

bool revision_spawn(const char *const *arguments, int piped, revision_process *process, json_error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return json_error_set(error, ORR_INVALID, "cannot run %.200s: %s", arguments[0], strerror(errno));
    pid_t id;
    int failure = spawn(arguments, piped, ends[1], &id);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return json_error_set(error, ORR_INVALID, "cannot run %.200s: %s", arguments[0], strerror(failure));
    }
    *process = (revision_process){id, ends[0]};
    return true;
}

int revision_wait(revision_process *process)
{
    int status = -1;
    if (process->output >= 0)
        close(process->output);
    while (waitpid(process->id, &status, 0) < 0 && errno == EINTR)
        continue;
    process->id = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int revision_run(const char *const *arguments, json_error *error)
{
    revision_process process = {.output = -1};
    fflush(stdout);
    int failure = spawn(arguments, STDOUT_FILENO, STDOUT_FILENO, &process.id);
    int status = failure ? -1 : revision_wait(&process);
    if (status < 0)
        json_error_set(error, ORR_INVALID, "cannot run %.200s: %s", arguments[0],
                       failure ? strerror(failure) : "it was killed");
    return status;
}

// A copy of this very program under an earlier one's name would hand a log to itself for ever.
static bool has_revision(const char *program, uint32_t physics)
{
    revision_process process = {0};
    json_error ignored;
    if (!revision_spawn(WORDS(program, "--version"), STDOUT_FILENO, &process, &ignored))
        return false;
    char said[256] = "", wanted[32];
    bool heard = read(process.output, said, sizeof said - 1) > 0;
    snprintf(wanted, sizeof wanted, "(physics %u,", physics);
    return revision_wait(&process) == 0 && heard && strstr(said, wanted);
}

static bool is_in(const char *base, const char *folder, uint32_t physics, char program[PATH_MAX])
{
    int length = snprintf(program, PATH_MAX, "%s%s/orrery-physics%u", base, folder, physics);
    return length < PATH_MAX && access(program, F_OK) == 0;
}

static bool locate(uint32_t physics, char program[PATH_MAX])
{
    const char *chosen = getenv("ORRERY_REVISIONS");
    if (chosen && *chosen)
        return is_in(chosen, "", physics, program);
    char own[PATH_MAX];
    size_t size = sizeof own;
    if (uv_exepath(own, &size) != 0)
        return false;
    *strrchr(own, '/') = '\0';
    return is_in(own, "/revisions", physics, program) || is_in(own, "/../libexec/orrery", physics, program);
}

bool revision_find(uint32_t physics, char program[PATH_MAX], json_error *error)
{
    if (!revision_is_earlier(physics))
        return json_error_set(error, ORR_OTHER_REVISION, "it is not a revision that this release carries");
    if (!locate(physics, program))
        return json_error_set(
            error, ORR_OTHER_REVISION,
            "orrery-physics%u is not installed: run `make revisions` in the source tree, and "
            "`make install` if you installed it, or set ORRERY_REVISIONS to its folder",
            physics);
    return has_revision(program, physics) ||
           json_error_set(error, ORR_OTHER_REVISION,
                          "%.200s does not run as physics revision %u: delete it and run `make revisions`",
                          program, physics);
}
