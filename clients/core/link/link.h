// A client's end of the compact form and of the datagram channel. It picks the stream or datagrams for each
// frame, and gives the same snapshots from either. See docs/compact.md.
//
// It has no I/O or clock and parses no JSON. `now` is a steady clock in seconds. After any call that takes or
// sends something, and by link_deadline, drain link_next_snapshot, link_next_message and link_next_datagram.
#pragma once

#include "clients/core/compact/snapshot.h"
#include "sim/orrery.h"

#define LINK_MAX_DATAGRAM 1150

typedef struct client_link client_link;

typedef struct link_options {
    // A datagram can overtake the events of its tick. With this, its snapshot waits for them.
    bool waits_for_events;
    bool skims; // for load tests: snapshots have no entities, fields or exact state
} link_options;

// NULL if memory ran out.
client_link *link_create(link_options options);
void link_destroy(client_link *self);
// For each new stream, before its hello. Not for a second welcome on the same one.
void link_restart(client_link *self);

// ---- What arrives

typedef enum link_verdict {
    LINK_MALFORMED = -1, // or memory ran out. Close the stream.
    LINK_OTHER,          // not a `compact` message: the host parses it
    LINK_TAKEN,
} link_verdict;

// Any message of the stream, with or without its newline.
link_verdict link_take_message(client_link *self, double now, const char *text, size_t size);
// The same, for a host that has decoded a `compact` message's `data` itself.
link_verdict link_take_packet(client_link *self, double now, const uint8_t *bytes, size_t size);
// A bad one is only dropped and counted.
void link_take_datagram(client_link *self, double now, const uint8_t *bytes, size_t size);

// The newest, once; else NULL. Ticks only rise. It lasts until the next call that takes something.
const compact_snapshot *link_next_snapshot(client_link *self);
// NULL until the server has sent one, which it does after each welcome. Release 0.1.0 never does.
const compact_schema *link_schema(const client_link *self);

// ---- What leaves

typedef struct link_frame {
    uint32_t seq;        // must rise
    uint64_t tick, seen; // or 0
    orr_input input;     // its `entity` and `lag` are not sent
} link_frame;

// False if seq does not rise, or if 256 frames have not been drained. It works with any server, since on the
// stream a frame is an `input` message.
bool link_send_frame(client_link *self, double now, const link_frame *frame);
// For a frame that the host has put on the stream itself, so that no datagram overtakes it.
void link_note_frame(client_link *self, uint32_t seq);

// JSON that ends in a newline and a zero, or NULL. It lasts until the next call of this or the next function.
const char *link_next_message(client_link *self, double now, size_t *size);
const uint8_t *link_next_datagram(client_link *self, double now, size_t *size);
// When there may be something to send though nothing has come. Far off if it has no path.
double link_deadline(const client_link *self);

// ---- The path

// An offer has come. Whenever link_advise then says so, open a new DTLS or WebTransport session for it.
void link_take_offer(client_link *self, double now);
// The handshake is done. The link shows the ticket, and moves to datagrams once they get through.
void link_open_path(client_link *self, double now, const char *ticket);
void link_close_path(client_link *self, double now);

typedef enum link_advice {
    LINK_CARRY_ON,
    LINK_OPEN_PATH, // drop any session or handshake, and start another from a new socket. It is said once.
    LINK_RESUME,    // the stream is dead, as after a change of address: connect again and resume
} link_advice;

// Ask when all that has arrived has been taken. If nothing arrives at all, the host's own timeout applies.
link_advice link_advise(client_link *self, double now);

typedef struct link_stats {
    bool on_datagrams; // frames and snapshots both go that way now
    double round_trip; // of datagrams, in seconds; 0 if unknown
    uint64_t sent, received, lost;
    uint64_t repeated, reordered, malformed; // received, and dropped
    uint64_t fallbacks;                      // to the stream
} link_stats;

link_stats link_get_stats(const client_link *self);
