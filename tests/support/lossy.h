// A client's link joined to a fake room through a seeded network that loses, repeats, delays and cuts
// datagrams.
#pragma once

#include "clients/core/link/link.h"
#include "tests/support/fake_room.h"
#include "tests/support/random.h"

// One direction. Shares are from 0 to 1, and times are in seconds.
typedef struct lossy_way {
    double delay, jitter;
    double loss, repeats, cuts;
    double burst;      // the chance that a loss follows a loss, if it is more than `loss`
    double rate;       // bytes a second through a queue of a second, unless 0
    bool stream_stops; // messages then wait
    bool was_lost;
    double busy_until;
    struct lossy_packet *datagrams, *messages; // by time of arrival
} lossy_way;

typedef struct lossy_client {
    fake_room *fake;
    fake_client *client;
    client_link *link;
    test_random dice;
    lossy_way up, down;
    cJSON *received; // what its host was given: messages, and snapshots as JSON
    uint32_t seq;
    uint32_t opens, resumes; // how often it was advised to
    bool is_blocked;         // no handshake succeeds
    double snapshot_at, longest_gap;
    size_t datagram_bytes;
} lossy_client;

// Takes over a client that joined with "compact". With a `path_size` of 0 it is offered no datagrams.
lossy_client *lossy_attach(fake_room *fake, fake_client *client, size_t path_size, link_options options,
                           uint64_t seed);
void lossy_free(lossy_client *lossy);

double lossy_now(const lossy_client *lossy);
void lossy_send(lossy_client *lossy, link_frame frame);
// Runs one tick of 1/60 s in a few steps, with the traffic of these clients.
void lossy_tick(fake_room *fake, lossy_client *const *clients, size_t count);
// As long, while the server does nothing.
void lossy_stall(lossy_client *lossy);
