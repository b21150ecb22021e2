// Starts a match from a saved state: an image, or any tick of a log.
#pragma once

#include "proto/match/match.h"

// The caller owns both, and frees `game` first.
typedef struct saved_state {
    scenario *plan;
    match *game;
} saved_state;

// By its first bytes. Only a regular file is looked into, since a pipe could not be read again.
bool file_is_image(const char *path);

// An image has no names, looks, game data or script. Its scenario is its planets, spawns and entities, with
// the tuning of its first player for those who join.
bool state_from_image(const char *path, saved_state *state, json_error *error);

// The tick must be exact: reproduced by this build, or by the program of the log's own revision.
bool state_from_log(const char *path, uint64_t tick, saved_state *state, json_error *error);
