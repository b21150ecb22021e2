// The life of a server: starting, draining and stopping.
#pragma once

#include "server/hosting/settings.h"
#include "server/room/room.h"

typedef struct server_outcome {
    room_stats default_room;
    bool recording_failed;
} server_outcome;

// Serves until it is told to stop. `scenario_path` may be NULL. False, after a message, if it could not
// start.
bool server_run(const server_settings *settings, const char *scenario_path, server_outcome *outcome);
