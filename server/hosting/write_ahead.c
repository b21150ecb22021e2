#include "server/hosting/write_ahead.h"

#include "server/ops/counters.h"
#include "server/ops/logger.h"

#define MS UINT64_C(1000000)
// Ticks that nobody is shown are written together, this often.
#define FLUSH_NS (100 * MS)
// How long one write may take.
#define SLOW_NS (250 * MS)
#define STALLED_NS (1000 * MS)
#define STRICT_LIMIT_NS (10000 * MS)
#define CLOSE_LIMIT_NS (5000 * MS)
// Behind a write that has stalled.
#define MAX_WAITING_BYTES (16u << 20)

uint64_t write_ahead_position(write_ahead *log)
{
    if (!log->queue)
        return 0;
    write_queue_flush(log->queue);
    return write_queue_progress(log->queue).added;
}

output_verdict write_ahead_verdict(const write_ahead *log, uint64_t position)
{
    if (log->failed && log->strict)
        return position <= log->seen.written ? OUTPUT_SEND : OUTPUT_DISCARD;
    if (!log->queue || log->failed || (log->stalled && !log->strict))
        return OUTPUT_SEND;
    return position <= write_queue_progress(log->queue).written ? OUTPUT_SEND : OUTPUT_HOLD;
}

bool write_ahead_is_slow(const write_ahead *log)
{
    return log->waited_ns >= SLOW_NS;
}

static void set_stalled(write_ahead *log, bool stalled)
{
    if (stalled == log->stalled)
        return;
    log->stalled = stalled;
    counter_add(COUNTER_RECORDING_STALLS, stalled);
    if (stalled)
        log_event(LOGGER_WARN, "recording_stalled", {"room", log->room_name},
                  {"then", log->strict ? "output waits for the log" : "output goes ahead of the log"});
    else
        log_event(LOGGER_INFO, "recording_caught_up", {"room", log->room_name});
}

static void time_writes(write_ahead *log, uint64_t elapsed_ns)
{
    if (log->seen.written < log->awaited) {
        log->waited_ns += elapsed_ns;
        set_stalled(log, log->stalled || log->waited_ns >= STALLED_NS);
        return;
    }
    if (!write_ahead_is_slow(log) || log->seen.written == log->seen.added)
        set_stalled(log, false);
    log->awaited = log->seen.flushed;
    log->waited_ns = 0;
}

// NULL if there is none.
static const char *find_failure(const write_ahead *log)
{
    const json_error *failure = write_queue_failure(log->queue);
    if (failure)
        return failure->message;
    if (log->waited_ns >= STALLED_NS && log->seen.added - log->awaited > MAX_WAITING_BYTES)
        return "16 MiB of the log are waiting for a disk or pipe that has stalled";
    if (log->strict && log->waited_ns >= STRICT_LIMIT_NS)
        return "a write to the log has taken 10 s";
    if (log->closing_ns >= CLOSE_LIMIT_NS)
        return "the end of the log was not written within 5 s";
    return NULL;
}

static void fail(write_ahead *log, room *live, const char *reason)
{
    log->failed = true;
    log->seen = write_queue_progress(log->queue);
    if (live)
        room_stop_recording(live, reason);
    else
        log_event(LOGGER_ERROR, "recording_failed", {"room", log->room_name}, {"message", reason});
}

uint64_t write_ahead_update(write_ahead *log, room *live, uint64_t now_ns)
{
    if (!log->queue || log->failed)
        return ROOM_NEVER;
    // A longer gap means that the process was paused or busy, which is no fault of the disk.
    uint64_t elapsed_ns = now_ns - log->checked_ns < FLUSH_NS ? now_ns - log->checked_ns : FLUSH_NS;
    log->checked_ns = now_ns;
    uint64_t flushed = log->seen.flushed;
    if (now_ns >= log->flush_ns)
        write_queue_flush(log->queue);
    log->seen = write_queue_progress(log->queue);
    if (log->seen.flushed != flushed)
        log->flush_ns = now_ns + FLUSH_NS;
    if (!live && !log->seen.finished)
        log->closing_ns += elapsed_ns;
    time_writes(log, elapsed_ns);
    const char *failure = find_failure(log);
    if (failure)
        fail(log, live, failure);
    return live && log->seen.written == log->seen.added ? ROOM_NEVER : now_ns + FLUSH_NS;
}

bool write_ahead_is_done(const write_ahead *log)
{
    return !log->queue || log->failed || log->seen.finished;
}
