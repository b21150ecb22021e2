#include "server/auth/token.h"

#include "proto/base/digest.h"

#include <stdio.h>
#include <string.h>

#define SIGNATURE_LENGTH 43
#define MAX_PART_BYTES (WIRE_MAX_TOKEN_BYTES + 4)

const char *const token_role_names[] = {"player", "spectator", "referee", "admin", NULL};

static void swap_characters(char *text, const char *from, const char *to)
{
    for (; (text = strpbrk(text, from)); text++)
        *text = to[strchr(from, *text) - from];
}

static size_t encode_base64url(char *text, const void *bytes, size_t size)
{
    base64_write(text, bytes, size);
    swap_characters(text, "+/", "-_");
    return strcspn(text, "=");
}

static void append_base64url(json_writer *out, const void *bytes, size_t size)
{
    char text[MAX_PART_BYTES];
    json_append(out, text, encode_base64url(text, bytes, size));
}

static cJSON *parse_base64url(const char *text, size_t length)
{
    char padded[MAX_PART_BYTES], bytes[MAX_PART_BYTES];
    int padding = (int)(4 - length % 4) % 4;
    snprintf(padded, sizeof padded, "%.*s%.*s", (int)length, text, padding, "===");
    swap_characters(padded, "-_", "+/");
    size_t size;
    json_error error;
    return base64_read(bytes, &size, padded, strlen(padded)) ? json_parse(bytes, size, &error) : NULL;
}

void token_sign(json_writer *out, const secrets *keys, const token_claims *claims, const char *audience)
{
    static const char header[] = "{\"alg\":\"HS256\",\"typ\":\"JWT\"}";
    json_writer payload = {0};
    json_begin_object(&payload, NULL);
    json_string(&payload, "room", claims->room);
    json_string(&payload, "role", token_role_names[claims->role]);
    if (claims->name[0])
        json_string(&payload, "name", claims->name);
    if (claims->subject)
        json_string(&payload, "sub", claims->subject);
    if (audience)
        json_string(&payload, "aud", audience);
    json_int(&payload, "exp", (int64_t)claims->expires);
    json_end_object(&payload);

    size_t start = out->size;
    append_base64url(out, header, strlen(header));
    json_append(out, ".", 1);
    append_base64url(out, payload.text, payload.size);
    uint8_t mac[SHA256_BYTES];
    digest_hmac_sha256(mac, keys->keys[0], out->text + start, out->size - start);
    json_append(out, ".", 1);
    append_base64url(out, mac, sizeof mac);
    json_writer_free(&payload);
}

static bool is_signed(const char *token, const char *last_dot, const char *key)
{
    uint8_t mac[SHA256_BYTES];
    char expected[SIGNATURE_LENGTH + 2];
    digest_hmac_sha256(mac, key, token, (size_t)(last_dot - token));
    encode_base64url(expected, mac, sizeof mac);
    return digests_are_equal(expected, last_dot + 1, SIGNATURE_LENGTH);
}

static const char *find_signing_key(const char *token, const char *last_dot, const secrets *keys)
{
    for (size_t i = 0; i < keys->count && strlen(last_dot + 1) == SIGNATURE_LENGTH; i++) {
        if (is_signed(token, last_dot, keys->keys[i]))
            return keys->keys[i];
        if (keys->untrimmed[i][0] && is_signed(token, last_dot, keys->untrimmed[i]))
            return keys->untrimmed[i];
    }
    return NULL;
}

static bool is_hs256(const char *text, size_t length)
{
    cJSON *header = parse_base64url(text, length);
    const char *algorithm = cJSON_GetStringValue(json_get(header, "alg"));
    bool understood = algorithm && strcmp(algorithm, "HS256") == 0 && !json_get(header, "crit");
    cJSON_Delete(header);
    return understood;
}

// Login services write null for what an account lacks.
static const cJSON *optional_claim(const cJSON *payload, const char *name)
{
    const cJSON *claim = json_get(payload, name);
    return cJSON_IsNull(claim) ? NULL : claim;
}

static bool read_claims(const cJSON *payload, token_claims *claims, json_error *error)
{
    json_reader in = {.root = payload, .error = error};
    const char *room = "", *name = "";
    *claims = (token_claims){.role = WIRE_PLAYER, .has_audience = optional_claim(payload, "aud")};
    if (!json_require(&in, payload, "exp") || !json_require(&in, payload, "room") ||
        !json_read_double(&in, json_get(payload, "exp"), 0, 1e11, &claims->expires) ||
        !json_read_double(&in, optional_claim(payload, "nbf"), 0, 1e11, &claims->not_before) ||
        !json_read_string(&in, json_get(payload, "room"), WIRE_MAX_NAME_BYTES, &room) ||
        !json_read_string(&in, optional_claim(payload, "name"), WIRE_MAX_NAME_BYTES, &name) ||
        !json_read_choice(&in, optional_claim(payload, "role"), token_role_names, &claims->role))
        return false;
    snprintf(claims->room, sizeof claims->room, "%s", room);
    snprintf(claims->name, sizeof claims->name, "%s", name);
    make_printable(claims->room);
    make_printable(claims->name);
    return true;
}

static bool is_one_of(const cJSON *value, const option_texts *audiences)
{
    for (size_t i = 0; cJSON_IsString(value) && i < audiences->count; i++)
        if (strcmp(value->valuestring, audiences->items[i]) == 0)
            return true;
    return false;
}

// The claim is one string or a list of them.
static bool check_audience(const cJSON *claim, const option_texts *audiences, json_error *error)
{
    bool named = !claim || audiences->count == 0 || is_one_of(claim, audiences);
    for (const cJSON *item = claim && cJSON_IsArray(claim) ? claim->child : NULL; item; item = item->next)
        named = named || is_one_of(item, audiences);
    return named || json_error_set(error, ORR_INVALID, "aud names no --audience of this server");
}

bool token_read(const char *token, const secrets *keys, const option_texts *audiences, token_claims *claims,
                wire_error *error)
{
    const char *first_dot = strchr(token, '.'), *last_dot = strrchr(token, '.');
    if (keys->count == 0)
        return wire_fail(error, "unauthorized", "the server has no secret to check tokens with");
    if (!first_dot || first_dot == last_dot || strlen(token) > WIRE_MAX_TOKEN_BYTES)
        return wire_fail(error, "unauthorized", "the token is not a JWT");
    const char *key = find_signing_key(token, last_dot, keys);
    if (!key || !is_hs256(token, (size_t)(first_dot - token)))
        return wire_fail(error, "unauthorized", "the token is not signed by this server's secret with HS256");

    cJSON *payload = parse_base64url(first_dot + 1, (size_t)(last_dot - first_dot - 1));
    json_error problem = {.message = "not a JSON object"};
    bool ok = cJSON_IsObject(payload) && read_claims(payload, claims, &problem) &&
              check_audience(optional_claim(payload, "aud"), audiences, &problem);
    claims->key = key;
    cJSON_Delete(payload);
    return ok || wire_fail(error, "unauthorized", "the token's claims: %.200s", problem.message);
}

void token_write_claims(json_writer *out, const char *token)
{
    const char *first_dot = strchr(token, '.'), *last_dot = strrchr(token, '.');
    if (first_dot == last_dot)
        return;
    cJSON *payload = parse_base64url(first_dot + 1, (size_t)(last_dot - first_dot - 1));
    if (cJSON_IsObject(payload))
        json_tree(out, NULL, payload);
    cJSON_Delete(payload);
}

bool token_is_current(const token_claims *claims, double now, wire_error *error)
{
    if (now >= claims->expires)
        return wire_fail(error, "unauthorized", "the token has expired");
    return now + TOKEN_CLOCK_SKEW_SECONDS >= claims->not_before ||
           wire_fail(error, "unauthorized", "the token is not valid yet");
}

bool token_opens_room(const token_claims *claims, const char *room_name, wire_error *error)
{
    return strcmp(claims->room, TOKEN_ANY_ROOM) == 0 || strcmp(claims->room, room_name) == 0 ||
           wire_fail(error, "unauthorized", "the token is for another room");
}
