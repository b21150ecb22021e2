#include "proto/replay/clip.h"

#include "proto/replay/successor.h"
#include "server/cli/progress.h"
#include "server/cli/tick_output.h"
#include "server/forensics/handover.h"
#include "server/forensics/range.h"
#include "server/forensics/report.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

typedef struct clip_settings {
    range_settings range;
    bool overwrite, json;
} clip_settings;

static bool copy_ticks(clip *cut, const log_reader *reader, tick_range range, json_error *error)
{
    progress bar = progress_start("copying", false);
    read_result result = READ_OK;
    while (result == READ_OK && log_reader_progress(reader).last_tick < range.to) {
        result = clip_copy_tick(cut, error);
        progress_update(&bar, log_reader_progress(reader).last_tick, range_share(range, reader));
    }
    progress_clear(&bar);
    return clip_end(cut, result != READ_FAILED, error) && result != READ_FAILED;
}

static void print_result(const clip_settings *settings, const char *path, uint64_t first,
                         const log_tick *last)
{
    if (!settings->json) {
        report_line(stdout, "Wrote ticks %" PRIu64 " to %" PRIu64 " to %s.", first, last->record.tick, path);
        return;
    }
    json_writer out = {0};
    json_begin_object(&out, NULL);
    json_uint(&out, "first_tick", first);
    json_uint(&out, "ticks", last->record.tick);
    json_hash(&out, "hash", last->record.hash);
    json_end_object(&out);
    print_json_line(&out);
    json_writer_free(&out);
}

static int cut_clip(const clip_settings *settings, playback *play, const char *path)
{
    const log_reader *reader = playback_reader(play);
    tick_range range;
    json_error error;
    if (log_reader_reads(reader, path))
        return cli_fail("cannot write the clip to %s: it is the log being read", path);
    if (!range_begin(&settings->range, reader, &range))
        return STATUS_ERROR;
    clip *cut = clip_begin(play, range.from, path, settings->overwrite, &error);
    if (!cut)
        return cli_fail("%s", error.message);
    uint64_t first = playback_tick(play);
    if (first < range.from)
        cli_warn("warning: this build can't make tick %" PRIu64
                 " exactly, so the clip starts at the keyframe "
                 "of tick %" PRIu64,
                 range.from, first);
    if (!copy_ticks(cut, reader, range, &error))
        return cli_fail("%s", error.message);
    range_end(range, reader);
    print_result(settings, path, first, log_reader_tick(reader));
    return header_is_verifiable(log_reader_header(reader)) ? STATUS_DONE : warn_unverified(reader);
}

static int cut_with_earlier(const clip_settings *settings, const earlier_log *log, const char *path)
{
    char from[32], to[32];
    snprintf(from, sizeof from, "--from=%" PRId64, settings->range.from);
    snprintf(to, sizeof to, "--to=%" PRId64, settings->range.to);
    json_error error;
    int status =
        revision_run(WORDS(log->program, "clip", from, to, settings->json ? "--json" : "--no-json",
                           settings->overwrite ? "--overwrite" : "--no-overwrite", "--", log->path, path),
                     &error);
    return status >= 0 ? status : cli_fail("%s", error.message);
}

// Takes the reader.
static int cut_here(const clip_settings *settings, log_reader *reader, const char *path, json_error *error)
{
    playback *play = playback_adopt(reader, error);
    int status = play ? cut_clip(settings, play, path) : cli_fail("%s", error->message);
    playback_close(play);
    return status;
}

// Cuts from a log that may have an earlier revision, and takes its reader.
static int cut_part(clip_settings settings, log_reader *reader, const char *source, const char *path)
{
    const log_header *header = log_reader_header(reader);
    earlier_log log;
    json_error error;
    if (!earlier_log_open(&log, header->physics, log_reader_lines(reader), source, &error)) {
        earlier_log_close(&log);
        return cut_here(&settings, reader, path, &error);
    }
    uint64_t last = 0;
    log_reader_last_tick(reader, &last);
    if (settings.range.from == OPTION_ABSENT)
        settings.range.from = (int64_t)header->first_tick;
    if (settings.range.to == OPTION_ABSENT)
        settings.range.to = (int64_t)last;
    log_reader_close(reader);
    int status = cut_with_earlier(&settings, &log, path);
    earlier_log_close(&log);
    return status;
}

static bool is_stream(const char *path)
{
    struct stat about;
    return strcmp(path, "-") == 0 || (stat(path, &about) == 0 && !S_ISREG(about.st_mode));
}

// A range that crosses a change of revision gives a clip with a successor of its own. Takes the reader.
static int cut_parts(clip_settings settings, log_reader *reader, const char *source, const char *path)
{
    char later_source[PATH_MAX], later_path[PATH_MAX];
    snprintf(later_source, sizeof later_source, "%s", source);
    json_error error;
    log_reader *next = NULL;
    uint64_t last;
    bool goes_on = successor_find(reader, source, later_path) && log_reader_last_tick(reader, &last) &&
                   (settings.range.to == OPTION_ABSENT || settings.range.to > (int64_t)last);
    if (!goes_on)
        return cut_part(settings, reader, source, path);
    if (successor_open(reader, later_source, &next, &error) != READ_OK) {
        log_reader_close(reader);
        return cli_fail("%s", error.message);
    }
    if (settings.range.from >= (int64_t)last) {
        log_reader_close(reader);
        return cut_parts(settings, next, later_source, path);
    }
    clip_settings before = settings;
    before.range.to = (int64_t)last;
    settings.range.from = OPTION_ABSENT;
    successor_name(path, log_reader_header(next)->physics, later_path);
    if (is_stream(path) || log_reader_reads(next, path)) {
        log_reader_close(reader);
        log_reader_close(next);
        return cli_fail("cannot write the clip to %s: the physics revision changes at tick %" PRIu64
                        ", so it takes two files of its own",
                        path, last);
    }
    int status = cut_part(before, reader, source, path);
    if (status == STATUS_ERROR) {
        log_reader_close(next);
        return status;
    }
    int later_status = cut_parts(settings, next, later_source, later_path);
    return later_status == STATUS_DONE ? status : later_status;
}

static int run_clip(const void *settings, const char *const *operands)
{
    json_error error;
    log_reader *reader = open_or_hand_over(operands[0], &error);
    return reader ? cut_parts(*(const clip_settings *)settings, reader, operands[0], operands[1])
                  : cli_fail("%s", error.message);
}

static const cli_option options[] = {
    {"", OPTION_GROUP, offsetof(clip_settings, range), .group = range_options},
    {"overwrite", OPTION_FLAG, offsetof(clip_settings, overwrite), NULL, "Replace CLIP if it exists"},
    {"json", OPTION_FLAG, offsetof(clip_settings, json), NULL, "Print the result as one JSON object"},
    {0},
};

const cli_command clip_command = {
    .name = "clip",
    .operands = "LOG CLIP",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Cut a range of ticks into a log that stands alone",
    .details =
        "The clip keeps the ticks' numbers, hashes and notes, and is compressed if its name ends in .zst.\n"
        "`orrery diff LOG CLIP --overlap` compares it with its source.",
    .options = options,
    .settings_size = sizeof(clip_settings),
    .run = run_clip,
};
