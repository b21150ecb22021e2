#include "proto/assets/file.h"
#include "proto/expect/checker.h"
#include "proto/match/diagnostics.h"
#include "server/cli/image_output.h"
#include "server/cli/progress.h"
#include "server/cli/record_options.h"
#include "server/cli/step_options.h"
#include "server/cli/tick_output.h"
#include "server/ops/open_scenario.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

typedef struct run_settings {
    int64_t ticks, from;
    const char *image;
    step_settings step;
    output_settings output;
    record_settings record;
} run_settings;

typedef struct runner {
    const run_settings *settings;
    scenario *plan;
    match *game;
    thread_pool *pool;
    profile *times;
    checker *check;
    tick_output *output;
    recorder *log;
    uint64_t traps;
} runner;

static volatile sig_atomic_t interruption;

static void on_signal(int number)
{
    interruption = number;
}

static bool open_match(runner *run, const char *path, bool is_saved)
{
    output_paths outputs = {run->settings->record.path, run->settings->image};
    saved_state state = {0};
    json_error error;
    if (is_saved ? !open_saved_state(path, run->settings->from, &state)
                 : !(state.plan = open_scenario(path, outputs)))
        return false;
    run->plan = state.plan;
    run->game = is_saved ? state.game : match_create(run->plan, &error);
    return run->game || !cli_fail("%s: %s", path, error.message);
}

static bool check_outputs(const run_settings *settings, const char *path, bool is_saved)
{
    const char *log = settings->record.path, *image = settings->image;
    if (is_saved && log && names_same_file(path, log))
        return !cli_fail("--record would replace the file that the match starts from");
    if (image && names_same_file(path, image) && !file_is_image(path))
        return !cli_fail("--save-image would replace the file that the match starts from");
    if (image && log && (strcmp(image, log) == 0 || names_same_file(image, log)))
        return !cli_fail("--save-image and --record name the same file");
    return !image || check_image_path(image, settings->record.options.overwrite);
}

static bool start(runner *run, const char *path)
{
    const run_settings *settings = run->settings;
    json_error error;
    bool is_saved = names_saved_state(path, settings->from);
    if (!check_outputs(settings, path, is_saved) || !(run->output = tick_output_create(&settings->output)) ||
        !open_match(run, path, is_saved))
        return false;
    run->pool = thread_pool_create((uint32_t)settings->step.threads);
    run->times = step_settings_apply(&settings->step, match_world(run->game), run->pool);
    // An expectation may turn on any earlier tick.
    run->check = match_last_record(run->game)->tick == 0 ? checker_create(run->game) : NULL;
    if (!settings->record.path && !settings->step.profile && !settings->output.dump)
        match_skip_hashes(run->game);
    if (!settings->record.path)
        return true;
    // A log is ended properly before the signal has its way.
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
    recorder_options options = settings->record.options;
    options.source = is_saved ? path : NULL;
    run->log = recorder_create(settings->record.path, run->game, &options, &error);
    return run->log || !cli_fail("%s", error.message);
}

static void show_diagnostics(runner *run, progress *bar)
{
    const match_record *record = match_last_record(run->game);
    for (uint32_t i = 0; i < record->event_count; i++) {
        const orr_event *event = &record->events[i].what;
        char text[DIAGNOSTIC_BYTES];
        if (!describe_diagnostic(event, text))
            continue;
        run->traps += event->type == ORR_EVENT_TRAP;
        progress_clear(bar);
        fprintf(stderr, "tick %" PRIu64 ", %s%s: %s\n", record->tick,
                event->type == ORR_EVENT_TRAP ? "TRAP in " : "", event->name, text);
    }
}

static bool step(runner *run, progress *bar)
{
    profile_mark(run->times, "script");
    match_step(run->game, NULL, 0);
    if (match_script_error(run->game)) {
        progress_clear(bar);
        cli_warn("%s", match_script_error(run->game)->message);
    }
    profile_mark(run->times, run->log ? "record" : NULL);
    bool recorded = !run->log || recorder_write(run->log, NULL);
    profile_end_tick(run->times, true);
    show_diagnostics(run, bar);
    checker_update(run->check);
    return recorded && tick_output_write(run->output, run->game);
}

// A match that starts part of the way runs what its scenario has left, if anything.
static uint64_t ticks_to_run(const runner *run)
{
    const scenario *plan = match_scenario(run->game);
    uint64_t done = match_last_record(run->game)->tick - match_round_tick(run->game);
    if (run->settings->ticks != OPTION_ABSENT)
        return (uint64_t)run->settings->ticks;
    bool goes_on = done == 0 || (run->settings->from != OPTION_ABSENT && done < scenario_ticks(plan));
    return goes_on ? scenario_ticks(plan) - done
                   : (uint64_t)DEFAULT_RUN_SECONDS * scenario_world(plan)->tick_rate;
}

static bool step_all(runner *run)
{
    uint64_t ticks = ticks_to_run(run);
    progress bar = progress_start("running", tick_output_is_streaming(run->output));
    bool going = tick_output_write(run->output, run->game);
    for (uint64_t tick = 0; going && !interruption && tick < ticks; tick++) {
        going = step(run, &bar);
        progress_update(&bar, tick + 1, (double)(tick + 1) / (double)ticks);
    }
    progress_clear(&bar);
    json_error error;
    if (!recorder_close(run->log, true, &error))
        return !cli_fail("%s", error.message);
    const char *image = run->settings->image;
    return going && !interruption && (!image || write_image(image, match_world(run->game)));
}

// Prints what did not hold, and lists the failures in `summary`.
static void report_expectations(const checker *check, FILE *out, json_writer *summary, uint32_t *counts)
{
    if (!checker_count(check))
        return;
    json_begin_object(summary, "expect");
    json_begin_array(summary, "failures");
    for (uint32_t i = 0; i < checker_count(check); i++) {
        char line[2048];
        verdict result = checker_verdict(check, i, line, sizeof line);
        counts[result]++;
        if (result == VERDICT_UNDECIDED)
            cli_warn("undecided %s", line);
        if (result == VERDICT_FAILED) {
            fprintf(out, "FAILED %s\n", line);
            json_string(summary, NULL, line);
        }
    }
    json_end_array(summary);
    json_uint(summary, "held", counts[VERDICT_HELD]);
    json_uint(summary, "failed", counts[VERDICT_FAILED]);
    json_uint(summary, "undecided", counts[VERDICT_UNDECIDED]);
    json_end_object(summary);
}

static void print_summary(FILE *out, uint64_t ticks, uint64_t hash, const uint32_t *counts, uint32_t total)
{
    fprintf(out, "%" PRIu64 " ticks, hash %016" PRIx64, ticks, hash);
    if (total)
        fprintf(out, ", %u of %u expectations held", counts[VERDICT_HELD], total);
    fputc('\n', out);
}

static int report(const runner *run)
{
    bool json = run->settings->output.json, streaming = tick_output_is_streaming(run->output);
    FILE *out = streaming || json ? stderr : stdout;
    uint64_t ticks = match_last_record(run->game)->tick, hash = orr_hash(match_world(run->game));
    uint32_t counts[VERDICT_COUNT] = {0};
    json_writer summary = {0};
    json_begin_object(&summary, NULL);
    json_uint(&summary, "ticks", ticks);
    json_hash(&summary, "hash", hash);
    report_expectations(run->check, out, &summary, counts);
    if (run->traps)
        json_uint(&summary, "traps", run->traps);
    profile_write(run->times, &summary, "profile");
    json_end_object(&summary);
    if (json) {
        print_json_line(&summary);
    } else {
        profile_print(run->times, out, scenario_world(run->plan)->tick_rate);
        print_summary(out, ticks, hash, counts, checker_count(run->check));
    }
    json_writer_free(&summary);
    if (run->traps)
        cli_warn("the rules trapped %" PRIu64 " time%s", run->traps, run->traps == 1 ? "" : "s");
    return counts[VERDICT_FAILED] || run->traps ? STATUS_DIFFERENT : STATUS_DONE;
}

static int run_scenario(const void *settings, const char *const *operands)
{
    runner run = {.settings = settings};
    int status = start(&run, operands[0]) && step_all(&run) ? report(&run) : STATUS_ERROR;
    checker_destroy(run.check);
    match_destroy(run.game);
    profile_destroy(run.times);
    thread_pool_destroy(run.pool);
    scenario_destroy(run.plan);
    tick_output_destroy(run.output);
    if (interruption) {
        fflush(stdout);
        signal(interruption, SIG_DFL);
        raise(interruption);
    }
    return status;
}

static const cli_option options[] = {
    {"ticks", OPTION_INTEGER, offsetof(run_settings, ticks), "N",
     "Stop after this many ticks, and not after the scenario's own \"ticks\""},
    {"from", OPTION_INTEGER, offsetof(run_settings, from), "TICK",
     "Start from this tick of a log, given in place of SCENARIO"},
    {"save-image", OPTION_TEXT, offsetof(run_settings, image), "FILE",
     "Save the last tick's world, to start from"},
    {"", OPTION_GROUP, offsetof(run_settings, step), .group = step_options},
    {"Output", OPTION_GROUP, offsetof(run_settings, output), .group = output_options},
    {"Recording", OPTION_GROUP, offsetof(run_settings, record), .group = record_options},
    {0},
};

const cli_command run_command = {
    .name = "run",
    .operands = "SCENARIO",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Step a scenario's script with no network, and check what it expects",
    .details = "A scenario with no \"ticks\" runs for 10 s of game time, or to the last tick that it names.\n"
               "SCENARIO may be an image, or with --from a log.\n"
               "The exit status is 1 if an expectation failed or the rules trapped.",
    .options = options,
    .settings_size = sizeof(run_settings),
    .run = run_scenario,
};
