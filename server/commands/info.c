#include "proto/replay/successor.h"
#include "server/cli/progress.h"
#include "server/forensics/handover.h"
#include "server/forensics/overview.h"
#include "server/forensics/range.h"
#include "server/forensics/report.h"

#include <string.h>

typedef struct info_settings {
    range_settings range;
    const char *player;
    bool json;
} info_settings;

typedef struct survey {
    const info_settings *settings;
    log_reader *first;  // of the log that was named
    log_reader *reader; // the same, or of a successor
    char path[PATH_MAX];
    uint64_t earlier_resumes;
    tick_range range;
    log_summary summary;
    bool has_met_player;
} survey;

static bool is_called(const player_summary *player, const char *wanted)
{
    char id[16];
    if (player->name && strcmp(player->name, wanted) == 0)
        return true;
    return wanted[0] >= '0' && wanted[0] <= '9' && snprintf(id, sizeof id, "%u", player->id) > 0 &&
           strcmp(id, wanted) == 0;
}

static void follow_player(survey *job, const log_tick *tick)
{
    const button_names *buttons = scenario_buttons(log_reader_header(job->reader)->plan);
    for (size_t i = 0; i < job->summary.player_count; i++) {
        const player_summary *player = &job->summary.players[i];
        if (is_called(player, job->settings->player)) {
            job->has_met_player = true;
            print_player_tick(player, tick, buttons);
        }
    }
}

static void add_tick(survey *job)
{
    const log_tick *tick = log_reader_tick(job->reader);
    if (tick->record.tick == job->range.from)
        summary_restart(&job->summary, tick->record.tick);
    summary_add(&job->summary, tick);
    if (job->settings->player && tick->record.tick >= job->range.from)
        follow_player(job, tick);
}

// To the keyframe before the range, so that the first tick wanted comes with its inputs.
static read_result approach(survey *job, json_error *error)
{
    bool jumps = job->range.from > log_reader_progress(job->reader).last_tick;
    return jumps && log_reader_jump(job->reader, job->range.from - 1, error) == READ_FAILED ? READ_FAILED
                                                                                            : READ_OK;
}

// Moves to the successor's second tick, since its first has been counted.
static read_result enter_successor(survey *job, json_error *error)
{
    log_reader *next;
    read_result result = successor_open(job->reader, job->path, &next, error);
    if (result != READ_OK)
        return result;
    job->earlier_resumes += log_reader_progress(job->reader).resumes + 1;
    if (job->reader != job->first)
        log_reader_close(job->reader);
    job->reader = next;
    result = log_reader_next(next, error);
    if (result == READ_END)
        return enter_successor(job, error);
    return result == READ_OK ? approach(job, error) : result;
}

static bool read_range(survey *job, json_error *error)
{
    progress bar = progress_start("reading", job->settings->player != NULL);
    read_result result = approach(job, error);
    while (result == READ_OK) {
        add_tick(job);
        const log_tick *tick = log_reader_tick(job->reader);
        if (tick->record.tick == job->range.to)
            break;
        progress_update(&bar, tick->record.tick, range_share(job->range, job->reader));
        bool had_keyframe = tick->keyframe != NULL;
        result = log_reader_next(job->reader, error);
        job->summary.keyframes += result == READ_END && !had_keyframe && tick->keyframe;
        if (result == READ_END)
            result = enter_successor(job, error);
    }
    progress_clear(&bar);
    return result != READ_FAILED;
}

static int survey_log(survey *job)
{
    json_error error;
    if (!range_begin(&job->settings->range, job->reader, &job->range))
        return STATUS_ERROR;
    if (!read_range(job, &error))
        return cli_fail("%s", error.message);
    if (!range_end(job->range, job->reader))
        return STATUS_ERROR;
    if (job->settings->player && !job->has_met_player)
        return cli_fail("no player in those ticks has the name or id \"%s\"", job->settings->player);
    overview about = {log_reader_header(job->first), job->reader, job->range.from, job->earlier_resumes,
                      &job->summary};
    if (!job->settings->player)
        (job->settings->json ? print_overview_json : print_overview)(&about);
    char program[PATH_MAX];
    return header_is_verifiable(about.origin) || revision_find(about.origin->physics, program, &error)
               ? STATUS_DONE
               : warn_unverified(job->first);
}

static int run_info(const void *settings, const char *const *operands)
{
    json_error error;
    survey job = {.settings = settings};
    if (job.settings->player && job.settings->json)
        return cli_fail("--player has no --json form: the log's own lines are that");
    snprintf(job.path, sizeof job.path, "%s", operands[0]);
    job.reader = job.first = open_or_hand_over(operands[0], &error);
    int status = job.reader ? survey_log(&job) : cli_fail("%s", error.message);
    summary_free(&job.summary);
    if (job.reader != job.first)
        log_reader_close(job.reader);
    log_reader_close(job.first);
    return status;
}

static const cli_option options[] = {
    {"", OPTION_GROUP, offsetof(info_settings, range), .group = range_options},
    {"player", OPTION_TEXT, offsetof(info_settings, player), "NAME",
     "List the presses, gaps, merges and late frames of the player with this name or id"},
    {"json", OPTION_FLAG, offsetof(info_settings, json), NULL, "Print the summary as one JSON object"},
    {0},
};

const cli_command info_command = {
    .name = "info",
    .operands = "LOG",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Summarise a log: the match, and how each player's frames fared",
    .details =
        "It checks the log's lines but steps nothing. A gap is a run of ticks for which no frame had come.\n"
        "Round trips are given as least/mean/most.",
    .options = options,
    .settings_size = sizeof(info_settings),
    .run = run_info,
};
