#include "server/room/event_log.h"

#include "proto/base/memory.h"
#include "proto/wire/encode.h"
#include "proto/wire/ids.h"
#include "proto/wire/splice.h"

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

typedef struct logged_shape {
    shared_text text;
    size_t at; // in its event
    bool in_level;
} logged_shape;

typedef struct logged_event {
    size_t offset;
    uint64_t shape_bytes_before;
    uint64_t tick;
    orr_id entity, other;
    bool changes_world;
    event_audience *audience; // NULL if it is for all
    logged_shape *shape;      // or NULL
} logged_event;

static void free_events(event_log *log, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (log->events[i].shape)
            shared_release(&log->events[i].shape->text);
        free(log->events[i].shape);
        free(log->events[i].audience);
    }
}

void event_log_free(event_log *log)
{
    free_events(log, log->count);
    json_writer_free(&log->text);
    free(log->events);
}

static size_t offset_of(const event_log *log, size_t index)
{
    return index < log->count ? log->events[index].offset : log->text.size;
}

static size_t shape_bytes_from(const event_log *log, size_t index)
{
    return index < log->count ? (size_t)(log->shape_bytes - log->events[index].shape_bytes_before) : 0;
}

static size_t bytes_from(const event_log *log, size_t index)
{
    return log->text.size - offset_of(log, index) + shape_bytes_from(log, index);
}

static bool has_expired(const event_log *log, size_t index, uint64_t tick, uint32_t tick_rate)
{
    for (size_t i = 0; i < COUNT_OF(expiries) && index < log->count; i++)
        if (log->events[index].tick + expiries[i].seconds * tick_rate < tick &&
            bytes_from(log, index + 1) >= expiries[i].bytes)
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
    free_events(log, old);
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
    log->events[log->count++] = (logged_event){offset,        log->shape_bytes, event->tick,
                                               event->entity, event->other,     event->changes_world};
    if (event->audience.to == ORR_TO_ALL)
        return;
    event_audience *audience = allocate(1, sizeof *audience);
    *audience = event->audience;
    log->events[log->count - 1].audience = audience;
    log->newest_private = event_log_newest(log);
}

static void add_shape(event_log *log, level_changes *changes, const match_event *event, size_t at)
{
    logged_shape *shape = log->events[log->count - 1].shape = allocate(1, sizeof *shape);
    shape->text = level_changes_shape(changes, event->what.entity, &event->what.def->shape, event->seq);
    shape->at = at;
    shape->in_level = shape->text.block == changes->base->text.block;
    log->shape_bytes += shape->text.size;
}

void event_log_add(event_log *log, level_changes *changes, const match_record *record)
{
    level_changes_follow(changes);
    if (record->event_count == 0)
        return;
    forget_old(log, record->tick, orr_get_world_def(match_world(changes->game))->tick_rate);
    json_writer text = {0};
    for (const match_event *event = record->events; event < record->events + record->event_count; event++) {
        size_t shape_at = text.size = 0;
        encode_event_apart(&text, changes->game, event, &shape_at);
        append(log,
               &(encoded_event){.text = json_text(&text),
                                .tick = event->tick,
                                .entity = event->what.entity,
                                .other = event->what.other,
                                .changes_world = event_changes_world(event->what.type),
                                .audience = audience_of_event(match_world(changes->game), &event->what)});
        if (shape_at)
            add_shape(log, changes, event, shape_at);
    }
    json_writer_free(&text);
}

void event_log_start(event_log *log, level_changes *changes, const log_backlog *backlog)
{
    size_t kept = backlog ? backlog->event_count : 0;
    const match_record *last = match_last_record(changes->game);
    *log = (event_log){.forgotten = match_event_seq(changes->game) - (kept ? kept : last->event_count)};
    // A backlog has more than a room holds, and the buffers never shrink.
    for (size_t i = 0; i < kept; i++) {
        forget_old(log, last->tick, orr_get_world_def(match_world(changes->game))->tick_rate);
        append(log, &backlog->events[i]);
    }
    if (!kept)
        event_log_add(log, changes, last);
}

uint64_t event_log_newest(const event_log *log)
{
    return log->forgotten + log->count;
}

size_t event_log_bytes_after(const event_log *log, uint64_t seq)
{
    return bytes_from(log, (size_t)(seq - log->forgotten));
}

static void write_range(const event_log *log, json_writer *out, size_t begin, size_t end)
{
    size_t start = offset_of(log, begin);
    if (begin < end)
        json_splice(out, log->text.text + start, offset_of(log, end) - start - 1);
}

static void write_event(const event_log *log, json_writer *out, splice_list *splices, size_t index,
                        bool has_level)
{
    const logged_event *event = &log->events[index];
    const logged_shape *shape = event->shape;
    if (!shape || (shape->in_level && has_level)) {
        write_range(log, out, index, index + 1);
        return;
    }
    size_t rest = event->offset + shape->at;
    json_splice(out, log->text.text + event->offset, shape->at);
    json_share(out, splices, shape->text);
    json_append(out, log->text.text + rest, offset_of(log, index + 1) - rest - 1);
}

static bool is_owner(const event_audience *audience, orr_id player)
{
    for (int i = 0; audience->to == ORR_TO_OWNER && player && i < ORR_MAX_SEATS; i++)
        if (audience->owners[i] == player)
            return true;
    return false;
}

static bool passes(const logged_event *event, const event_filter *filter)
{
    if (event->audience && event->audience->to > filter->audience)
        return is_owner(event->audience, filter->player);
    return filter->far_events || event->changes_world || !event->entity ||
           ids_contain(filter->ids, filter->count, event->entity) ||
           ids_contain(filter->ids, filter->count, event->other);
}

uint64_t event_log_write(const event_log *log, json_writer *out, splice_list *splices, uint64_t seq,
                         size_t max_bytes, const event_filter *filter)
{
    size_t begin = (size_t)(seq - log->forgotten), end = (size_t)(filter->until - log->forgotten);
    if (seq >= filter->until)
        return seq;
    if (bytes_from(log, begin) - bytes_from(log, end) > max_bytes)
        for (end = begin + 1; bytes_from(log, begin) - bytes_from(log, end) <= max_bytes;)
            end++;
    bool as_one = filter->far_events && seq >= log->newest_private &&
                  shape_bytes_from(log, begin) == shape_bytes_from(log, end);
    if (as_one)
        write_range(log, out, begin, end);
    for (size_t i = begin; !as_one && i < end; i++)
        if (passes(&log->events[i], filter))
            write_event(log, out, splices, i, filter->has_level);
    return log->forgotten + end;
}
