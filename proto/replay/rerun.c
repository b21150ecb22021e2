#include "proto/replay/rerun.h"

#include "proto/log/keyframe.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>

// Further ahead than this, a fresh start from one of the log's keyframes is quicker than reading on.
#define MAX_STATES_SKIPPED 64
// The range of --keyframe-interval.
#define MIN_SECONDS 0.001
#define MAX_SECONDS 86400

bool rerun_init(rerun *run, const log_reader *reader, const char *path, json_error *error)
{
    const log_header *header = log_reader_header(reader);
    *run = (rerun){.tick_rate = scenario_world(header->plan)->tick_rate};
    if (source_share(log_reader_lines(reader)->source) < 0)
        return json_error_set(error, ORR_INVALID, "a pipe cannot be read twice");
    return earlier_log_open(&run->source, header->physics, log_reader_lines(reader), path, error);
}

bool rerun_finish(rerun *run)
{
    log_reader_close(run->copy);
    run->copy = NULL;
    return run->process.id && revision_wait(&run->process) == 0;
}

static void stop(rerun *run)
{
    if (run->process.id)
        kill(run->process.id, SIGKILL);
    rerun_finish(run);
}

void rerun_free(rerun *run)
{
    stop(run);
    earlier_log_close(&run->source);
}

static bool fail(rerun *run, uint64_t tick, json_error *error)
{
    stop(run);
    return json_error_set(
        error, ORR_INVALID,
        "the log's own physics revision cannot make tick %" PRIu64 " (`orrery replay` says more)", tick);
}

bool rerun_start(rerun *run, uint64_t from, uint64_t to, uint64_t stride, uint32_t threads, json_error *error)
{
    stop(run);
    run->stride = stride;
    char flags[4][64];
    double seconds = fmin(fmax((double)stride / run->tick_rate, MIN_SECONDS), MAX_SECONDS);
    snprintf(flags[0], sizeof flags[0], "--from=%" PRIu64, from);
    snprintf(flags[1], sizeof flags[1], "--to=%" PRIu64, to);
    snprintf(flags[2], sizeof flags[2], "--keyframe-interval=%.17g", stride ? seconds : MAX_SECONDS);
    snprintf(flags[3], sizeof flags[3], "--threads=%u", threads);
    // Its self-test is left out: an unsound build would not get the log's hashes.
    if (!revision_spawn(WORDS(run->source.program, "replay", flags[0], flags[1], flags[2], flags[3],
                              "--record", REVISION_SIDE_PATH, "--allow-unsound", "--", run->source.path),
                        REVISION_SIDE_OUTPUT, &run->process, error))
        return false;
    char pipe_path[32];
    snprintf(pipe_path, sizeof pipe_path, "/dev/fd/%d", run->process.output);
    run->copy = log_reader_open(pipe_path, error);
    return run->copy || fail(run, from, error);
}

static uint64_t present_tick(const rerun *run)
{
    return log_reader_tick(run->copy)->record.tick;
}

static bool can_read_on(const rerun *run, uint64_t tick, uint64_t stride)
{
    if (!run->copy || tick < present_tick(run))
        return false;
    return tick == present_tick(run) || (stride && stride == run->stride && tick % stride == 0 &&
                                         tick - present_tick(run) <= MAX_STATES_SKIPPED * stride);
}

const cJSON *rerun_state(rerun *run, uint64_t tick, uint64_t stride, json_error *error)
{
    if (!can_read_on(run, tick, stride) &&
        !rerun_start(run, tick, stride ? JSON_MAX_INTEGER : tick, stride, 1, error))
        return NULL;
    while (present_tick(run) < tick && log_reader_next(run->copy, error) == READ_OK)
        continue;
    const cJSON *keyframe = present_tick(run) == tick ? log_reader_tick(run->copy)->keyframe : NULL;
    if (!keyframe)
        fail(run, tick, error);
    return keyframe;
}

bool rerun_restore(rerun *run, match *game, uint64_t tick, uint64_t stride, json_error *error)
{
    const cJSON *keyframe = rerun_state(run, tick, stride, error);
    return keyframe && keyframe_restore(game, keyframe, log_reader_header(run->copy), error);
}

uint64_t rerun_hash(const rerun *run)
{
    return log_reader_tick(run->copy)->record.hash;
}
