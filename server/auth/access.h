// Who may join as what, and which names a room may have.
#pragma once

#include "server/auth/token.h"

#define DEFAULT_ROOM "main"
#define ROOM_MAX_NAME_BYTES 64

typedef struct access_policy {
    secrets keys;
    option_texts audiences; // with none, "aud" is not checked
    bool allow_guests;      // players and spectators with no token, though there is a secret
    const char *default_room;
} access_policy;

// What a hello's token showed. Zeroes for a guest.
typedef struct access_grant {
    uint64_t token_key; // the same for each use of one token
    bool is_personal;   // it gives a name, so it is not meant to be shared
    bool has_audience;
    bool is_expired; // it must then only come back to a match that began before `expires`
    double expires;
} access_grant;

// Letters, digits, "_" and "-", which mean nothing in a URL, a page, a log or a metric's label.
bool check_room_name(const char *name, wire_error *error);

// Checks a hello, and fills in its room, role and name from its token or the defaults. For any role but a
// player, `resume` becomes the secret that its welcome should give, or empty.
bool access_admit(const access_policy *policy, wire_hello *hello, double now, access_grant *grant,
                  wire_error *error);

// The same for an HTTP request, whose `token` may be NULL. A guest's claims are a player's, for any room.
bool access_admit_request(const access_policy *policy, const char *token, double now, token_claims *claims,
                          access_grant *grant, wire_error *error);
