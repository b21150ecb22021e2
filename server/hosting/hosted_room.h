// A room as the server holds it. The main thread opens and closes it; in between only its worker touches it.
#pragma once

#include "server/auth/access.h"
#include "server/hosting/mailbox.h"
#include "server/hosting/write_ahead.h"
#include "server/net/connection.h"
#include "server/room/room.h"

typedef struct worker worker;

// What the worker publishes.
typedef struct room_report {
    room_stats stats;
    uint64_t joins;   // that it has let in or refused
    uint64_t made_ns; // several times a second, even in a room that waits
} room_report;

typedef struct hosted_room {
    // Constant.
    char name[ROOM_MAX_NAME_BYTES + 1];
    char queue[ROOM_MAX_NAME_BYTES + 1]; // empty unless the lobby offers its seats
    const char *scenario_name;
    const struct scenario *first_plan; // that its match was made from, and borrows
    char *log_path;                    // or NULL
    uint32_t max_players;
    bool is_default, lockstep;
    double started;         // when its match began, before any restart, in seconds since 1970
    client_identity opener; // zeroes unless a player or spectator opened it
    connection_limits limits[WIRE_ROLE_COUNT];
    worker *worker;
    struct directory *directory;

    // The worker's.
    room *room; // NULL while only its log is left to close
    write_ahead log;
    LIST_HEAD(, member) holding; // the members with output that waits for the log
    uint64_t output_deadline_ns; // of the tick that made that output
    LIST_ENTRY(hosted_room) in_worker;
    room_report latest;

    // The main thread's.
    TAILQ_ENTRY(hosted_room) in_directory;
    uint64_t joins;            // that have been sent its way
    uint32_t joins_in_handoff; // of those, not yet posted
    uint64_t keep_until_ms;    // though it is empty
    struct seat_hold *holds;   // oldest first
    size_t hold_count, hold_capacity;
    uint64_t saves;     // of its scenario, that it has been told of
    wire_error closing; // has a code once it is

    uv_mutex_t lock;
    room_report published;
} hosted_room;

// A connection on its way from the main thread to a room.
typedef struct join_request {
    connection *client;
    hosted_room *host;
    wire_hello hello;
    client_identity who;
    STAILQ_ENTRY(join_request) in_worker;
    uint64_t overdue_ns; // from then on it no longer waits for ticks
} join_request;
