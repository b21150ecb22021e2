// The input is tried as a token, which must fail, and then signed, which reaches the reader of claims.
#include "proto/base/digest.h"
#include "server/auth/access.h"

#include <stdlib.h>
#include <string.h>

#define KEY "a secret for the fuzzer, of enough bytes"
#define HS256_HEADER "eyJhbGciOiJIUzI1NiJ9."

static const access_policy policy = {
    .keys = {{KEY}, 1}, .audiences = {{"game"}, 1}, .default_room = DEFAULT_ROOM};

static void append_base64url(char *token, const uint8_t *bytes, size_t size)
{
    char *end = token + strlen(token);
    base64_write(end, bytes, size);
    end[strcspn(end, "=")] = 0;
    for (; (end = strpbrk(end, "+/")); end++)
        *end = *end == '+' ? '-' : '_';
}

static bool sign_and_admit(wire_hello *hello)
{
    uint8_t mac[SHA256_BYTES];
    size_t length = strlen(hello->token);
    digest_hmac_sha256(mac, KEY, hello->token, length);
    memcpy(hello->token + length, ".", 2);
    append_base64url(hello->token, mac, sizeof mac);
    return access_admit(&policy, hello, 1000, &(access_grant){0}, &(wire_error){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > WIRE_MAX_TOKEN_BYTES * 2 / 3)
        return 0;
    wire_hello raw = {0}, claimed = {.token = HS256_HEADER};
    memcpy(raw.token, data, size);
    if (access_admit(&policy, &raw, 1000, &(access_grant){0}, &(wire_error){0}))
        abort();
    sign_and_admit(&raw);
    append_base64url(claimed.token, data, size);
    if (sign_and_admit(&claimed) && (claimed.role >= WIRE_ROLE_COUNT || strpbrk(claimed.room, "/.<\"")))
        abort();
    return 0;
}
