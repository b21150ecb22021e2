// The programs of earlier physics revisions. Only the one that recorded a log can step it exactly.
#pragma once

#include "proto/json/reader.h"

#include <limits.h>
#include <sys/types.h>

static inline bool revision_is_earlier(uint32_t physics)
{
    return physics > 0 && physics < ORR_PHYSICS_REVISION;
}

// Finds orrery-physicsN: in $ORRERY_REVISIONS if that is set, and else in revisions/ beside this program or
// in ../libexec/orrery/. False if the revision is not an earlier one, or has no program that says it is of
// that revision. The error then tells the user what to do.
bool revision_find(uint32_t physics, char program[PATH_MAX], json_error *error);

// A running program of an earlier revision.
typedef struct revision_process {
    pid_t id;   // 0 if none is running
    int output; // a pipe from it
} revision_process;

// A pipe from this descriptor leaves standard output and error unheard.
#define REVISION_SIDE_OUTPUT 3
#define REVISION_SIDE_PATH "/dev/fd/3"

// `arguments` start with the program and end in NULL. `piped` is STDOUT_FILENO, REVISION_SIDE_OUTPUT, or
// STDERR_FILENO, which leaves standard output unheard.
bool revision_spawn(const char *const *arguments, int piped, revision_process *process, json_error *error);
// Closes the pipe, and returns the exit status, or -1 after a signal.
int revision_wait(revision_process *process);

// Runs it to its end with this process's streams. Its exit status, or -1 with an error.
int revision_run(const char *const *arguments, json_error *error);
