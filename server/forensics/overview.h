// What `info` prints.
#pragma once

#include "proto/log/reader.h"
#include "proto/replay/summary.h"

// The ticks from `first_tick` to the reader's, as text and as one JSON object.
void print_overview(log_reader *reader, uint64_t first_tick, const log_summary *summary);
void print_overview_json(log_reader *reader, uint64_t first_tick, const log_summary *summary);

// A line for a tick that has just been added to the summary, if anything of note happened to the player.
void print_player_tick(const player_summary *player, const log_tick *tick, const button_names *buttons);
