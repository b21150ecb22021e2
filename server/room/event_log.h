// A room's recent events, each encoded once. Every client reads them at its own pace.
#pragma once

#include "proto/log/backlog.h"

typedef struct event_log {
    json_writer text; // each event followed by a comma
    struct logged_event *events;
    size_t count, capacity;
    uint64_t forgotten; // the seq before the oldest that is held
} event_log;

// The ids, which rise, that an event must concern unless it changes the world.
typedef struct event_filter {
    const orr_id *ids;
    uint32_t count;
} event_filter;

// Starts with the events of a match that was reopened: its backlog's, or if that has none or is NULL, those
// of its last tick.
void event_log_start(event_log *log, const match *game, const log_backlog *backlog);
void event_log_free(event_log *log);

// Adds a tick's events, and forgets old ones.
void event_log_add(event_log *log, const match *game, const match_record *record);

uint64_t event_log_newest(const event_log *log);

// These two take the seq of the last event that a client has, which is no less than `forgotten`.
size_t event_log_bytes_after(const event_log *log, uint64_t seq);

// Writes items of a list, stopping at the first past `max_bytes`, and returns the seq of the last one that
// it dealt with. `filter` may be NULL.
uint64_t event_log_write(const event_log *log, json_writer *out, uint64_t seq, size_t max_bytes,
                         const event_filter *filter);
