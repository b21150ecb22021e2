#include "server/auth/access.h"

#include <stdio.h>
#include <string.h>

bool check_room_name(const char *name, wire_error *error)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    if (length > 0 && length <= ROOM_MAX_NAME_BYTES && !name[length])
        return true;
    return wire_fail(error, "bad_room", "a room's name is 1 to %d of A-Z, a-z, 0-9, _ and -",
                     ROOM_MAX_NAME_BYTES);
}

static bool admit_guest(const access_policy *policy, const wire_hello *hello, wire_error *error)
{
    if (hello->role == WIRE_REFEREE && policy->keys.count == 0)
        return wire_fail(error, "unauthorized", "a referee needs a token, but the server has no secret");
    if (hello->role == WIRE_REFEREE || (policy->keys.count && !policy->allow_guests))
        return wire_fail(error, "unauthorized", "a %s needs a token here", wire_role_names[hello->role]);
    return true;
}

static bool admit_bearer(const access_policy *policy, wire_hello *hello, double now, wire_error *error)
{
    token_claims claims;
    if (!token_read(hello->token, &policy->keys, &claims, error))
        return false;
    // A match may outlast the token that let a player in, and a resume proves itself by its own secret.
    bool resuming = hello->resume[0] && claims.role == WIRE_PLAYER;
    if (!resuming && !token_is_current(&claims, now, error))
        return false;
    if (claims.role == TOKEN_ADMIN || (hello->has_role && (int32_t)hello->role != claims.role))
        return wire_fail(error, "unauthorized", "the token is for the role %s",
                         token_role_names[claims.role]);
    hello->role = (wire_role)claims.role;
    if (claims.name[0])
        memcpy(hello->name, claims.name, sizeof hello->name);
    if (!hello->room[0] && strcmp(claims.room, TOKEN_ANY_ROOM) != 0)
        memcpy(hello->room, claims.room, sizeof hello->room);
    return token_opens_room(&claims, hello->room, error);
}

bool access_admit(const access_policy *policy, wire_hello *hello, double now, wire_error *error)
{
    bool bearer = hello->token[0] && policy->keys.count;
    if (bearer ? !admit_bearer(policy, hello, now, error) : !admit_guest(policy, hello, error))
        return false;
    if (!hello->room[0])
        snprintf(hello->room, sizeof hello->room, "%s", policy->default_room);
    return check_room_name(hello->room, error);
}
