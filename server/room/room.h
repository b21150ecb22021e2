// One match with its members, input queues, clock, recording and snapshots.
//
// A room has no sockets and reads no clock but to time its ticks: it is fed whole messages and the time, in
// nanoseconds of any steady clock. One thread uses it at a time.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "proto/base/shared_text.h"
#include "proto/wire/hello.h"
#include "server/auth/identity.h"

#define ROOM_NEVER UINT64_MAX
#define ROOM_LONG_BROADCAST_MEMBERS 256

typedef struct room room;
typedef struct room_member room_member;
struct match;
struct recorder;
struct log_backlog;

// What a room needs of a connection. None of these may call the room.
typedef struct room_transport {
    // One whole message, with no newline. Never refused: the room bounds what it leaves pending.
    void (*send)(void *connection, const char *text, size_t size, const splice_list *splices);
    size_t (*pending)(void *connection); // bytes that wait because the kernel takes no more
    // The room has forgotten this connection, and its room_member is gone. What is pending should still be
    // delivered. `code` is the static code of the error that was just sent, "bye" or "closed".
    void (*close)(void *connection, const char *code);
    uint32_t (*round_trip_us)(void *connection); // 0 if unknown
    // These two are called only while the member has a path: see room_set_path. A datagram may be lost, but
    // must not show a tick sooner than a message would.
    void (*send_datagram)(void *connection, const uint8_t *bytes, size_t size);
    size_t (*datagram_size)(void *connection); // the most that the path carries in one
} room_transport;

typedef struct room_options {
    uint32_t snapshot_rate; // a second; no more than the tick rate is used
    bool lockstep;
    uint64_t tick_limit; // the room finishes after this many steps; 0 is never
    uint32_t max_players, max_spectators, max_referees;
    double view_radius;
    uint32_t view_limit;      // of entities in a snapshot
    double grace_seconds;     // that a dropped player's entity waits to be resumed
    size_t max_pending_bytes; // for a client, beyond its welcome
    bool stop_if_unrecorded;  // finish, and don't play on, when recording fails
} room_options;

room_options room_default_options(void);

typedef struct room_def {
    const char *name; // copied
    room_options options;
    const room_transport *transport;
    // The room takes both. Players who had joined a match that was reopened from a
    // log wait for their clients as if just dropped.
    struct match *match;
    struct recorder *recorder; // or NULL
    // Optional. Told how long each tick took, with its recording and snapshots.
    void (*on_tick)(void *user, uint64_t duration_ns);
    void *user;
    const struct log_backlog *backlog; // of a match that was reopened, or NULL; copied
    const char *scenario_name;         // or NULL; it must outlive the room
    bool lacks_log;                    // it should have had a recorder, so its recording counts as failed
} room_def;

// If it runs out of memory it unwinds, as in memory_guard.h, and has taken nothing. No other call does.
room *room_create(const room_def *def, uint64_t now_ns);

// Closes every member with this error, ends the log and frees the room. False if its recording ever failed.
bool room_destroy(room *self, const char *code, const char *message);

// The caller has checked the hello's token against its room and role. Sends the welcome, or else sends
// nothing, fills `error` and returns NULL. A resume may close the connection that it replaces.
room_member *room_join(room *self, const wire_hello *hello, const client_identity *who, void *connection,
                       uint64_t now_ns, wire_error *error);

// One message, which need not end in a zero. May close this or, by a kick, any other member.
void room_receive(room *self, room_member *member, const char *text, size_t size, uint64_t now_ns);

// A datagram session has been tied to this member, or has ended. The room finds out by itself whether the
// path carries anything, and uses the stream while it does not. Only a member whose hello said "compact" is
// sent any.
void room_set_path(room *self, room_member *member, bool has_path, uint64_t now_ns);
// One datagram, which the path has authenticated. It closes nobody.
void room_receive_datagram(room *self, room_member *member, const uint8_t *bytes, size_t size,
                           uint64_t now_ns);

// False while a lockstep player is far enough ahead that its connection should not be read. A few thousand
// more frames are still taken.
bool room_wants_input(const room *self, const room_member *member);

// The client will send no more, but may still be reading, as `nc` is at the end of its input. True if the
// room will close it once it has been shown what its last messages did; false if it should be dropped now.
bool room_end_input(room *self, room_member *member);

// The connection is gone: the room will not use it again, nor call its `close`.
void room_drop(room *self, room_member *member, uint64_t now_ns);

// The room's thread did not run for this long, as when the process is stopped. That time is not held against
// its clients.
void room_discount_time(room *self, uint64_t lost_ns, uint64_t now_ns);

// Runs at most one tick, so that sockets are read between ticks that catch up, and returns when to call it
// next: perhaps already, or ROOM_NEVER. Call it also after each batch of joins, messages and drops.
uint64_t room_advance(room *self, uint64_t now_ns);

// When writing the next tick's output should pause, to leave time for reading the frames of the one after.
// 0 in lockstep, and in a room so small that its output could not hold up a tick.
uint64_t room_output_deadline(const room *self);

// The next tick resets the match to the scenario in `text`, and every member is welcomed again. Members are
// shown `error` until a call without one. Either may be NULL, and both are copied.
void room_reload(room *self, const char *text, const char *error);

// Ends the log as a failure would, for example when a quota is reached.
void room_stop_recording(room *self, const char *reason);

// The upper bounds of `round_trips`, in milliseconds. One more holds the rest.
#define ROOM_ROUND_TRIP_BOUNDS 10, 25, 50, 100, 150, 250, 500, 1000
#define ROOM_ROUND_TRIP_BUCKETS 9

typedef struct datagram_stats {
    uint32_t members; // whose snapshots go by datagram now
    uint64_t sent, received, sent_bytes, received_bytes;
    uint64_t lost_down, lost_up;
    uint64_t repeated, reordered, malformed;       // received, and dropped
    uint64_t fallbacks;                            // to the stream, from a path that went silent
    uint64_t backoffs;                             // cuts in a member's rate
    uint64_t round_trips[ROOM_ROUND_TRIP_BUCKETS]; // samples; each is in one bucket
    uint64_t round_trip_us;                        // their sum
} datagram_stats;

// Counts rise from the room's creation.
typedef struct room_stats {
    uint64_t tick, hash;
    uint32_t tick_rate;
    uint32_t members[WIRE_ROLE_COUNT]; // connected
    uint32_t dropped;                  // players who may still resume
    uint64_t ticks;
    uint64_t late_ticks;      // begun more than a tick after they were due
    uint64_t forgotten_ticks; // of time given up after stalls too long to catch up
    uint64_t snapshots, skipped_snapshots;
    uint64_t frames, late_frames, merged_frames;
    uint64_t bad_messages, resumes;
    uint64_t log_bytes;
    datagram_stats datagrams;
    bool recording, recording_failed;
    bool out_of_memory;
    bool finished; // by that, tick_limit or stop_if_unrecorded: destroy it
} room_stats;

room_stats room_get_stats(const room *self);
