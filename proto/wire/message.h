// What all of a client's messages share: one JSON object with a `type`.
#pragma once

#include "proto/json/reader.h"
#include "proto/wire/hello.h"

// Far past any world, and small enough that squares of distances stay finite.
#define WIRE_MAX_COORDINATE 1e12

typedef enum wire_type {
    WIRE_HELLO,
    WIRE_INPUT,
    WIRE_VIEW,
    WIRE_IMAGE,
    WIRE_PING,
    WIRE_MESSAGE,
    WIRE_COMMAND,
    WIRE_QUERY,
    WIRE_BYE,
    WIRE_DONE,
    WIRE_RENAME,
    WIRE_TYPE_COUNT,
} wire_type;

extern const char *const wire_type_names[WIRE_TYPE_COUNT + 1];

// NULL on failure. Free the object with cJSON_Delete.
cJSON *wire_parse(const char *text, size_t size, wire_type *type, wire_error *error);

// Turns the failure of a reader into a bad_field. Always false.
bool wire_bad_field(const json_reader *in, wire_error *error);

// Changes the fields that the reader's root names. On failure `view` is as it was.
bool wire_read_view(const json_reader *in, wire_view *view);

bool wire_read_digest(const json_reader *in, const char *key, wire_digest *digest);
