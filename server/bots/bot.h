// One scripted player, and what all of them saw.
#pragma once

#include "clients/c/orrery_client.h"

#define BOT_FRAME_HISTORY 256
#define BOT_LATENCY_BUCKETS 2000 // of a millisecond each

typedef struct bot_settings {
    const char *connect, *room, *scenario, *token, *tls_ca;
    int64_t count, rooms, parse, seed;
    double seconds, churn, view_radius;
    bool deltas, compact, datagrams, tls, exact, cameras, reconnect, json;
} bot_settings;

typedef struct bot_report {
    uint64_t joins, resumes, frames, snapshots, bytes, last_tick;
    uint64_t parsed_snapshots, entities_seen, events;
    double joined_seconds, longest_gap_seconds;
    uint64_t datagram_snapshots;
    uint64_t ack_latencies[BOT_LATENCY_BUCKETS];
    uint64_t failures;
    char first_failure[400];
} bot_report;

typedef struct bot {
    const bot_settings *settings;
    bot_report *report;
    uint32_t index;
    uint64_t random;
    orr_client *client; // NULL once it is done for good
    bool has_joined, lockstep;
    double frame_seconds;
    double frame_at, leave_at, heard_at;
    orr_client_input input;
    uint32_t frames_left; // before it changes its mind
    uint32_t seq, ack;
    uint64_t event_seq;
    double sent_at[BOT_FRAME_HISTORY];
} bot;

// Times are seconds of any steady clock.
void bot_start(bot *player, const bot_settings *settings, bot_report *report, uint32_t index);
void bot_read(bot *player, double now);
// Sends the frames that are due, and leaves if it is time to.
void bot_act(bot *player, double now);
void bot_stop(bot *player);
