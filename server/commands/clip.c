#include "proto/replay/clip.h"

#include "server/cli/progress.h"
#include "server/cli/tick_output.h"
#include "server/forensics/handover.h"
#include "server/forensics/range.h"
#include "server/forensics/report.h"

#include <inttypes.h>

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

static int run_clip(const void *settings, const char *const *operands)
{
    json_error error;
    playback *play = playback_adopt(open_or_hand_over(operands[0], &error), &error);
    int status = play ? cut_clip(settings, play, operands[1]) : cli_fail("%s", error.message);
    playback_close(play);
    return status;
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
