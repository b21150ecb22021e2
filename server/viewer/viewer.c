#include "server/viewer/viewer.h"

#include "server/forensics/comparison.h"
#include "server/ops/messages.h"

#include <stdlib.h>

static bool open_log(viewed_log *log, const char *path, json_error *error)
{
    log->path = path;
    if (!cursor_open(&log->scene, path, NULL, error))
        return false;
    for (const log_part *part = log->scene.parts; part; part = part->next)
        if (!part->has_earlier && revision_is_earlier(part_header(part)->physics))
            cli_warn("warning: %s is shown exactly only at its keyframes, as %s",
                     log_reader_name(playback_reader(part->play)), part->why_not.message);
    return true;
}

static void write_found(json_writer *out, const difference *found, uint64_t tick)
{
    char place[DIFFERENCE_PLACE_BYTES];
    json_uint(out, "tick", tick);
    json_uint(out, "entity", found->entity);
    json_string(out, "place", difference_describe_place(found, place));
    difference unowned = *found;
    unowned.entity = 0;
    unowned.name[0] = '\0';
    json_string(out, "path", difference_describe_place(&unowned, place));
    json_begin_array(out, "values");
    for (int side = 0; side < 2; side++)
        json_string(out, NULL, found->values[side]);
    json_end_array(out);
    if (found->width != NOT_REAL)
        json_uint(out, "ulps", found->ulps);
}

static void write_list(json_writer *out, const difference_list *list, uint64_t tick)
{
    for (uint32_t i = 0; i < list->kept; i++) {
        json_begin_object(out, NULL);
        write_found(out, &list->first[i], tick);
        json_end_object(out);
    }
}

static void write_report(json_writer *out, const comparison *found, const char *const *paths)
{
    char *text = NULL;
    size_t size;
    FILE *report = open_memstream(&text, &size);
    if (!report)
        out_of_memory();
    report_comparison(report, found, paths);
    fclose(report);
    json_string(out, "report", text);
    free(text);
}

// Fields may be known only at a later keyframe, so each has its own tick.
static void write_difference(json_writer *out, const comparison *found, const char *const *paths)
{
    json_begin_object(out, NULL);
    json_uint(out, "tick", found->tick);
    json_string(out, "cause", found->cause == PARTED_IN_INPUTS ? "inputs" : "state");
    json_begin_array(out, "fields");
    write_list(out, &found->inputs, found->tick);
    write_list(out, &found->state.fields, found->state.fields_tick);
    if (found->data.found)
        write_list(out, &found->data.fields, found->data.tick);
    json_end_array(out);
    write_report(out, found, paths);
    json_end_object(out);
}

// Damage hides no difference before it, and the page tells of the damage itself.
static bool find_difference(viewer *view, const char *const *paths, json_error *error)
{
    comparison *found = allocate(1, sizeof *found);
    bool whole = compare_with_progress(paths, COMPARE_UNTIL_PARTED, found, error);
    bool parted = found->cause == PARTED_IN_INPUTS || found->cause == PARTED_IN_STATE;
    bool overlaps = found->compared > 0;
    if (parted)
        write_difference(&view->difference, found, paths);
    view->is_compared_in_part = !whole;
    free(found);
    return whole || parted || overlaps;
}

bool viewer_open(viewer *view, const char *const *paths, json_error *error)
{
    for (size_t i = 0; i < VIEWER_MAX_LOGS && paths[i]; i++)
        if (!open_log(&view->logs[view->log_count++], paths[i], error))
            return false;
    return !paths[1] || find_difference(view, paths, error);
}

static void close_track(track *along)
{
    commentary_free(&along->voice);
    cursor_close(&along->at);
}

void viewer_end_surveys(void *user)
{
    viewer *view = user;
    for (viewed_log *log = view->logs; log < view->logs + view->log_count; log++) {
        survey_destroy(log->survey);
        log->survey = NULL;
    }
}

void viewer_close(viewer *view)
{
    viewer_end_surveys(view);
    for (viewed_log *log = view->logs; log < view->logs + view->log_count; log++) {
        close_track(&log->timeline);
        close_track(&log->inspector);
        cursor_close(&log->scene);
    }
    json_writer_free(&view->difference);
}
