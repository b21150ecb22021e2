#include "proto/replay/resume.h"

#include "proto/log/sink.h"
#include "proto/log/torn_start.h"
#include "proto/replay/playback.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Puts ".physicsN" before the extension, and before any ".zst".
static void name_successor(const char *path, char successor[PATH_MAX])
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    size_t stem = strlen(name);
    if (stem > 4 && strcmp(name + stem - 4, ".zst") == 0)
        stem -= 4;
    for (size_t dot = stem; dot-- > 1;) {
        if (name[dot] == '.') {
            stem = dot;
            break;
        }
    }
    snprintf(successor, PATH_MAX, "%.*s.physics%d%s", (int)(name + stem - path), path, ORR_PHYSICS_REVISION,
             name + stem);
}

static bool play_to_end(playback *play, log_backlog *backlog, json_error *error)
{
    playback_result result = playback_jump(play, UINT64_MAX, error) ? PLAYBACK_STEPPED : PLAYBACK_FAILED;
    while (result == PLAYBACK_STEPPED && !playback_last_check(play)->differs)
        result = playback_step(play, error);
    if (result != PLAYBACK_STEPPED) {
        bool ok = result == PLAYBACK_END && log_reader_backlog(playback_reader(play), backlog, error);
        backlog_trim(backlog, playback_match(play));
        return ok;
    }
    return source_fail(log_reader_lines(playback_reader(play))->source, playback_logged(play)->line, error,
                       "cannot resume: this build does not reproduce tick %" PRIu64
                       " (`orrery replay` says more)",
                       playback_tick(play));
}

static recorder *continue_in_place(playback *play, const char *path, const recorder_options *options,
                                   log_backlog *backlog, json_error *error)
{
    // Locked first, so that nobody adds to it while its end is found.
    log_sink *sink = sink_reopen(path, error);
    if (sink && play_to_end(play, backlog, error))
        return recorder_continue(sink, playback_reader(play), playback_match(play), options, error);
    if (sink)
        sink_close(sink, NULL);
    return NULL;
}

static recorder *continue_elsewhere(playback *play, const char *new_path, recorder_options options,
                                    log_backlog *backlog, json_error *error)
{
    const log_reader *reader = playback_reader(play);
    options.source = log_reader_name(reader);
    options.keyframe_seconds = log_keyframe_seconds(reader, options.keyframe_seconds);
    recorder *log = play_to_end(play, backlog, error)
                        ? recorder_create(new_path, playback_match(play), &options, error)
                        : NULL;
    if (log)
        recorder_write_backlog(log, backlog);
    return log;
}

static void summarise(const playback *play, const char *new_path, resumed_match *resumed)
{
    const log_reader *reader = playback_reader(play);
    char revision[128] = "";
    if (!header_is_verifiable(log_reader_header(reader)))
        snprintf(revision, sizeof revision, ", unverified, as its physics is revision %u and this is %d",
                 log_reader_header(reader)->physics, ORR_PHYSICS_REVISION);
    snprintf(
        resumed->summary, sizeof resumed->summary,
        "resumed %.380s at tick %" PRIu64 "%s%s%s; recording goes on in %.380s", log_reader_name(reader),
        playback_tick(play), lines_are_torn(log_reader_lines(reader)) ? ", its last whole one" : "", revision,
        log_reader_header(reader)->lacks_script ? ", without its script, which this release can't read" : "",
        new_path ? new_path : "the same file");
    make_printable(resumed->summary);
}

bool resume_match(const char *path, const char *new_path, const recorder_options *options,
                  resumed_match *resumed, json_error *error)
{
    *resumed = (resumed_match){0};
    playback *play = playback_open(path, error);
    if (!play)
        return false;
    if (new_path && log_reader_reads(playback_reader(play), new_path))
        new_path = NULL;
    char successor[PATH_MAX];
    if (!new_path && !header_is_verifiable(log_reader_header(playback_reader(play)))) {
        name_successor(path, successor);
        if (access(successor, F_OK) == 0 && !log_is_torn_start(successor)) {
            playback_close(play);
            return resume_match(successor, NULL, options, resumed, error);
        }
        new_path = successor;
    }
    const char *room = log_reader_header(playback_reader(play))->room;
    recorder_options named = *options;
    named.overwrite |= new_path == successor && log_is_torn_start(successor);
    named.room = room ? room : options->room;
    snprintf(resumed->room, sizeof resumed->room, "%s", named.room ? named.room : "");
    resumed->log = new_path ? continue_elsewhere(play, new_path, named, &resumed->backlog, error)
                            : continue_in_place(play, path, options, &resumed->backlog, error);
    if (!resumed->log) {
        backlog_free(&resumed->backlog);
        playback_close(play);
        return false;
    }
    summarise(play, new_path, resumed);
    resumed->started_ms = log_reader_header(playback_reader(play))->started_ms;
    playback_release(play, &resumed->game, &resumed->plan);
    return true;
}
