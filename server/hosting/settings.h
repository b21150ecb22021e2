// Everything that `orrery serve` can be told. server/commands/serve.c describes each.
#pragma once

#include "server/auth/identity.h"
#include "server/ops/option_values.h"
#include "server/ops/recordings.h"

#define MAX_ROOM_PLAYERS 100000
#define DEFAULT_PER_ADDRESS 128

typedef enum record_failure_policy {
    RECORD_FAILURE_CONTINUE,
    RECORD_FAILURE_STOP,
} record_failure_policy;

typedef struct server_settings {
    const char *listen, *admin_listen;
    int64_t snapshot_rate, ticks, threads;
    int64_t from;
    bool lockstep, json, watch;

    record_settings record;
    const char *record_dir, *resume;
    option_texts resume_rooms;
    bool resume_or_start;
    int64_t record_quota;
    int on_record_failure; // record_failure_policy

    option_texts scenarios;
    bool create_on_join;
    int64_t room_threads, max_rooms, max_players, max_spectators, view_limit;
    double view_radius, grace, empty_room_timeout;

    const char *secret_file;
    bool allow_guests, proxy_protocol;
    option_texts allowed_origins, audiences;

    const char *tls_cert, *tls_key, *datagram_address;
    bool require_tls, datagrams;

    int64_t max_connections, max_per_address, max_line, max_message_rate, max_memory;
    int64_t ipv6_prefix;
    int64_t max_joins[IDENTITY_KIND_COUNT], max_seats[IDENTITY_KIND_COUNT],
        max_opened_rooms[IDENTITY_KIND_COUNT];
    double hello_timeout, idle_timeout;

    double drain, exit_when_empty;
    int log_level, log_format; // logger_level, logger_format
} server_settings;

static inline uint64_t to_milliseconds(double seconds)
{
    return (uint64_t)(seconds * 1000 + 0.999);
}
