#include "proto/replay/playback.h"
#include "proto/replay/saved_state.h"
#include "proto/replay/successor.h"

#include <inttypes.h>
#include <stdio.h>

// Leaves `path` as the file that holds the tick.
static log_reader *open_part(char path[PATH_MAX], uint64_t tick, json_error *error)
{
    log_reader *reader = log_reader_open(path, error), *next;
    uint64_t last;
    while (reader && !header_is_verifiable(log_reader_header(reader)) &&
           log_reader_last_tick(reader, &last) && last < tick &&
           successor_open(reader, path, &next, error) != READ_END) {
        log_reader_close(reader);
        reader = next;
    }
    return reader;
}

static bool fail_to_reproduce(const playback *play, json_error *error)
{
    return source_fail(log_reader_lines(playback_reader(play))->source, playback_logged(play)->line, error,
                       "cannot start from it: tick %" PRIu64 " is not reproduced (`orrery replay` says more)",
                       playback_tick(play));
}

static bool reach(playback *play, uint64_t tick, json_error *error)
{
    playback_result result = playback_jump(play, tick, error) ? PLAYBACK_STEPPED : PLAYBACK_FAILED;
    while (result == PLAYBACK_STEPPED && playback_tick(play) < tick && !playback_last_check(play)->differs)
        result = playback_step(play, error);
    if (result == PLAYBACK_FAILED)
        return false;
    if (playback_last_check(play)->differs)
        return fail_to_reproduce(play, error);
    return playback_tick(play) == tick ||
           json_error_set(error, ORR_INVALID, "--from %" PRIu64 " is %s tick, %" PRIu64, tick,
                          result == PLAYBACK_END ? "past the log's last" : "before the log's first",
                          playback_tick(play));
}

// Under another revision's log, today's physics only comes near a tick that has no keyframe.
static bool make_exact(playback *play, const char *path, json_error *error)
{
    const log_reader *reader = playback_reader(play);
    const log_tick *logged = playback_logged(play);
    if (header_is_verifiable(log_reader_header(reader)) ||
        (logged->keyframe && !playback_get_drift(play)->unusable_keyframes))
        return true;
    rerun earlier;
    json_error why;
    bool is_exact =
        rerun_init(&earlier, reader, path, &why)
            ? rerun_restore(&earlier, playback_match(play), logged->record.tick, 0, error) &&
                  (rerun_hash(&earlier) == logged->record.hash || fail_to_reproduce(play, error))
            : json_error_set(
                  error, ORR_OTHER_REVISION,
                  "%.100s is of physics revision %u, so only a keyframe's tick can be started from: "
                  "%.200s",
                  path, log_reader_header(reader)->physics, why.message);
    rerun_free(&earlier);
    return is_exact;
}

bool state_from_log(const char *path, uint64_t tick, saved_state *state, json_error *error)
{
    char part[PATH_MAX];
    snprintf(part, sizeof part, "%s", path);
    playback *play = playback_adopt(open_part(part, tick, error), error);
    if (!play || !reach(play, tick, error) || !make_exact(play, part, error)) {
        playback_close(play);
        return false;
    }
    playback_release(play, &state->game, &state->plan);
    return true;
}
