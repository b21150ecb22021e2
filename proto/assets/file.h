// The files that a scenario is made from, as editors and exporters leave them.
#pragma once

#include "proto/json/reader.h"

#define ASSET_MAX_BYTES (256u << 20)

// Has a zero after its last byte. Free `bytes`.
typedef struct byte_buffer {
    char *bytes;
    size_t size;
} byte_buffer;

// A NULL path is standard input. The error gives the cause, and not the path.
bool read_file(const char *path, byte_buffer *contents, json_error *error);

// Until it is called with NULL, this thread's read_file tells `observe` of each path before it opens it.
void observe_reads(void (*observe)(void *user, const char *path), void *user);

bool names_same_file(const char *a, const char *b);

// The path of `name` as the file at `path` means it. Backslashes count as slashes. Free the result.
char *path_beside(const char *path, const char *name);

// UTF-8 or UTF-16, with or without a byte order mark and with any line ends, as UTF-8 with \n. Free the text
// whatever the result.
bool decode_text(const char *bytes, size_t size, byte_buffer *text, json_error *error);

// Turns comments and trailing commas in JSON into spaces, so that every value keeps its line.
bool blank_json_extras(byte_buffer *text, json_error *error);

// False, with nothing to free, unless `text` is base64.
bool decode_base64(const char *text, byte_buffer *decoded);
byte_buffer encode_base64(const void *bytes, size_t size);
