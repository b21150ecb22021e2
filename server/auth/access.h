// Who may join as what, and which names a room may have.
#pragma once

#include "server/auth/token.h"

#define DEFAULT_ROOM "main"
#define ROOM_MAX_NAME_BYTES 64

typedef struct access_policy {
    secrets keys;
    bool allow_guests; // players and spectators with no token, though there is a secret
    const char *default_room;
} access_policy;

// Letters, digits, "_" and "-", which mean nothing in a URL, a page, a log or a metric's label.
bool check_room_name(const char *name, wire_error *error);

// Checks a hello, and fills in its room, role and name from its token or the defaults.
bool access_admit(const access_policy *policy, wire_hello *hello, double now, wire_error *error);
