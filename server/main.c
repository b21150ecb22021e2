#include "proto/log/build_info.h"
#include "server/cli/options.h"
#include "server/cli/tick_output.h"
#include "server/forensics/handover.h"
#include "server/selftest/scene.h"
#include "sim/orrery.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

// Looks no further than "--".
static bool asks_for(char *const *arguments, const char *flag)
{
    for (; *arguments && strcmp(*arguments, "--") != 0; arguments++)
        if (strcmp(*arguments, flag) == 0)
            return true;
    return false;
}

// NULL after a message.
static const cli_command *find_command(const char *name)
{
    suggestion guess = {.typed = name};
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        suggestion_offer(&guess, (*command)->name);
    }
    cli_warn("there is no command \"%s\"%s", name,
             guess.nearest ? suggestion_phrase(&guess) : "; see orrery --help");
    return NULL;
}

static int print_help(const char *name)
{
    const cli_command *command = name ? find_command(name) : NULL;
    if (command)
        print_command_help(stdout, command);
    else if (!name)
        print_program_help(stdout);
    return name && !command ? STATUS_ERROR : STATUS_DONE;
}

static int parse_and_run(const char *name, char *const *arguments)
{
    const cli_command *command = find_command(name);
    if (!command)
        return STATUS_ERROR;
    parsed_arguments parsed;
    bool usable = parse_arguments(command, arguments, &parsed);
    int status = usable ? command->run(parsed.settings, parsed.operands) : STATUS_ERROR;
    arena_free(&parsed.memory);
    return status;
}

static int dispatch(char *const *arguments)
{
    if (!arguments[0]) {
        print_program_help(stderr);
        return STATUS_ERROR;
    }
    if (asks_for(arguments, "--version")) {
        printf("orrery %s (physics %d, %s)\n", ORR_VERSION, ORR_PHYSICS_REVISION, ORRERY_BUILD_TARGET);
        return STATUS_DONE;
    }
    if (asks_for(arguments, "--help") || asks_for(arguments, "-h"))
        return print_help(arguments[0][0] == '-' || strcmp(arguments[0], "help") == 0 ? NULL : arguments[0]);
    if (strcmp(arguments[0], "help") == 0)
        return print_help(arguments[1]);
    return parse_and_run(arguments[0], arguments + 1);
}

// Otherwise a log could be given a closed stream's descriptor, and with it what is printed.
static void occupy_closed_streams(void)
{
    int file;
    while ((file = open("/dev/null", O_RDONLY)) >= 0 && file <= STDERR_FILENO)
        continue;
    if (file >= 0)
        close(file);
}

int main(int argc, char **argv)
{
    occupy_closed_streams();
    // A closed pipe or a file at its size limit must fail a write, so that a log is still closed properly.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    add_build_check(find_scene_fault);
    handover_init(argv + (argc > 0));
    int status = dispatch(argv + (argc > 0));
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    int cause = output_failure() ? output_failure() : errno;
    // A reader that has seen enough, such as `head`, needs no message.
    return cause == EPIPE ? STATUS_ERROR : cli_fail("cannot write the output: %s", strerror(cause));
}
