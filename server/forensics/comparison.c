#include "server/forensics/comparison.h"

#include "server/cli/progress.h"
#include "server/forensics/report.h"

#include <inttypes.h>
#include <string.h>

static const char *const sides[2] = {"A", "B"};

static void show_progress(void *bar, uint64_t tick, double share)
{
    progress_update(bar, tick, share);
}

bool compare_with_progress(const char *const paths[2], compare_extent extent, comparison *found,
                           json_error *error)
{
    progress bar = progress_start("comparing", false);
    bool ok = compare_files(paths, extent, show_progress, &bar, found, error);
    progress_clear(&bar);
    return ok;
}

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

void report_comparison(FILE *to, const comparison *found, const char *const paths[2])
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
