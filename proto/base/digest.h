// Cryptographic hashes and base64. They are Nettle's, which costs a process 3 MB less than OpenSSL's.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SHA1_BYTES 20
#define SHA256_BYTES 32
#define BASE64_LENGTH(size) (((size) + 2) / 3 * 4)

void digest_sha1(uint8_t digest[SHA1_BYTES], const char *text);
void digest_sha256(uint8_t digest[SHA256_BYTES], const char *text);
void digest_sha256_bytes(uint8_t digest[SHA256_BYTES], const void *bytes, size_t size);
void digest_hmac_sha256(uint8_t digest[SHA256_BYTES], const char *key, const char *text, size_t size);
// Takes the same time wherever they differ.
bool digests_are_equal(const void *a, const void *b, size_t size);

// Writes two lower-case digits a byte, and a zero.
void hex_write(char *text, const void *bytes, size_t size);

// Writes BASE64_LENGTH(size) characters and a zero, and returns that length.
size_t base64_write(char *text, const void *bytes, size_t size);
// `bytes` has room for `length` of them. False unless `text` is padded base64.
bool base64_read(void *bytes, size_t *size, const char *text, size_t length);
