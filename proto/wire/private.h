// What only some clients are told: who players are, their teams, and the data given to either.
#pragma once

#include "proto/match/match.h"

// Members for the player's own client: `data`, `team` and `team_data`.
void encode_private(json_writer *out, const match *game, const match_label *player);
// Members for referees: the `players` and `teams` that have changed since match_private_changes was `since`.
// With 0, all that have anything.
void encode_roster(json_writer *out, const match *game, uint64_t since);
// The member `teams`.
void encode_teams(json_writer *out, const match *game);
