#include "server/viewer/cursor.h"

#include "proto/replay/successor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool refuse_pipe(const char *path, json_error *error)
{
    return json_error_set(error, ORR_INVALID, "%s: the viewer goes back and forth, so it needs a file", path);
}

// Takes the reader, which may be NULL.
static bool open_part(cursor *at, log_part *part, log_reader *reader, const char *path, json_error *error)
{
    part->play = playback_adopt(reader, error);
    if (!part->play)
        return false;
    if (!log_reader_last_tick(reader, &at->last_tick))
        return refuse_pipe(path, error);
    at->complete = log_reader_find_complete(reader);
    part->has_earlier = rerun_init(&part->earlier, reader, path, &part->why_not);
    if (part->has_earlier)
        playback_stop_correcting(part->play);
    return true;
}

bool cursor_open(cursor *at, const char *first_path, const cursor *lender, json_error *error)
{
    *at = (cursor){0};
    if (strcmp(first_path, "-") == 0)
        return refuse_pipe(first_path, error);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", first_path);
    log_reader *reader = log_reader_open(path, error);
    const log_part *twin = lender ? lender->parts : NULL;
    for (log_part **link = &at->parts;; link = &(*link)->next, twin = twin ? twin->next : NULL) {
        if (reader && twin && log_reader_reads(playback_reader(twin->play), path))
            log_reader_borrow_index(reader, playback_reader(twin->play));
        *link = allocate(1, sizeof **link);
        at->present = at->parts;
        if (!open_part(at, *link, reader, path, error))
            return false;
        read_result result = successor_open(reader, path, &reader, error);
        if (result != READ_OK)
            return result == READ_END;
    }
}

void cursor_close(cursor *at)
{
    for (log_part *part = at->parts, *next; part; part = next) {
        next = part->next;
        rerun_free(&part->earlier);
        playback_close(part->play);
        free(part);
    }
    *at = (cursor){0};
}

const log_header *part_header(const log_part *part)
{
    return log_reader_header(playback_reader(part->play));
}

playback *cursor_playback(const cursor *at)
{
    return at->present->play;
}

match *cursor_match(const cursor *at)
{
    return playback_match(cursor_playback(at));
}

uint64_t cursor_tick(const cursor *at)
{
    return playback_tick(cursor_playback(at));
}

const rerun *cursor_earlier(const cursor *at)
{
    return at->present->has_earlier ? &at->present->earlier : NULL;
}

// The index takes a last line by its first bytes, so it may promise a tick that is torn.
static playback_result conclude(cursor *at, playback_result result, json_error *error)
{
    if (result == PLAYBACK_END && cursor_tick(at) < at->last_tick) {
        lines_describe_cut(log_reader_lines(playback_reader(cursor_playback(at))), cursor_tick(at),
                           error->message, sizeof error->message);
        result = PLAYBACK_FAILED;
    }
    at->is_at_damage = result == PLAYBACK_FAILED;
    return result;
}

bool cursor_seek(cursor *at, uint64_t tick, json_error *error)
{
    at->present = at->parts;
    while (at->present->next && tick > part_header(at->present->next)->first_tick)
        at->present = at->present->next;
    return conclude(at, playback_seek(cursor_playback(at), tick, error), error) != PLAYBACK_FAILED;
}

playback_result cursor_step(cursor *at, json_error *error)
{
    playback_result result = playback_step(cursor_playback(at), error);
    while (result == PLAYBACK_END && at->present->next) {
        at->present = at->present->next;
        result = playback_seek(cursor_playback(at), part_header(at->present)->first_tick + 1, error);
    }
    return conclude(at, result, error);
}

bool cursor_make_exact(cursor *at, uint64_t stride, json_error *error)
{
    return !cursor_earlier(at) ||
           rerun_restore(&at->present->earlier, cursor_match(at), cursor_tick(at), stride, error);
}

static bool reach_keyframe_after(playback *play, uint64_t failed)
{
    log_reader *reader = playback_reader(play);
    uint64_t interval = log_reader_header(reader)->keyframe_ticks, last = 0;
    json_error ignored;
    log_reader_last_tick(reader, &last);
    // An edited last line may give any tick, so the steps grow.
    for (uint64_t tick = failed, tries = 0; tick < last; tries++) {
        tick += (interval ? interval : 1) + (tries > 64 ? tick - failed : 0);
        if (playback_jump(play, tick, &ignored) && playback_tick(play) > failed)
            return true;
    }
    return false;
}

log_damage cursor_pass_damage(cursor *at, const json_error *why)
{
    playback *play = cursor_playback(at);
    uint64_t read = log_reader_progress(playback_reader(play)).last_tick;
    log_damage damage = {read - (read && playback_is_lost(play)), at->last_tick + 1, *why};
    json_error ignored;
    // A seek makes its tick from the keyframe before, so a keyframe's own tick is out of reach.
    if (reach_keyframe_after(play, read))
        damage.resumes = playback_tick(play) + 1;
    else if (at->present->next) {
        at->present = at->present->next;
        damage.resumes = part_header(at->present)->first_tick + 1;
        playback_seek(cursor_playback(at), damage.resumes - 1, &ignored);
    }
    return damage;
}

void damage_write(json_writer *out, const char *key, const log_damage *damage)
{
    json_begin_object(out, key);
    json_uint(out, "after", damage->after);
    json_uint(out, "resumes", damage->resumes);
    json_string(out, "why", damage->why.message);
    json_end_object(out);
}

void cursor_write_failure(json_writer *out, cursor *at, const json_error *error)
{
    json_string(out, "error", error->message);
    if (!at->is_at_damage)
        return;
    log_damage damage = cursor_pass_damage(at, error);
    damage_write(out, "damage", &damage);
}
