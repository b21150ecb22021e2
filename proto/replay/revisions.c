#include "proto/replay/revisions.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

// A copy of this very program under an earlier one's name would hand a log to itself for ever.
static bool has_revision(const char *program, uint32_t physics)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child;
    bool started =
        posix_spawn(&child, program, &actions, NULL, (char **)WORDS(program, "--version"), environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    char said[256] = "", wanted[32];
    bool heard = read(ends[0], said, sizeof said - 1) > 0;
    close(ends[0]);
    if (started)
        waitpid(child, NULL, 0);
    snprintf(wanted, sizeof wanted, "(physics %u,", physics);
    return heard && strstr(said, wanted);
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
    if (physics == 0 || physics >= ORR_PHYSICS_REVISION)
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
