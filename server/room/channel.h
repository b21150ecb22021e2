// A member that reads the compact form, on its stream or by datagram.
#pragma once

#include "server/room/compact_view.h"
#include "server/room/path.h"

// How many `events` and `scenery` messages it has been sent, or is owed. A datagram says which it follows.
typedef struct channel_marks {
    uint64_t events, scenery;
} channel_marks;

typedef struct channel {
    uint32_t epoch;  // how many schemas it has been sent
    uint64_t number; // of its last snapshot
    baselines snapshots, exacts;
    send_times times;
    size_t exact_size; // of the last patch
    double exact_debt; // as much of that as their share of the rate has not yet paid for
    uint64_t exact_ns;

    channel_marks marks, marked; // the second have gone on the stream
    uint64_t marked_ns;

    bool has_path, had_path, by_datagram;
    datagram_path way;
    receipts got;
    uint64_t got_ns, sent_ns;
    bool owes_ack;
    uint32_t received_seq; // of the newest frame that came by datagram
} channel;

// What the room's members share while their packets are written.
typedef struct channel_scratch {
    compact_view view;
    packer snapshot, exact, packet;
} channel_scratch;
