#include "server/cli/command.h"
#include "server/ops/embedded.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <uv.h>

typedef struct new_settings {
    int language;
} new_settings;

static const char *const languages[] = {"c", "assemblyscript", NULL};
static const char *const sources[] = {"rules.c", "rules.ts"};

static const cli_option options[] = {
    {"language", OPTION_CHOICE, offsetof(new_settings, language), "NAME", "of the rules", "c",
     .choices = languages},
    {0},
};

static bool make_directories(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        bool made = mkdir(path, 0777) == 0 || errno == EEXIST;
        *slash = '/';
        if (!made)
            return false;
    }
    return true;
}

// With no `bytes` it only makes sure that the name is free. False after a message.
static bool write_file(const char *directory, const char *name, const char *bytes, size_t size)
{
    char path[PATH_MAX];
    struct stat existing;
    if (snprintf(path, sizeof path, "%s/%s", directory, name) >= (int)sizeof path)
        return !cli_fail("%s: the path is too long", directory);
    if (!bytes)
        return lstat(path, &existing) != 0 || !cli_fail("%s exists already, so nothing was written", path);
    FILE *file = make_directories(path) ? fopen(path, "wbx") : NULL;
    bool written = file && fwrite(bytes, 1, size, file) == size;
    if (file && fclose(file) != 0)
        written = false;
    return written || !cli_fail("cannot write %s: %s", path, strerror(errno));
}

// It names this program, in case that is not on PATH, unless make or the shell would misread the path.
static void write_makefile(char *text, size_t capacity, int language)
{
    char program[PATH_MAX];
    size_t size = sizeof program;
    if (uv_exepath(program, &size) != 0 || strpbrk(program, "'\"`$#()\\\n"))
        snprintf(program, sizeof program, "orrery");
    snprintf(text, capacity,
             "# `make` builds rules.wasm, `make run` serves the game, and `make test` checks it and each "
             "test*.json.\n"
             "ORRERY ?= $(shell command -v '%s' || echo orrery)\n"
             "include sdk/%s/rules.mk\n",
             program, languages[language]);
}

// Where an embedded file goes in a game, or NULL if it has no place there.
static const char *name_in_game(const char *name, int language)
{
    static const char starter[] = "sdk/new/";
    if (strncmp(name, starter, strlen(starter)) == 0) {
        name += strlen(starter);
        return strncmp(name, "rules.", strlen("rules.")) != 0 || strcmp(name, sources[language]) == 0 ? name
                                                                                                      : NULL;
    }
    char own[32];
    snprintf(own, sizeof own, "sdk/%s/", languages[language]);
    return strncmp(name, own, strlen(own)) == 0 || strcmp(name, "sdk/game.mk") == 0 ? name : NULL;
}

// A folder that is a repository already keeps its own.
static bool write_gitignore(const char *directory)
{
    static const char built[] = "*.o\n*.wasm\nnode_modules/\n";
    char path[PATH_MAX];
    struct stat existing;
    snprintf(path, sizeof path, "%s/.gitignore", directory);
    return lstat(path, &existing) == 0 || write_file(directory, ".gitignore", built, strlen(built));
}

static bool write_game(const char *directory, int language, bool for_real)
{
    char makefile[PATH_MAX + 256];
    write_makefile(makefile, sizeof makefile, language);
    for (const embedded_file *file = embedded_files; file->name; file++) {
        const char *name = name_in_game(file->name, language);
        if (name && !write_file(directory, name, for_real ? file->bytes : NULL, file->size))
            return false;
    }
    return write_file(directory, "Makefile", for_real ? makefile : NULL, strlen(makefile));
}

static int make_game(const void *parsed, const char *const *operands)
{
    int language = ((const new_settings *)parsed)->language;
    const char *directory = operands[0];
    if (!directory[0])
        return cli_fail("the folder's name is empty");
    if (!write_game(directory, language, false) || !write_game(directory, language, true) ||
        !write_gitignore(directory))
        return STATUS_ERROR;
    printf("Wrote a game in %s. Its rules are %s, and its world is scenario.json.\n"
           "To play it, run `make run` there and open the address that it prints.\n",
           directory, sources[language]);
    return STATUS_DONE;
}

const cli_command new_command = {
    .name = "new",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Write a small game, with rules, to start your own from",
    .details = "It has a scenario, rules, a test, a Makefile, a .gitignore and a copy of the SDK.\n"
               "No file is overwritten.\n",
    .options = options,
    .settings_size = sizeof(new_settings),
    .run = make_game,
};
