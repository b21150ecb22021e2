// Makes rooms, with their matches and logs, as the server's settings say.
#pragma once

#include "server/hosting/catalog.h"
#include "server/hosting/hosted_room.h"
#include "server/hosting/settings.h"
#include "server/ops/recordings.h"
#include "server/ops/thread_pool.h"

// A referee's limits on length and rate, as a multiple of a player's.
#define REFEREE_ALLOWANCE 16

typedef struct room_factory {
    const server_settings *settings;
    catalog scenarios;
    struct match *saved; // from an image or a log, until the default room takes it
    const char *saved_path;
    recordings logs;
    bool disk_is_slow; // the last log was not opened in time
    thread_pool *pool;
    char default_room[ROOM_MAX_NAME_BYTES + 1]; // DEFAULT_ROOM, unless a resumed log names another
} room_factory;

typedef struct room_request {
    const char *name;
    const char *scenario; // empty is the default
    uint32_t max_players; // 0 is the server's
    client_identity opener;
    const char *queue;           // in which the lobby offers its seats, or NULL
    const char *data;            // JSON in place of the scenario's game data, or NULL
    const room_options *options; // in place of server_room_options, or NULL
} room_request;

// Loads the scenarios; `scenario_path` may be NULL. False after a message. Free it either way.
bool room_factory_start(room_factory *factory, const server_settings *settings, const char *scenario_path);
void room_factory_free(room_factory *factory);

// Starts or resumes the default room. NULL after a message.
hosted_room *room_factory_make_default(room_factory *factory);
// Continues a log in place, as the room that its header names. NULL after a message.
hosted_room *room_factory_resume(room_factory *factory, const char *path);
// The catalog has the request's scenario.
hosted_room *room_factory_make(room_factory *factory, const room_request *request, wire_error *error);

room_options server_room_options(const server_settings *settings);

// Once its `room` has been destroyed.
void hosted_room_free(hosted_room *host);

// Those of a player in a room that ticks at this rate.
connection_limits player_limits(const server_settings *settings, uint32_t tick_rate);
