// A player's tick in words. `remarks` holds plain text, with "; " between two.
#pragma once

#include "proto/replay/summary.h"

void add_remark(json_writer *remarks, const char *format, ...) PRINTF_LIKE(2, 3);

// Zeroes if the tick has none for that player.
frame_note note_of(const log_tick *tick, orr_id player);

void remark_on_presses(json_writer *remarks, uint32_t pressed, const button_names *buttons);
// For a tick that has just been added to the summary.
void remark_on_frames(json_writer *remarks, const player_summary *player, const frame_note *note,
                      const button_names *buttons);
