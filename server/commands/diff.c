#include "server/cli/tick_output.h"
#include "server/forensics/comparison.h"
#include "server/forensics/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct diff_settings {
    bool overlap, json;
} diff_settings;

static const char *const cause_names[] = {
    [PARTED_IN_INPUTS] = "inputs", [PARTED_IN_STATE] = "state", [PARTED_IN_LENGTH] = "length"};

static void print_summary(const comparison *found)
{
    json_writer out = {0};
    json_begin_object(&out, NULL);
    json_bool(&out, "identical", found->cause == PARTED_NEVER);
    if (found->cause != PARTED_NEVER) {
        json_uint(&out, "tick", found->tick);
        json_string(&out, "cause", cause_names[found->cause]);
    }
    if (found->cause == PARTED_IN_INPUTS || found->cause == PARTED_IN_STATE)
        json_first_difference(&out, found->cause == PARTED_IN_INPUTS ? &found->inputs : &found->state.fields);
    if (found->modules_differ)
        json_bool(&out, "modules_differ", true);
    json_uint(&out, "compared", found->compared);
    json_begin_array(&out, "complete");
    for (int side = 0; side < 2; side++)
        json_bool(&out, NULL, found->files[side].complete);
    json_end_array(&out);
    if (found->cause == PARTED_IN_INPUTS)
        json_differences(&out, "inputs", &found->inputs);
    if (found->state.found)
        json_parting(&out, &found->state);
    json_end_object(&out);
    print_json_line(&out);
    json_writer_free(&out);
}

static int conclude(const comparison *found, const diff_settings *settings, const char *const paths[2])
{
    const compared_file *a = &found->files[0], *b = &found->files[1];
    for (int side = 0; side < 2; side++)
        if (!found->files[side].complete)
            cli_warn("warning: %s", found->files[side].cut);
    report_comparison(settings->json ? stderr : stdout, found, paths);
    if (settings->json)
        print_summary(found);
    if (a->physics == b->physics)
        return found->cause == PARTED_NEVER ? STATUS_DONE : STATUS_DIFFERENT;
    cli_warn("not verified: A has physics revision %u (orrery %s) and B has %u (orrery %s), so they need not "
             "agree",
             a->physics, a->build.facts[BUILD_VERSION], b->physics, b->build.facts[BUILD_VERSION]);
    return STATUS_UNVERIFIED;
}

static int run_diff(const void *user, const char *const *paths)
{
    const diff_settings *settings = user;
    if (strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
        return cli_fail("only one of the two can be standard input");
    comparison *found = allocate(1, sizeof *found);
    json_error error;
    bool ok = compare_with_progress(paths, settings->overlap ? COMPARE_OVERLAP : COMPARE_ALL, found, &error);
    if (!ok && found->cause != PARTED_NEVER && found->cause != PARTED_IN_LENGTH)
        cli_warn("tick %" PRIu64 " differs, but a later line is damaged", found->tick);
    int status = ok ? conclude(found, settings, paths) : cli_fail("%s", error.message);
    free(found);
    return status;
}

static const cli_option options[] = {
    {"overlap", OPTION_FLAG, offsetof(diff_settings, overlap), NULL, "Compare only the ticks that both have"},
    {"json", OPTION_FLAG, offsetof(diff_settings, json), NULL, "Print the result as one JSON object"},
    {0},
};

const cli_command diff_command = {
    .name = "diff",
    .operands = "A B",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Compare two logs, or two dumps, and report the first difference",
    .details =
        "Builds and scenarios that differ are told, but decide nothing. Either file may be compressed,\n"
        "and one may be - for standard input.\n"
        "Exit status: 0 identical, 1 different, 2 a damaged file, 3 two physics revisions.",
    .options = options,
    .settings_size = sizeof(diff_settings),
    .run = run_diff,
};
