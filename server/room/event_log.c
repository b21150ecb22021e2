#include "server/room/event_log.h"

#include "proto/base/memory.h"
#include "proto/match/encode.h"
#include "proto/wire/ids.h"

#include <stdlib.h>
#include <string.h>

// Forgetting moves all that is kept, so it waits until this much can go.
#define SLACK_BYTES (EVENT_LOG_KEPT_BYTES / 4)

typedef struct logged_event {
    size_t offset;
    uint64_t tick;
    orr_id entity, other;
    bool changes_world;
} logged_event;

void event_log_free(event_log *log)
{
    json_writer_free(&log->text);
    free(log->events);
}

static size_t offset_of(const event_log *log, size_t index)
{
    return index < log->count ? log->events[index].offset : log->text.size;
}

static void forget_old(event_log *log, uint64_t tick, uint32_t tick_rate)
{
    if (log->text.size < EVENT_LOG_KEPT_BYTES + SLACK_BYTES)
        return;
    size_t old = 0;
    while (old < log->count && log->text.size - offset_of(log, old + 1) >= EVENT_LOG_KEPT_BYTES &&
           log->events[old].tick + (uint64_t)EVENT_LOG_KEPT_SECONDS * tick_rate < tick)
        old++;
    size_t bytes = offset_of(log, old);
    if (bytes < SLACK_BYTES / 2)
        return;
    log->forgotten += old;
    log->count -= old;
    log->text.size -= bytes;
    memmove(log->events, log->events + old, log->count * sizeof *log->events);
    memmove(log->text.text, log->text.text + bytes, log->text.size);
    for (size_t i = 0; i < log->count; i++)
        log->events[i].offset -= bytes;
}

void event_log_add(event_log *log, const match *game, const match_record *record)
{
    if (record->event_count == 0)
        return;
    forget_old(log, record->tick, orr_get_world_def(match_world(game))->tick_rate);
    log->events =
        grow_array(log->events, &log->capacity, log->count + record->event_count, sizeof *log->events);
    json_writer one = {0};
    for (const match_event *event = record->events; event < record->events + record->event_count; event++) {
        log->events[log->count++] = (logged_event){
            .offset = log->text.size,
            .tick = event->tick,
            .entity = event->what.entity,
            .other = event->what.other,
            .changes_world = event_changes_world(event->what.type),
        };
        one.size = 0;
        encode_event(&one, game, event, ENCODE_WIRE);
        json_append(&log->text, one.text, one.size);
        json_append(&log->text, ",", 1);
    }
    json_writer_free(&one);
}

uint64_t event_log_newest(const event_log *log)
{
    return log->forgotten + log->count;
}

size_t event_log_bytes_after(const event_log *log, uint64_t seq)
{
    return log->text.size - offset_of(log, (size_t)(seq - log->forgotten));
}

static void write_range(const event_log *log, json_writer *out, size_t begin, size_t end)
{
    size_t start = offset_of(log, begin);
    if (begin < end)
        json_splice(out, log->text.text + start, offset_of(log, end) - start - 1);
}

static bool passes(const logged_event *event, const event_filter *filter)
{
    return event->changes_world || ids_contain(filter->ids, filter->count, event->entity) ||
           ids_contain(filter->ids, filter->count, event->other);
}

uint64_t event_log_write(const event_log *log, json_writer *out, uint64_t seq, size_t max_bytes,
                         const event_filter *filter)
{
    size_t begin = (size_t)(seq - log->forgotten), end = log->count;
    if (event_log_bytes_after(log, seq) > max_bytes)
        for (end = begin + 1; offset_of(log, end) - offset_of(log, begin) <= max_bytes;)
            end++;
    if (!filter)
        write_range(log, out, begin, end);
    for (size_t i = begin; filter && i < end; i++)
        if (passes(&log->events[i], filter))
            write_range(log, out, i, i + 1);
    return log->forgotten + end;
}
