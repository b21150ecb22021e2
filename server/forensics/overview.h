// What `info` prints.
#pragma once

#include "proto/log/reader.h"
#include "proto/replay/summary.h"

typedef struct overview {
    const log_header *origin; // of the log that was named
    log_reader *reader;       // of that log or a successor, at the last tick wanted
    uint64_t first_tick;
    uint64_t earlier_resumes; // before the reader's file, counting each change of file
    const log_summary *summary;
} overview;

// As text and as one JSON object.
void print_overview(const overview *about);
void print_overview_json(const overview *about);

// A line for a tick that has just been added to the summary, if anything of note happened to the player.
void print_player_tick(const player_summary *player, const log_tick *tick, const button_names *buttons);
