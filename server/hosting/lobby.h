// What the main thread does for a new connection: it takes its hello, and finds or makes its room.
#pragma once

#include "server/hosting/client_limits.h"
#include "server/hosting/transports.h"

typedef struct lobby_state {
    const server_settings *settings;
    access_policy access;
    transports transports;
    directory rooms;
    connection_quota *quota;
    join_limiter *join_limiter;
    bool warned_of_audience;
    bool draining; // those in a match may come back, but nobody new may start to play
} lobby_state;

// A connection_handler's `message`, whose `user` is the lobby.
void lobby_handle_hello(void *user, connection *client, const char *text, size_t size);
