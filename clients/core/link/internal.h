// What the files of a link share.
#pragma once

#include "clients/core/compact/decoder.h"
#include "clients/core/link/link.h"

#define LINK_HELD_FRAMES 256
#define LINK_TIMED_DATAGRAMS 256
#define LINK_MAX_TICKET 64
#define LINK_NEVER 1e300

// The frames that the server is not known to have. Frame n is at n % LINK_HELD_FRAMES.
typedef struct frame_queue {
    link_frame frames[LINK_HELD_FRAMES];
    uint64_t first, end;
    uint64_t streamed; // those before it have gone on the stream, or need not
    uint32_t newest_seq, received_seq;
    uint32_t forgotten_seq; // the newest that only the stream still has
} frame_queue;

// How many `events` and `scenery` messages come before something.
typedef struct stream_marks {
    uint64_t events, scenery;
} stream_marks;

typedef enum path_phase {
    PATH_NONE,
    PATH_SHOWING_TICKET,
    PATH_TIED,
} path_phase;

typedef struct link_path {
    path_phase phase;
    char ticket[LINK_MAX_TICKET + 1];
    bool is_offered, works, has_worked;
    double retry_at, retry_delay;
    uint64_t sent, acked, framed;         // the numbers of datagrams; the frames up to which they held
    double sent_at[LINK_TIMED_DATAGRAMS]; // by number
    double last_sent_at, framed_at;
    receipts got;
    double got_at, returned_at; // the second is of the first datagram after a long silence
    bool owes_ack;
    smoothed_trip trip;
} link_path;

typedef struct exact_parts {
    uint64_t number;
    uint32_t count, held; // the second has a bit for each
    compact_buffer bytes;
} exact_parts;

// What lasts as long as one stream.
typedef struct link_stream {
    frame_queue queue;
    link_path path;
    stream_marks marked;       // what the stream has brought
    uint64_t newest_events;    // that the newest snapshot needs
    uint64_t shown_events;     // likewise for `shown`
    uint64_t exact_scenery;    // and for the newest exact state
    bool has_newer, has_shown; // whether the decoder, and `shown`, have one that the host has not had
    bool came_by_datagram, failed;
    size_t taken_bytes;
    double heard_at, said_at, advised_at;
} link_stream;

struct client_link {
    link_options options;
    link_stream now;
    link_stats stats;
    compact_decoder decoder;
    compact_snapshot shown;
    exact_parts parts;
    compact_buffer packet;
    uint8_t output[COMPACT_MAX_DATAGRAM];
};

// ---- frames.c

void link_frames_acknowledge(frame_queue *queue, uint32_t seq);
// Whether a datagram can hold all that the server may lack. One that skipped a frame would lose its press.
bool link_frames_fit(const frame_queue *queue);
// Their count and then as many as there is room for, oldest first.
void link_frames_pack(const frame_queue *queue, packer *out);

// ---- path.c

// Brings `works` up to date, and returns whether frames go by datagram.
bool link_path_check(client_link *self, double now);
void link_path_note_arrival(client_link *self, double now);
void link_path_note_ack(client_link *self, double now, uint64_t number, double delay);
// True if it is the ticket.
bool link_path_take_ticket(link_path *path, const uint8_t *bytes, size_t size);
