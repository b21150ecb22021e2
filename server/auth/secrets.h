// The keys that sign and check tokens. They are never printed.
#pragma once

#include "proto/json/reader.h"

#define SECRET_MIN_BYTES 32
#define SECRET_MAX_BYTES 1024
#define MAX_SECRETS 8
#define SECRET_FILE_MAX_BYTES 65536

// The first signs, and any of them checks, so that one can be replaced while its tokens are still in use.
typedef struct secrets {
    char keys[MAX_SECRETS][SECRET_MAX_BYTES + 1];
    size_t count;
    // A key's whole line, if that had spaces or a comment round it: a login service may sign with either.
    char untrimmed[MAX_SECRETS][SECRET_MAX_BYTES + 1];
    char warning[256]; // about a line that could be read two ways, or empty
} secrets;

// Reads one a line from the file, skipping comments, or with a NULL path $ORRERY_SECRET and
// $ORRERY_OLD_SECRET, which may both be unset. On failure `loaded` is unchanged.
bool secrets_load(secrets *loaded, const char *path, json_error *error);
// The same, for the contents of the file. On failure `found` is of no use.
bool secrets_parse(secrets *found, const char *bytes, size_t size, const char *path, json_error *error);
