#include "proto/replay/dump.h"
#include "proto/replay/playback.h"
#include "server/cli/progress.h"
#include "server/cli/record_options.h"
#include "server/cli/step_options.h"
#include "server/cli/tick_output.h"
#include "server/forensics/earlier_parts.h"
#include "server/forensics/range.h"
#include "server/forensics/report.h"

#include <inttypes.h>

typedef struct replay_settings {
    range_settings range;
    step_settings step;
    output_settings output;
    record_settings record;
} replay_settings;

typedef struct replay {
    const replay_settings *settings;
    const char *path;
    earlier_parts earlier;
    playback *play;
    log_reader *reader;
    tick_range range;
    tick_output *output;
    profile *times;
    recorder *log;
    uint64_t compared;
    state_parting parting;
    build_info recorded_by; // at the tick that differs
    uint64_t parting_line;
    json_error error;
} replay;

static const char *const sides[2] = {"recorded", "replayed"};

static bool verifies(const replay *job)
{
    return header_is_verifiable(log_reader_header(job->reader));
}

// A successor's first tick is the last of the part before.
static bool is_seen_already(const replay *job)
{
    return job->earlier.has_ticks && playback_tick(job->play) == job->range.from;
}

static bool produces_ticks(const replay *job)
{
    return tick_output_is_streaming(job->output) || job->settings->record.path;
}

// ---- Stepping -------------------------------------------------------------------------------------------

static void note_parting(replay *job)
{
    const playback_check *check = playback_last_check(job->play);
    state_parting *parting = &job->parting;
    parting->found = true;
    parting->tick = playback_tick(job->play);
    parting->hashes[0] = check->logged_hash;
    parting->hashes[1] = match_last_record(playback_match(job->play))->hash;
    for (uint32_t table = 0; table < orr_table_count(); table++)
        if (check->differing_tables >> table & 1)
            parting_add_part(parting, orr_get_table(table)->name);
    job->recorded_by = *log_reader_build(job->reader);
    job->parting_line = playback_logged(job->play)->line;
}

static void look_for_fields(replay *job)
{
    const cJSON *keyframe = playback_logged(job->play)->keyframe;
    if (!job->parting.found || job->parting.has_fields || !keyframe)
        return;
    cJSON *own = dump_tree(playback_match(job->play));
    parting_find_fields(&job->parting, playback_tick(job->play), keyframe, own);
    cJSON_Delete(own);
}

static void check_tick(replay *job)
{
    uint64_t tick = playback_tick(job->play);
    if (!job->parting.found) {
        job->compared += verifies(job) && tick > 0 && tick >= job->range.from && !is_seen_already(job);
        if (playback_last_check(job->play)->differs)
            note_parting(job);
    }
    look_for_fields(job);
}

static bool start_recording(replay *job)
{
    const log_header *header = log_reader_header(job->reader);
    recorder_options options = job->settings->record.options;
    options.keyframe_seconds = log_keyframe_seconds(job->reader, options.keyframe_seconds);
    options.room = header->room;
    options.scenario_name = header->scenario_name;
    if (!verifies(job) || !header_starts_from_scenario(header) || job->range.from > 0)
        options.source = log_reader_name(job->reader);
    playback_stop_correcting(job->play);
    job->log = recorder_create(job->settings->record.path, playback_match(job->play), &options, &job->error);
    return job->log != NULL;
}

static bool record_tick(replay *job)
{
    if (!job->log)
        return !job->settings->record.path || start_recording(job);
    return recorder_write(job->log, &playback_logged(job->play)->notes) ||
           json_error_set(&job->error, ORR_INVALID, "%s", recorder_failure(job->log));
}

static bool produce_tick(replay *job)
{
    if (job->earlier.has_ticks && playback_tick(job->play) % (uint64_t)job->settings->output.every)
        return true;
    return playback_tick(job->play) < job->range.from || is_seen_already(job) ||
           (record_tick(job) && tick_output_write(job->output, playback_match(job->play)));
}

// After a difference, go on for the ticks that were asked for, or else as far as the next keyframe.
static bool wants_more(const replay *job)
{
    if (job->parting.found && !produces_ticks(job))
        return !job->parting.has_fields;
    return playback_tick(job->play) < job->range.to;
}

static playback_result step(replay *job)
{
    profile_mark(job->times, "log");
    playback_result result = playback_step(job->play, &job->error);
    profile_end_tick(job->times, result == PLAYBACK_STEPPED && playback_tick(job->play) >= job->range.from);
    return result;
}

static bool step_through(replay *job)
{
    progress bar = progress_start("replaying", tick_output_is_streaming(job->output));
    // The first tick wanted is stepped, and not loaded, so that it shows what this build makes of it.
    bool ok = job->range.from == playback_tick(job->play) ||
              playback_jump(job->play, job->range.from - 1, &job->error);
    for (playback_result result = PLAYBACK_STEPPED; ok && result == PLAYBACK_STEPPED;) {
        check_tick(job);
        ok = produce_tick(job);
        if (!ok || !wants_more(job))
            break;
        progress_update(&bar, playback_tick(job->play), range_share(job->range, job->reader));
        result = step(job);
        ok = result != PLAYBACK_FAILED;
    }
    progress_clear(&bar);
    if (ok)
        look_for_fields(job);
    return ok;
}

// ---- Reporting ------------------------------------------------------------------------------------------

static void report_difference(FILE *to, const replay *job)
{
    report_line(to, "Tick %" PRIu64 " differs (line %" PRIu64 " of %s).", job->parting.tick,
                job->parting_line, log_reader_name(job->reader));
    // With a dump in hand, the hunt is already under way.
    if (job->settings->output.dump)
        return;
    report_parting(to, &job->parting, sides);
    report_builds(to, &job->recorded_by, this_build(), sides);
    report_hunt(to, (const char *[]){job->path, job->path}, (const char *[]){"where it was recorded", "here"},
                job->parting.tick);
}

static void report_drift(FILE *to, const playback_drift *drift)
{
    if (drift->metres > 0)
        report_line(to, "The greatest drift at a keyframe was %.3g m: %s%sid %u, at tick %" PRIu64 ".",
                    drift->metres, drift->name, drift->name[0] ? ", " : "", drift->entity, drift->tick);
    else
        report_line(to, "No drift was seen at a keyframe.");
    if (drift->unusable_keyframes)
        report_line(to, "%" PRIu64 " of %" PRIu64 " keyframes could not be used. The first: %s",
                    drift->unusable_keyframes, drift->keyframes, drift->unusable.message);
}

static void report_outcome(FILE *to, const replay *job)
{
    const match_record *last = match_last_record(playback_match(job->play));
    if (job->parting.found) {
        report_difference(to, job);
    } else if (!verifies(job)) {
        report_line(to, "Played to tick %" PRIu64 " under this build's physics, unverified%s.", last->tick,
                    job->settings->record.path ? ", leaving the keyframes alone for --record" : "");
        if (!job->settings->record.path)
            report_drift(to, playback_get_drift(job->play));
    } else if (to == stdout) {
        report_identical(job->compared, last);
    }
}

static void json_drift(json_writer *out, const replay *job)
{
    const playback_drift *drift = playback_get_drift(job->play);
    const log_header *header = log_reader_header(job->reader);
    json_uint(out, "physics", header->physics);
    json_string(out, "release", header->build.facts[BUILD_VERSION]);
    json_begin_object(out, "drift");
    json_double(out, "metres", drift->metres);
    if (drift->name[0])
        json_string(out, "entity", drift->name);
    else if (drift->entity)
        json_uint(out, "entity", drift->entity);
    if (drift->entity)
        json_uint(out, "tick", drift->tick);
    json_uint(out, "keyframes", drift->keyframes);
    json_uint(out, "unusable_keyframes", drift->unusable_keyframes);
    json_uint(out, "refused_actions", drift->refused_actions);
    json_end_object(out);
}

static void print_summary(replay *job)
{
    const match_record *last = match_last_record(playback_match(job->play));
    json_writer out = {0};
    json_begin_object(&out, NULL);
    if (verifies(job))
        json_bool(&out, "identical", !job->parting.found);
    if (job->parting.found) {
        json_uint(&out, "tick", job->parting.tick);
        json_first_difference(&out, &job->parting.fields);
    }
    json_uint(&out, "ticks", last->tick);
    json_hash(&out, "hash", last->hash);
    json_uint(&out, "compared", job->compared);
    json_bool(&out, "complete", log_reader_find_complete(job->reader));
    json_bool(&out, "verified", verifies(job) && !job->parting.found);
    if (job->parting.found)
        json_parting(&out, &job->parting);
    if (!verifies(job))
        json_drift(&out, job);
    profile_write(job->times, &out, "profile");
    json_end_object(&out);
    print_json_line(&out);
    json_writer_free(&out);
}

static int conclude(replay *job)
{
    bool json = job->settings->output.json;
    uint64_t refused = playback_get_drift(job->play)->refused_actions;
    if (!range_end(job->range, job->reader))
        return STATUS_ERROR;
    const json_error *damage = playback_data_damage(job->play);
    if (damage)
        cli_warn("%s", damage->message);
    if (damage && !job->parting.found)
        return STATUS_ERROR;
    FILE *to = json || tick_output_is_streaming(job->output) ? stderr : stdout;
    if (!json)
        profile_print(job->times, to, scenario_world(log_reader_header(job->reader)->plan)->tick_rate);
    report_outcome(to, job);
    if (refused)
        cli_warn("warning: this build refused %" PRIu64 " of the log's joins, leaves and commands", refused);
    if (json)
        print_summary(job);
    if (!verifies(job))
        return warn_unverified(job->reader);
    return job->parting.found ? STATUS_DIFFERENT : STATUS_DONE;
}

// ---- The command ----------------------------------------------------------------------------------------

static int play_log(replay *job)
{
    const char *copy = job->settings->record.path;
    if (copy && log_reader_reads(job->reader, copy))
        return cli_fail("cannot record to %s: it is the log being replayed", copy);
    if (!range_begin(&job->earlier.range, job->reader, &job->range))
        return STATUS_ERROR;
    bool ok = step_through(job);
    ok = recorder_close(job->log, ok, ok ? &job->error : NULL) && ok;
    if (ok || output_failure())
        return ok ? conclude(job) : STATUS_ERROR;
    if (job->parting.found)
        cli_warn("tick %" PRIu64 " differs, but what follows may be the cause", job->parting.tick);
    return cli_fail("%s", job->error.message);
}

static int run_replay(const void *settings, const char *const *operands)
{
    replay job = {.settings = settings};
    job.earlier = (earlier_parts){.operand = operands[0],
                                  .range = job.settings->range,
                                  .output = &job.settings->output,
                                  .step = &job.settings->step,
                                  .records = job.settings->record.path != NULL};
    int status;
    log_reader *reader = replay_earlier_parts(&job.earlier, &status);
    if (!reader)
        return status;
    job.path = job.earlier.path;
    job.compared = job.earlier.compared;
    job.output = tick_output_create(&job.settings->output);
    if (!job.output) {
        log_reader_close(reader);
        return STATUS_ERROR;
    }
    job.play = playback_adopt(reader, &job.error);
    thread_pool *pool = thread_pool_create((uint32_t)job.settings->step.threads);
    if (job.play) {
        job.reader = playback_reader(job.play);
        job.times = step_settings_apply(&job.settings->step, match_world(playback_match(job.play)), pool);
    }
    status = job.play ? play_log(&job) : cli_fail("%s", job.error.message);
    playback_close(job.play);
    profile_destroy(job.times);
    thread_pool_destroy(pool);
    tick_output_destroy(job.output);
    return status;
}

static const cli_option options[] = {
    {"", OPTION_GROUP, offsetof(replay_settings, range), .group = range_options},
    {"", OPTION_GROUP, offsetof(replay_settings, step), .group = step_options},
    {"Output", OPTION_GROUP, offsetof(replay_settings, output), .group = output_options},
    {"Recording", OPTION_GROUP, offsetof(replay_settings, record), .group = record_options},
    {0},
};

const cli_command replay_command = {
    .name = "replay",
    .operands = "LOG",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Step a log's inputs again and check every tick's hash",
    .details = "LOG may be compressed, or - for standard input. The range is inclusive, and starts from the\n"
               "keyframe before it. A log that was cut short plays to its last whole tick, with a warning.\n"
               "A log of an earlier physics revision is checked by that revision's program, and then the\n"
               "log in which its match was resumed, if that is beside it.\n"
               "Exit status: 0 identical, 1 different, 2 a damaged log, 3 its revision is not installed.",
    .options = options,
    .settings_size = sizeof(replay_settings),
    .run = run_replay,
};
