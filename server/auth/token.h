// Join and admin tokens: JWTs signed with HS256.
#pragma once

#include "proto/json/writer.h"
#include "proto/wire/hello.h"
#include "server/auth/secrets.h"
#include "server/ops/option_values.h"

#define TOKEN_ANY_ROOM "*"
#define TOKEN_MAX_AUDIENCE_BYTES 256
// How far a login service's clock may run ahead of ours.
#define TOKEN_CLOCK_SKEW_SECONDS 60

// Roles are those of wire_role, and this one.
#define TOKEN_ADMIN WIRE_ROLE_COUNT
extern const char *const token_role_names[];

typedef struct token_claims {
    char room[WIRE_MAX_NAME_BYTES + 1];
    char name[WIRE_MAX_NAME_BYTES + 1]; // unless empty, replaces the hello's
    const char *subject;                // only for token_sign; or NULL
    int32_t role;
    double not_before, expires; // seconds since 1970
    const char *key;            // the secret that signed it
    bool has_audience;
} token_claims;

// Appends the token's text. There must be a secret. `audience` may be NULL.
void token_sign(json_writer *out, const secrets *keys, const token_claims *claims, const char *audience);

// Checks the signature and reads the claims. If there are `audiences`, an "aud" claim must name one of them
// (RFC 7519, 4.1.3). No error quotes the token.
bool token_read(const char *token, const secrets *keys, const option_texts *audiences, token_claims *claims,
                wire_error *error);
// Appends all the claims of a token that token_read has passed, as a JSON object. Nothing if it is empty.
void token_write_claims(json_writer *out, const char *token);
bool token_is_current(const token_claims *claims, double now, wire_error *error);
bool token_opens_room(const token_claims *claims, const char *room_name, wire_error *error);
