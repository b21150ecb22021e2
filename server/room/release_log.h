// A room's recent releases of buttons. They stand apart from its events, so that a client that has not asked
// for them sees no gap in the events' numbers.
#pragma once

#include "proto/match/match.h"

typedef struct logged_release {
    uint64_t seq; // of the event before it
    orr_id entity;
    char *text;
} logged_release;

// Start from zeroes. Releases are counted from 0 through the room's life.
typedef struct release_log {
    bool is_wanted; // none is kept until a client has asked
    logged_release *ring;
    size_t capacity;
    uint64_t first, end;
} release_log;

void release_log_free(release_log *log);
// Adds the last tick's, and forgets the oldest if there are too many.
void release_log_add(release_log *log, const match *game);
// NULL unless it is held.
const logged_release *release_log_at(const release_log *log, uint64_t index);
// Of the first that came after that event.
uint64_t release_log_find(const release_log *log, uint64_t seq);
