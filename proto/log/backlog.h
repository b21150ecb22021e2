// What a served room holds beside its match, and needs back to resume: the commands that wait for their tick,
// and its recent events. A replay uses neither, since the ticks have the one and make the other.
#pragma once

#include "proto/base/memory.h"
#include "proto/wire/encode.h"

typedef struct waiting_command {
    uint64_t due;     // its tick
    bool answered;    // in lockstep, before that tick; and so were those before it with the same tick
    const char *text; // as the referee sent it, or NULL for an `action`
    // A client's join, leave or change of name in lockstep. The commands after it count on the ids and the
    // players that it left.
    match_action action;
} waiting_command;

typedef struct encoded_event {
    uint64_t tick;
    orr_id entity, other;
    bool changes_world;
    const char *text; // as clients are sent it
    event_audience audience;
} encoded_event;

// Start from zeroes.
typedef struct log_backlog {
    waiting_command *commands; // in order of arrival
    size_t command_count, command_capacity;
    encoded_event *events; // with no gap in their seq
    size_t event_count, event_capacity;
    uint64_t last_seq;
    arena memory;
} log_backlog;

void backlog_free(log_backlog *backlog);

// Its text replaces what `text` held.
encoded_event encode_whole_event(json_writer *text, const match *game, const match_event *event);

// `tick` is the last that was logged.
void write_waiting_line(json_writer *out, uint64_t tick, const waiting_command *command);
// The events are of one tick.
void write_events_line(json_writer *out, uint64_t first_seq, const encoded_event *events, size_t count);
// The line for the events of the match's last step.
void write_last_events(json_writer *out, const match *game);

// Adds a line of either type. Events replace any that came before with the same seq or a later one: their
// tick was lost in a crash.
bool backlog_read_line(log_backlog *backlog, const json_reader *in);
// Drops the commands that `game` has come past, and the events that it has not come to.
void backlog_trim(log_backlog *backlog, const match *game);
