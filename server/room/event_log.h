// A room's recent events, each encoded once. Every client reads them at its own pace.
#pragma once

#include "proto/log/backlog.h"
#include "server/room/level_changes.h"

typedef struct event_log {
    json_writer text;     // each event followed by a comma, but for shapes that are made of points
    uint64_t shape_bytes; // of all of those, ever
    struct logged_event *events;
    size_t count, capacity;
    uint64_t forgotten;      // the seq before the oldest that is held
    uint64_t newest_private; // the seq of the last that is not for all
} event_log;

typedef struct event_filter {
    bool far_events;
    // Without far events: the ids, which rise, that an event must concern unless it changes the world.
    const orr_id *ids;
    uint32_t count;
    bool has_level;        // shapes that are the level's are left out
    orr_audience audience; // all, or referees
    orr_id player;         // or 0
    uint64_t until;        // the seq of the last to write
} event_filter;

// Starts with the events of a match that was reopened: its backlog's, or if that has none or is NULL, those
// of its last tick.
void event_log_start(event_log *log, level_changes *changes, const log_backlog *backlog);
void event_log_free(event_log *log);

// Adds a tick's events, and forgets old ones. Brings `changes` up to date, and shares its shapes.
void event_log_add(event_log *log, level_changes *changes, const match_record *record);

uint64_t event_log_newest(const event_log *log);

// These two take the seq of the last event that a client has, which is no less than `forgotten`.
size_t event_log_bytes_after(const event_log *log, uint64_t seq);

// Writes items of a list, stopping at the first past `max_bytes`, and returns the seq of the last one that
// it dealt with.
uint64_t event_log_write(const event_log *log, json_writer *out, splice_list *splices, uint64_t seq,
                         size_t max_bytes, const event_filter *filter);
