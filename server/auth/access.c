#include "server/auth/access.h"

#include "proto/base/digest.h"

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

static bool admit_guest(const access_policy *policy, wire_hello *hello, wire_error *error)
{
    if (hello->role == WIRE_REFEREE && policy->keys.count == 0)
        return wire_fail(error, "unauthorized", "a referee needs a token, but the server has no secret");
    if (hello->role == WIRE_REFEREE || (policy->keys.count && !policy->allow_guests))
        return wire_fail(error, "unauthorized", "a %s needs a token here", wire_role_names[hello->role]);
    if (hello->role != WIRE_PLAYER)
        hello->resume[0] = 0;
    hello->token[0] = 0; // nothing has checked it, so no referee may be shown its claims
    return true;
}

static bool apply_claims(const token_claims *claims, wire_hello *hello, wire_error *error)
{
    if (claims->role == TOKEN_ADMIN || (hello->has_role && (int32_t)hello->role != claims->role))
        return wire_fail(error, "unauthorized", "the token is for the role %s",
                         token_role_names[claims->role]);
    hello->role = (wire_role)claims->role;
    if (claims->name[0])
        memcpy(hello->name, claims->name, sizeof hello->name);
    if (!hello->room[0] && strcmp(claims->room, TOKEN_ANY_ROOM) != 0)
        memcpy(hello->room, claims->room, sizeof hello->room);
    return token_opens_room(claims, hello->room, error);
}

static void name_room(const access_policy *policy, wire_hello *hello)
{
    if (!hello->room[0])
        snprintf(hello->room, sizeof hello->room, "%s", policy->default_room);
}

// A referee or spectator has no entity to keep a secret with. Its secret is a MAC of its room and token,
// which needs no state and so outlasts a restart. Returns whether the hello had it already.
static bool issue_resume_secret(const char *key, wire_hello *hello)
{
    char text[sizeof hello->room + sizeof hello->token + 16], secret[sizeof hello->resume];
    uint8_t mac[SHA256_BYTES];
    snprintf(text, sizeof text, "resume\n%s\n%s", hello->room, hello->token);
    digest_hmac_sha256(mac, key, text, strlen(text));
    hex_write(secret, mac, WIRE_RESUME_DIGITS / 2);
    bool shown = digests_are_equal(secret, hello->resume, sizeof secret);
    memcpy(hello->resume, secret, sizeof secret);
    return shown;
}

static access_grant grant_of(const char *token, const token_claims *claims)
{
    access_grant grant = {
        .is_personal = claims->name[0], .has_audience = claims->has_audience, .expires = claims->expires};
    uint8_t digest[SHA256_BYTES];
    digest_sha256(digest, token);
    memcpy(&grant.token_key, digest, sizeof grant.token_key);
    return grant;
}

static bool admit_bearer(const access_policy *policy, wire_hello *hello, double now, access_grant *grant,
                         wire_error *error)
{
    token_claims claims;
    if (!token_read(hello->token, &policy->keys, &policy->audiences, &claims, error) ||
        !apply_claims(&claims, hello, error))
        return false;
    name_room(policy, hello);
    *grant = grant_of(hello->token, &claims);

    // A match may outlast the token that let a client in. A player's secret is checked by its room.
    if (hello->role == WIRE_PLAYER)
        return hello->resume[0] || token_is_current(&claims, now, error);
    grant->is_expired = now >= claims.expires;
    return issue_resume_secret(claims.key, hello) || token_is_current(&claims, now, error);
}

bool access_admit(const access_policy *policy, wire_hello *hello, double now, access_grant *grant,
                  wire_error *error)
{
    *grant = (access_grant){0};
    bool bearer = hello->token[0] && policy->keys.count;
    if (bearer ? !admit_bearer(policy, hello, now, grant, error) : !admit_guest(policy, hello, error))
        return false;
    name_room(policy, hello);
    return check_room_name(hello->room, error);
}

bool access_admit_request(const access_policy *policy, const char *token, double now, token_claims *claims,
                          access_grant *grant, wire_error *error)
{
    *grant = (access_grant){0};
    *claims = (token_claims){.room = TOKEN_ANY_ROOM, .role = WIRE_PLAYER};
    if (!token || policy->keys.count == 0)
        return policy->keys.count == 0 || policy->allow_guests ||
               wire_fail(error, "unauthorized", "send a token as \"Authorization: Bearer TOKEN\"");
    if (!token_read(token, &policy->keys, &policy->audiences, claims, error))
        return false;
    *grant = grant_of(token, claims);
    return token_is_current(claims, now, error);
}
