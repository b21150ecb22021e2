// The datagrams to one client: which arrive, how long they take, and how many bytes it may be sent.
//
// Wi-Fi loses packets at any rate of sending, so loss alone is no sign of congestion. A queue that stands is,
// and so is more loss than a usable link has.
#pragma once

#include "proto/wire/compact.h"
#include "server/room/room.h"

#define PATH_HELD_DATAGRAMS 128

typedef struct sent_datagram {
    uint64_t sent_ns;
    uint32_t size;
    bool arrived;
} sent_datagram;

// What was seen in half a second.
typedef struct path_period {
    uint64_t began_ns;
    double least_trip; // 0 if none was measured
    size_t arrived_bytes;
} path_period;

typedef struct datagram_path {
    bool works;
    uint64_t sent, acked, settled; // numbers of datagrams
    uint64_t excused;              // those up to it went into a silence, and say nothing of congestion
    smoothed_trip trip;

    double rate, allowance; // bytes a second, and bytes; the second may be a debt
    uint64_t allowed_ns;
    double loss; // a moving average
    path_period period;
    double last_least_trip;
    double empty_trips[2]; // the least of this and of the last span of periods
    uint32_t periods;

    sent_datagram *datagrams; // PATH_HELD_DATAGRAMS of them, once one is sent; its owner frees them
} datagram_path;

void path_start(datagram_path *way, uint64_t now_ns);

// Returns its number.
uint64_t path_note_sent(datagram_path *way, size_t size, uint64_t now_ns, datagram_stats *stats);
// `got` must name none that was not sent.
void path_note_receipts(datagram_path *way, receipts got, uint32_t delay_ms, uint64_t now_ns,
                        datagram_stats *stats);

// Brings `works` and `allowance` up to date.
void path_update(datagram_path *way, uint64_t now_ns, datagram_stats *stats);
uint64_t path_patience_ns(const datagram_path *way);
