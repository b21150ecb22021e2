#include "proto/replay/earlier_check.h"

#include "proto/replay/data_differences.h"
#include "proto/replay/keyframe_check.h"

typedef struct log_pair {
    log_reader *reader;
    rerun *run;
    rerun aside; // for a keyframe at a tick at which the copy has none
    bool data_differs;
    json_error *error;
} log_pair;

static bool check_keyframe(log_pair *pair)
{
    const log_tick *logged = log_reader_tick(pair->reader);
    const cJSON *own = log_reader_tick(pair->run->copy)->keyframe;
    json_error ignored;
    if (!own && !(own = rerun_state(&pair->aside, logged->record.tick, 0, &ignored)))
        return false;
    difference_list found = {0};
    find_state_differences(&found, logged->keyframe, own);
    find_data_differences(&found, logged->keyframe, own);
    find_description_differences(&found, logged->keyframe, own);
    if (found.kept) {
        pair->data_differs = true;
        keyframe_is_damaged(&found, pair->error);
        lines_blame(log_reader_lines(pair->reader), logged->keyframe_line, pair->error);
    }
    return true;
}

static bool check_tick(log_pair *pair)
{
    log_reader_finish_tick(pair->reader);
    log_reader_finish_tick(pair->run->copy);
    const log_tick *logged = log_reader_tick(pair->reader);
    return (!logged->has_hash || logged->record.hash == rerun_hash(pair->run)) &&
           (!logged->keyframe || pair->data_differs || check_keyframe(pair));
}

// The lines before the keyframe that the first tick is stepped from are not read.
static bool reach(log_reader *reader, uint64_t tick)
{
    json_error ignored;
    if (tick > log_reader_progress(reader).last_tick &&
        log_reader_jump(reader, tick - 1, &ignored) == READ_FAILED)
        return false;
    while (log_reader_progress(reader).last_tick < tick)
        if (log_reader_next(reader, &ignored) != READ_OK)
            return false;
    return true;
}

static bool check_ticks(log_pair *pair, const earlier_check *check)
{
    json_error ignored;
    for (uint64_t tick = check->from; check_tick(pair); tick++) {
        if (tick == check->to)
            return true;
        check->report(check->user, tick, (double)(tick - check->from) / (double)(check->to - check->from));
        if (log_reader_next(pair->reader, &ignored) != READ_OK ||
            log_reader_next(pair->run->copy, &ignored) != READ_OK)
            return false;
    }
    return false;
}

earlier_verdict check_earlier_log(log_reader *reader, rerun *run, const earlier_check *check,
                                  json_error *error)
{
    log_pair pair = {.reader = reader, .run = run, .aside = *run, .error = error};
    pair.aside.source.mended = NULL; // it stays `run`'s
    uint64_t stride = log_reader_header(reader)->keyframe_ticks;
    bool agrees = rerun_start(run, check->from, check->to, stride, check->threads, error) &&
                  reach(reader, check->from) && check_ticks(&pair, check);
    rerun_free(&pair.aside);
    agrees = rerun_finish(run) && agrees;
    return !agrees ? EARLIER_OTHERWISE : pair.data_differs ? EARLIER_DATA_DIFFERS : EARLIER_IDENTICAL;
}
