#include "server/cli/progress.h"
#include "server/cli/tick_output.h"
#include "server/forensics/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct diff_settings {
    bool overlap, json;
} diff_settings;

static const char *const sides[2] = {"A", "B"};
static const char *const cause_names[] = {
    [PARTED_IN_INPUTS] = "inputs", [PARTED_IN_STATE] = "state", [PARTED_IN_LENGTH] = "length"};

static void report_lengths(FILE *to, const comparison *found)
{
    report_line(to,
                "The lengths differ: only %s has tick %" PRIu64 ". (--overlap compares the ticks in both.)",
                sides[found->longer], found->tick);
    for (int side = 0; side < 2; side++)
        report_line(to, "  %s  ticks %" PRIu64 " to %" PRIu64, sides[side], found->files[side].first_tick,
                    found->files[side].last_tick);
    if (found->state.found)
        report_line(to, "The states differ too, from tick %" PRIu64 ".", found->state.tick);
}

static void report_inputs(FILE *to, const comparison *found)
{
    report_line(to, "The inputs part first, at tick %" PRIu64 ":", found->tick);
    report_differences(to, &found->inputs, sides);
    if (!found->state.found) {
        report_line(to, "The states never differ.");
        return;
    }
    report_line(to, "The states follow at tick %" PRIu64 ".", found->state.tick);
    report_parting(to, &found->state, sides);
}

static void report_state(FILE *to, const comparison *found)
{
    report_line(to, "The state parts first, at tick %" PRIu64 "%s.", found->tick,
                found->are_dumps ? "" : ", with the same inputs so far");
    report_parting(to, &found->state, sides);
}

static void report_next_steps(FILE *to, const comparison *found, const char *const paths[2])
{
    bool has_first_bits = found->state.has_fields && found->state.fields_tick == found->tick;
    if (found->cause != PARTED_IN_STATE || found->are_dumps || has_first_bits)
        return;
    for (int side = 0; side < 2; side++)
        if (found->files[side].reproduced != REPRODUCTION_UNTRIED)
            report_line(to, "This build %s %s at that tick.",
                        found->files[side].reproduced == REPRODUCTION_AGREES ? "agrees with" : "differs from",
                        sides[side]);
    report_hunt(to, paths, (const char *[]){"where A was recorded", "where B was recorded"}, found->tick);
}

static void report_comparison(FILE *to, const comparison *found, const char *const paths[2])
{
    const build_info *a = &found->files[0].build, *b = &found->files[1].build;
    bool builds_differ = memcmp(a, b, sizeof *a) != 0;
    if (found->cause != PARTED_NEVER || builds_differ || found->scenarios.total)
        report_line(to, "A is %s and B is %s.", paths[0], paths[1]);
    if (found->cause == PARTED_IN_LENGTH)
        report_lengths(to, found);
    else if (found->cause == PARTED_IN_INPUTS)
        report_inputs(to, found);
    else if (found->cause == PARTED_IN_STATE)
        report_state(to, found);
    if (found->data.found) {
        report_line(to, "Outside the hash, they differ at tick %" PRIu64 " already:", found->data.tick);
        report_differences(to, &found->data.fields, sides);
    }
    if (found->modules_differ)
        report_line(to, "The rules' modules differ.");
    if (found->scenarios.total)
        report_line(to, "The scenarios differ:");
    report_differences(to, &found->scenarios, sides);
    if (builds_differ ||
        (found->cause == PARTED_IN_STATE && found->state.hashes[0] != found->state.hashes[1]))
        report_builds(to, a, b, sides);
    report_next_steps(to, found, paths);
    if (found->cause == PARTED_NEVER && to == stdout)
        report_line(to, "Identical: %" PRIu64 " tick%s compared.", found->compared,
                    found->compared == 1 ? "" : "s");
}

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

static void show_progress(void *bar, uint64_t tick, double share)
{
    progress_update(bar, tick, share);
}

static int run_diff(const void *user, const char *const *paths)
{
    const diff_settings *settings = user;
    if (strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
        return cli_fail("only one of the two can be standard input");
    comparison *found = allocate(1, sizeof *found);
    json_error error;
    progress bar = progress_start("comparing", false);
    bool ok = compare_files(paths, settings->overlap, show_progress, &bar, found, &error);
    progress_clear(&bar);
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
