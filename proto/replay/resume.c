#include "proto/replay/resume.h"

#include "proto/assets/file.h"
#include "proto/log/sink.h"
#include "proto/log/torn_start.h"
#include "proto/replay/playback.h"
#include "proto/replay/rerun.h"
#include "proto/replay/successor.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

// What a resume starts from.
typedef struct resume_source {
    playback *play;
    log_backlog *backlog;
    rerun earlier;
    bool has_earlier;       // the log's revision is an earlier one, whose program is installed
    json_error why_inexact; // otherwise, for another revision
} resume_source;

// Today's physics only came near it, unless the log ends in a keyframe.
static bool take_exact_state(resume_source *from, json_error *error)
{
    const log_tick *logged = playback_logged(from->play);
    if (!rerun_restore(&from->earlier, playback_match(from->play), logged->record.tick, 0, error))
        return false;
    return !logged->has_hash || rerun_hash(&from->earlier) == logged->record.hash ||
           source_fail(log_reader_lines(playback_reader(from->play))->source, logged->line, error,
                       "cannot resume: its own physics revision does not reproduce tick %" PRIu64
                       " (`orrery replay` says more)",
                       logged->record.tick);
}

static bool play_to_end(resume_source *from, json_error *error)
{
    playback *play = from->play;
    playback_result result = playback_jump(play, UINT64_MAX, error) ? PLAYBACK_STEPPED : PLAYBACK_FAILED;
    while (result == PLAYBACK_STEPPED && !playback_last_check(play)->differs)
        result = playback_step(play, error);
    if (result != PLAYBACK_STEPPED) {
        bool ok = result == PLAYBACK_END && (!from->has_earlier || take_exact_state(from, error)) &&
                  log_reader_backlog(playback_reader(play), from->backlog, error);
        backlog_trim(from->backlog, playback_match(play));
        return ok;
    }
    return source_fail(log_reader_lines(playback_reader(play))->source, playback_logged(play)->line, error,
                       "cannot resume: this build does not reproduce tick %" PRIu64
                       " (`orrery replay` says more)",
                       playback_tick(play));
}

static recorder *continue_in_place(resume_source *from, const char *path, const recorder_options *options,
                                   json_error *error)
{
    // Locked first, so that nobody adds to it while its end is found.
    log_sink *sink = sink_reopen(path, error);
    if (sink && play_to_end(from, error))
        return recorder_continue(sink, playback_reader(from->play), playback_match(from->play), options,
                                 error);
    if (sink)
        sink_close(sink, NULL);
    return NULL;
}

static recorder *continue_elsewhere(resume_source *from, const char *new_path, recorder_options options,
                                    json_error *error)
{
    const log_reader *reader = playback_reader(from->play);
    options.source = log_reader_name(reader);
    options.keyframe_seconds = log_keyframe_seconds(reader, options.keyframe_seconds);
    recorder *log = play_to_end(from, error)
                        ? recorder_create(new_path, playback_match(from->play), &options, error)
                        : NULL;
    if (log)
        recorder_write_backlog(log, from->backlog);
    return log;
}

static void describe_revision(const resume_source *from, char *text, size_t capacity)
{
    uint32_t physics = log_reader_header(playback_reader(from->play))->physics;
    bool can_help = revision_is_earlier(physics);
    if (physics == ORR_PHYSICS_REVISION)
        text[0] = '\0';
    else if (from->has_earlier)
        snprintf(text, capacity, ", from physics revision %u to %d", physics, ORR_PHYSICS_REVISION);
    else
        snprintf(text, capacity, ", unverified%s, as its physics is revision %u and this is %d%s%.200s%s",
                 playback_logged(from->play)->keyframe ? "" : " and not exactly", physics,
                 ORR_PHYSICS_REVISION, can_help ? " (" : "", can_help ? from->why_inexact.message : "",
                 can_help ? ")" : "");
}

static void summarise(const resume_source *from, const char *destination, resumed_match *resumed)
{
    const log_reader *reader = playback_reader(from->play);
    char revision[320];
    describe_revision(from, revision, sizeof revision);
    snprintf(
        resumed->summary, sizeof resumed->summary, "resumed %.270s at tick %" PRIu64 "%s%s%s; %s%.270s",
        log_reader_name(reader), playback_tick(from->play),
        lines_are_torn(log_reader_lines(reader)) ? ", its last whole one" : "", revision,
        log_reader_header(reader)->lacks_script ? ", without its script, which this release can't read" : "",
        destination ? "recording goes on in " : "nothing more is recorded", destination ? destination : "");
    make_printable(resumed->summary);
}

// Its recorder would add ticks that the resumed match knows nothing of.
static bool check_is_closed(const char *path, json_error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_locked = file >= 0 && flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (file >= 0)
        close(file);
    return !is_locked || json_error_set(error, ORR_INVALID,
                                        "cannot resume %.200s: another recording is writing to it", path);
}

static recorder *go_on(resume_source *from, const char *path, const char *new_path, recorder_options options,
                       resumed_match *resumed, json_error *error)
{
    const log_reader *reader = playback_reader(from->play);
    const log_header *header = log_reader_header(reader);
    char successor[PATH_MAX];
    if (new_path && log_reader_reads(reader, new_path))
        new_path = NULL;
    if (!new_path && !header_is_verifiable(header)) {
        if (!check_is_closed(path, error))
            return NULL;
        successor_name(path, ORR_PHYSICS_REVISION, successor);
        options.overwrite |= log_is_torn_start(successor);
        new_path = successor;
    }
    options.room = header->room ? header->room : options.room;
    options.scenario_name = header->scenario_name;
    recorder *log = new_path ? continue_elsewhere(from, new_path, options, error)
                             : continue_in_place(from, path, &options, error);
    summarise(from, new_path ? new_path : "the same file", resumed);
    return log;
}

static bool go_on_unrecorded(resume_source *from, const char *path, resumed_match *resumed, json_error *error)
{
    if (!check_is_closed(path, error) || !play_to_end(from, error))
        return false;
    summarise(from, NULL, resumed);
    return true;
}

// Leaves `path` as the file that holds the match's last ticks.
static log_reader *open_last_part(char path[PATH_MAX], json_error *error)
{
    log_reader *reader = log_reader_open(path, error), *next;
    while (reader && successor_open(reader, path, &next, error) != READ_END) {
        log_reader_close(reader);
        reader = next;
    }
    return reader;
}

bool resume_match(const char *path, const char *new_path, const recorder_options *options,
                  resumed_match *resumed, json_error *error)
{
    *resumed = (resumed_match){0};
    char last[PATH_MAX];
    snprintf(last, sizeof last, "%s", path);
    resume_source from = {.play = playback_adopt(open_last_part(last, error), error),
                          .backlog = &resumed->backlog};
    if (!from.play)
        return false;
    const log_reader *reader = playback_reader(from.play);
    from.has_earlier = rerun_init(&from.earlier, reader, last, &from.why_inexact);
    if (options)
        resumed->log = go_on(&from, last, new_path && names_same_file(path, new_path) ? NULL : new_path,
                             *options, resumed, error);
    bool ok = options ? resumed->log != NULL : go_on_unrecorded(&from, last, resumed, error);
    rerun_free(&from.earlier);
    if (!ok) {
        backlog_free(&resumed->backlog);
        playback_close(from.play);
        return false;
    }
    const log_header *header = log_reader_header(reader);
    const char *room = header->room || !options ? header->room : options->room;
    snprintf(resumed->room, sizeof resumed->room, "%s", room ? room : "");
    snprintf(resumed->scenario_name, sizeof resumed->scenario_name, "%s",
             header->scenario_name ? header->scenario_name : "");
    resumed->started_ms = header->started_ms;
    playback_release(from.play, &resumed->game, &resumed->plan);
    return true;
}
