#include "proto/replay/compare.h"
#include "proto/replay/successor.h"
#include "server/cli/command.h"
#include "server/cli/progress.h"
#include "server/page/site.h"
#include "server/page/viewer.h"

#include <stdlib.h>
#include <string.h>

typedef struct view_settings {
    const char *listen;
} view_settings;

static void find_earlier_revision(viewed_log *log, viewed_part *part, const char *path)
{
    const log_reader *reader = playback_reader(part->play);
    const log_header *header = log_reader_header(reader);
    json_error why;
    part->has_earlier = rerun_init(&part->earlier, reader, path, &why);
    log->is_inexact |= !part->has_earlier && !header_is_verifiable(header);
    if (part->has_earlier)
        playback_stop_correcting(part->play);
    else if (revision_is_earlier(header->physics))
        cli_warn("warning: %s is shown exactly only at its keyframes, as %s", path, why.message);
}

static bool refuse_pipe(const char *path, json_error *error)
{
    return json_error_set(error, ORR_INVALID, "%s: the viewer goes back and forth, so it needs a file", path);
}

static bool open_log(viewed_log *log, json_error *error)
{
    if (strcmp(log->path, "-") == 0)
        return refuse_pipe(log->path, error);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", log->path);
    log_reader *reader = log_reader_open(path, error);
    for (viewed_part **link = &log->parts;; link = &(*link)->next) {
        viewed_part *part = *link = allocate(1, sizeof *part);
        part->play = playback_adopt(reader, error);
        if (!part->play)
            return false;
        if (!log_reader_last_tick(reader, &log->last_tick))
            return refuse_pipe(path, error);
        find_earlier_revision(log, part, path);
        read_result result = successor_open(playback_reader(part->play), path, &reader, error);
        if (result != READ_OK)
            return result == READ_END;
    }
}

static void close_log(viewed_log *log)
{
    for (viewed_part *part = log->parts, *next; part; part = next) {
        next = part->next;
        rerun_free(&part->earlier);
        playback_close(part->play);
        free(part);
    }
}

static void write_difference(json_writer *out, const comparison *found)
{
    const difference_list *list = found->cause == PARTED_IN_INPUTS ? &found->inputs : &found->state.fields;
    json_begin_object(out, NULL);
    json_uint(out, "tick", found->tick);
    if (list->kept > 0) {
        json_uint(out, "entity", list->first[0].entity);
        json_string(out, "name", list->first[0].name);
        json_string(out, "part", list->first[0].part);
        json_string(out, "field", list->first[0].field);
    }
    json_end_object(out);
}

static void show_progress(void *bar, uint64_t tick, double share)
{
    progress_update(bar, tick, share);
}

// A damaged line after the first difference hides nothing, so it is no failure.
static bool find_difference(viewer *view, const char *const paths[2], json_error *error)
{
    comparison *found = allocate(1, sizeof *found);
    progress bar = progress_start("comparing", false);
    bool whole = compare_files(paths, true, show_progress, &bar, found, error);
    progress_clear(&bar);
    bool parted = found->cause == PARTED_IN_INPUTS || found->cause == PARTED_IN_STATE;
    if (parted)
        write_difference(&view->difference, found);
    free(found);
    return whole || parted;
}

static int run_view(const void *user, const char *const *paths)
{
    const view_settings *settings = user;
    viewer view = {0};
    json_error error;
    bool ok = true;
    for (size_t i = 0; ok && i < VIEWER_MAX_LOGS && paths[i]; i++) {
        view.logs[view.log_count++].path = paths[i];
        ok = open_log(&view.logs[i], &error);
    }
    if (!ok || (paths[1] && !find_difference(&view, paths, &error))) {
        cli_warn("%s", error.message);
        ok = false;
    }
    ok = ok && site_serve(settings->listen, viewer_route, &view);
    for (size_t i = 0; i < view.log_count; i++)
        close_log(&view.logs[i]);
    json_writer_free(&view.difference);
    return ok ? STATUS_DONE : STATUS_ERROR;
}

static const cli_option options[] = {
    {"listen", OPTION_TEXT, offsetof(view_settings, listen), "HOST:PORT",
     "where to serve the page; port 0 is any free one", "127.0.0.1:0"},
    {0},
};

const cli_command view_command = {
    .name = "view",
    .operands = "LOG [LOG2]",
    .min_operands = 1,
    .max_operands = VIEWER_MAX_LOGS,
    .summary = "Watch a log in a browser, or two with the second as ghosts",
    .details =
        "Prints the address to open, and serves it until SIGINT or SIGTERM. With two logs the page starts\n"
        "at their first difference. Whoever can reach the address can watch.\n",
    .options = options,
    .settings_size = sizeof(view_settings),
    .run = run_view,
};
