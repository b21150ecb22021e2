#include "server/room/event_log.h"

#include "proto/base/memory.h"
#include "proto/wire/ids.h"

#include <stdlib.h>
#include <string.h>

// An event is forgotten once it is that old, with that many bytes of newer ones. The second rule lets a busy
// room's memory settle within minutes.
static const struct {
    uint64_t seconds;
    size_t bytes;
} expiries[] = {{2, 4 << 20}, {120, 1 << 20}};

// Forgetting moves all that is kept, so it waits until this share of it can go.
#define SLACK_SHARE 8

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

static bool has_expired(const event_log *log, size_t index, uint64_t tick, uint32_t tick_rate)
{
    for (size_t i = 0; i < COUNT_OF(expiries) && index < log->count; i++)
        if (log->events[index].tick + expiries[i].seconds * tick_rate < tick &&
            log->text.size - offset_of(log, index + 1) >= expiries[i].bytes)
            return true;
    return false;
}

static void forget_old(event_log *log, uint64_t tick, uint32_t tick_rate)
{
    size_t old = log->count / SLACK_SHARE;
    if (!has_expired(log, old, tick, tick_rate))
        return;
    while (has_expired(log, old, tick, tick_rate))
        old++;
    size_t bytes = offset_of(log, old);
    log->forgotten += old;
    log->count -= old;
    log->text.size -= bytes;
    memmove(log->events, log->events + old, log->count * sizeof *log->events);
    memmove(log->text.text, log->text.text + bytes, log->text.size);
    for (size_t i = 0; i < log->count; i++)
        log->events[i].offset -= bytes;
}

static void append(event_log *log, const encoded_event *event)
{
    size_t offset = log->text.size;
    log->events = grow_array(log->events, &log->capacity, log->count + 1, sizeof *log->events);
    json_append(&log->text, event->text, strlen(event->text));
    json_append(&log->text, ",", 1);
    log->events[log->count++] =
        (logged_event){offset, event->tick, event->entity, event->other, event->changes_world};
}

void event_log_add(event_log *log, const match *game, const match_record *record)
{
    if (record->event_count == 0)
        return;
    forget_old(log, record->tick, orr_get_world_def(match_world(game))->tick_rate);
    json_writer text = {0};
    for (uint32_t i = 0; i < record->event_count; i++) {
        encoded_event event = encode_whole_event(&text, game, &record->events[i]);
        append(log, &event);
    }
    json_writer_free(&text);
}

void event_log_start(event_log *log, const match *game, const log_backlog *backlog)
{
    size_t kept = backlog ? backlog->event_count : 0;
    const match_record *last = match_last_record(game);
    *log = (event_log){.forgotten = match_event_seq(game) - (kept ? kept : last->event_count)};
    for (size_t i = 0; i < kept; i++)
        append(log, &backlog->events[i]);
    if (!kept)
        event_log_add(log, game, last);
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
