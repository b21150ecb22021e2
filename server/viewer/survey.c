#include "server/viewer/survey.h"

#include "server/viewer/cursor.h"
#include "server/viewer/happenings.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

// Today's physics gives the events of an earlier revision's log, from a state that is exact this often.
#define EXACT_TICKS 30
#define MAX_DAMAGED_PLACES 64

struct survey {
    const char *path;
    uint64_t last_tick;
    uv_thread_t thread;
    bool has_thread;

    cursor at;
    commentary voice;
    uint32_t damaged_places, full_kinds;
    bool has_differed, has_damaged_data;

    uv_mutex_t lock; // of all below
    mark_list marks;
    json_writer damage, warnings; // the items of two lists
    uint64_t read_to;
    bool is_read, is_stopped;
};

PRINTF_LIKE(3, 4) static void warn(survey *job, uint64_t tick, const char *format, ...)
{
    char text[2 * MARK_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    uv_mutex_lock(&job->lock);
    json_string(&job->warnings, NULL, text);
    marks_add(&job->marks, (mark){tick, MARK_FAULT, .text = text});
    uv_mutex_unlock(&job->lock);
}

static void take_mark(void *user, mark found)
{
    survey *job = user;
    uv_mutex_lock(&job->lock);
    bool is_kept = marks_add(&job->marks, found);
    uv_mutex_unlock(&job->lock);
    if (is_kept || job->full_kinds >> found.kind & 1)
        return;
    job->full_kinds |= 1u << found.kind;
    warn(job, found.tick, "Only the first %d marks of the kind \"%s\" are listed, up to tick %" PRIu64 ".",
         MARKS_KEPT, mark_kind_names[found.kind], found.tick);
}

static void check_tick(survey *job)
{
    const playback *play = cursor_playback(&job->at);
    uint64_t tick = playback_tick(play);
    if (!job->has_differed && (job->has_differed = playback_last_check(play)->differs))
        warn(job, tick,
             "At tick %" PRIu64
             " this build gets another state than was recorded, so what follows may not be "
             "what the players saw. `orrery replay` says more.",
             tick);
    if (!job->has_damaged_data && (job->has_damaged_data = playback_data_damage(play) != NULL))
        warn(job, tick, "%s", playback_data_damage(play)->message);
}

// False if nothing can be read beyond it.
static bool pass_damage(survey *job, const json_error *why)
{
    log_damage damage = cursor_pass_damage(&job->at, why);
    uv_mutex_lock(&job->lock);
    damage_write(&job->damage, NULL, &damage);
    marks_add(&job->marks, (mark){damage.after + 1, MARK_FAULT, .text = why->message});
    uv_mutex_unlock(&job->lock);
    if (damage.resumes > job->last_tick)
        return false;
    if (++job->damaged_places == MAX_DAMAGED_PLACES)
        warn(job, damage.after + 1,
             "It is damaged in %d places, so nothing after tick %" PRIu64 " is listed.", MAX_DAMAGED_PLACES,
             damage.after);
    return job->damaged_places < MAX_DAMAGED_PLACES;
}

// Steps once past the last tick, since a log's end may be damaged too.
static bool take_tick(survey *job)
{
    cursor *at = &job->at;
    json_error error;
    playback_result result = cursor_step(at, &error);
    if (result == PLAYBACK_FAILED)
        return pass_damage(job, &error);
    if (result == PLAYBACK_END || cursor_tick(at) > job->last_tick)
        return false;
    list_happenings(cursor_playback(at), take_mark, job);
    if (cursor_tick(at) % EXACT_TICKS == 0)
        cursor_make_exact(at, EXACT_TICKS, &error);
    commentary_hear(&job->voice, cursor_playback(at));
    list_remarks(&job->voice, cursor_playback(at), take_mark, job);
    return true;
}

static bool report_progress(survey *job, bool goes_on)
{
    uv_mutex_lock(&job->lock);
    job->read_to = goes_on ? cursor_tick(&job->at) : job->last_tick;
    job->is_read = !goes_on;
    goes_on &= !job->is_stopped;
    uv_mutex_unlock(&job->lock);
    return goes_on;
}

static void run(void *user)
{
    survey *job = user;
    json_error error;
    bool goes_on = cursor_open(&job->at, job->path, NULL, &error);
    if (!goes_on)
        warn(job, 0, "%s", error.message);
    for (; report_progress(job, goes_on); goes_on = take_tick(job)) {
        commentary_hear(&job->voice, cursor_playback(&job->at));
        check_tick(job);
    }
    commentary_free(&job->voice);
    cursor_close(&job->at);
}

survey *survey_start(const char *path, uint64_t last_tick)
{
    survey *job = allocate(1, sizeof *job);
    *job = (survey){.path = path, .last_tick = last_tick};
    uv_mutex_init(&job->lock);
    int status = uv_thread_create(&job->thread, run, job);
    job->has_thread = status == 0;
    if (!job->has_thread) {
        warn(job, 0, "Nothing is listed, for want of a thread: %s", uv_strerror(status));
        job->is_read = true;
    }
    return job;
}

void survey_destroy(survey *job)
{
    if (!job)
        return;
    uv_mutex_lock(&job->lock);
    job->is_stopped = true;
    uv_mutex_unlock(&job->lock);
    if (job->has_thread)
        uv_thread_join(&job->thread);
    uv_mutex_destroy(&job->lock);
    marks_free(&job->marks);
    json_writer_free(&job->damage);
    json_writer_free(&job->warnings);
    free(job);
}

static void write_items(json_writer *out, const char *key, const json_writer *items)
{
    json_begin_array(out, key);
    json_append(out, items->text, items->size);
    json_end_array(out);
}

void survey_write_findings(json_writer *out, survey *job)
{
    uv_mutex_lock(&job->lock);
    json_uint(out, "read_to", job->read_to);
    json_bool(out, "is_read", job->is_read);
    write_items(out, "damage", &job->damage);
    write_items(out, "warnings", &job->warnings);
    uv_mutex_unlock(&job->lock);
}

void survey_write_marks(json_writer *out, survey *job, const marks_request *request)
{
    uv_mutex_lock(&job->lock);
    marks_write(out, &job->marks, request);
    uv_mutex_unlock(&job->lock);
}
