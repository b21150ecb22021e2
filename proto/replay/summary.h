// What a log's notes add up to, for the match and for each player.
#pragma once

#include "proto/log/tick_line.h"

// The longest stretch of something.
typedef struct longest {
    uint64_t length, tick; // `tick` is its last
} longest;

typedef struct player_summary {
    orr_id id;
    char *name;                     // or NULL
    uint64_t first_tick, last_tick; // `last_tick` is 0 unless it left
    uint64_t frames, repeated, merged, late;
    uint64_t jump_presses;
    longest gap; // of repeated ticks in a row
    uint64_t round_trips, round_trip_sum_us;
    uint32_t min_round_trip_us, max_round_trip_us;

    // As of the last tick that was added.
    uint64_t input_tick;
    uint32_t buttons, pressed;
    uint64_t repeats_so_far, ended_gap;
} player_summary;

// Start from zeroes.
typedef struct log_summary {
    uint64_t keyframes, joins, leaves, commands;
    int64_t first_wall_ms, last_wall_ms; // 0 if no tick was played live
    longest pause_ms;                    // between two ticks
    player_summary *players;             // by rising id
    size_t player_count, player_capacity;
} log_summary;

// Call for the log's first tick, and for each after it.
void summary_add(log_summary *summary, const log_tick *tick);
// NULL if it has not met that player.
player_summary *summary_find_player(const log_summary *summary, orr_id id);
// Forgets what was counted before `tick`, and the players who had left.
void summary_restart(log_summary *summary, uint64_t tick);
void summary_free(log_summary *summary);
