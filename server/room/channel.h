// A member that reads the compact form, on its stream or by datagram.
#pragma once

#include "server/room/compact_view.h"
#include "server/room/path.h"

// How many `events` and `scenery` messages it has been sent, or is owed. A datagram says which it follows.
typedef struct channel_marks {
    uint64_t events, scenery;
} channel_marks;

typedef struct exact_pacing {
    uint64_t paid_ns, sent_ns;
    size_t size;        // of the last patch
    double path_debt;   // as much of that as their share of the path's rate has not yet paid for
    double budget_debt; // likewise for all that was sent, and the client's `byte_budget`
} exact_pacing;

// What every tick and every datagram needs comes first, to share cache lines.
typedef struct channel {
    bool has_path, had_path, by_datagram, owes_ack;
    uint32_t received_seq; // of the newest frame that came by datagram
    receipts got;
    uint64_t got_ns, sent_ns;
    uint64_t number;             // of its last snapshot
    channel_marks marks, marked; // the second have gone on the stream
    uint64_t marked_ns;
    datagram_path way;

    uint32_t epoch; // how many schemas it has been sent
    bool has_begun; // it has been sent a snapshot since the last
    send_times times;
    exact_pacing pacing;
    baselines snapshots, exacts;
} channel;

// What the room's members share while their packets are written.
typedef struct channel_scratch {
    compact_view view;
    packer snapshot, exact, packet;
} channel_scratch;
