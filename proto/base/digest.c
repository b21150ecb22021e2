#include "proto/base/digest.h"

#include <nettle/base16.h>
#include <nettle/base64.h>
#include <nettle/hmac.h>
#include <nettle/memops.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <nettle/version.h>
#include <string.h>

#if NETTLE_VERSION_MAJOR >= 4
#define FINISH(function, context, size, digest) function(context, digest)
#else
#define FINISH(function, context, size, digest) function(context, size, digest)
#endif

void digest_sha1(uint8_t digest[SHA1_BYTES], const char *text)
{
    struct sha1_ctx context;
    sha1_init(&context);
    sha1_update(&context, strlen(text), (const uint8_t *)text);
    FINISH(sha1_digest, &context, SHA1_BYTES, digest);
}

void digest_sha256(uint8_t digest[SHA256_BYTES], const char *text)
{
    digest_sha256_bytes(digest, text, strlen(text));
}

void digest_sha256_bytes(uint8_t digest[SHA256_BYTES], const void *bytes, size_t size)
{
    struct sha256_ctx context;
    sha256_init(&context);
    sha256_update(&context, size, bytes);
    FINISH(sha256_digest, &context, SHA256_BYTES, digest);
}

void digest_hmac_sha256(uint8_t digest[SHA256_BYTES], const char *key, const char *text, size_t size)
{
    struct hmac_sha256_ctx context;
    hmac_sha256_set_key(&context, strlen(key), (const uint8_t *)key);
    hmac_sha256_update(&context, size, (const uint8_t *)text);
    FINISH(hmac_sha256_digest, &context, SHA256_BYTES, digest);
}

bool digests_are_equal(const void *a, const void *b, size_t size)
{
    return memeql_sec(a, b, size);
}

void hex_write(char *text, const void *bytes, size_t size)
{
    base16_encode_update(text, size, bytes);
    text[2 * size] = 0;
}

size_t base64_write(char *text, const void *bytes, size_t size)
{
    if (size)
        base64_encode_raw(text, size, bytes);
    text[BASE64_LENGTH(size)] = '\0';
    return BASE64_LENGTH(size);
}

bool base64_read(void *bytes, size_t *size, const char *text, size_t length)
{
    struct base64_decode_ctx context;
    base64_decode_init(&context);
    *size = length;
    return base64_decode_update(&context, size, bytes, length, text) && base64_decode_final(&context);
}
