// A client's first message, and the error that any message can get.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/orrery.h"

#define WIRE_PROTOCOL 1
#define WIRE_MAX_NAME_BYTES 128
#define WIRE_MAX_TOKEN_BYTES 4096
#define WIRE_RESUME_DIGITS 32
#define WIRE_DIGEST_DIGITS 64
#define WIRE_MAX_ERROR_BYTES 2048

typedef struct wire_error {
    const char *code; // static
    char message[256];
} wire_error;

typedef enum wire_role {
    WIRE_PLAYER,
    WIRE_SPECTATOR,
    WIRE_REFEREE,
    WIRE_ROLE_COUNT,
} wire_role;

extern const char *const wire_role_names[WIRE_ROLE_COUNT + 1];

// What a client wants to be sent. A `view` message changes it.
typedef struct wire_view {
    bool snapshots, deltas, compact, cameras, far_events, exact, debug, releases, inputs;
    double radius;        // 0 is the room's
    uint32_t limit;       // 0 is the room's
    uint32_t byte_budget; // a second, for the compact form; 0 is none
    orr_id follow;        // for those with no entity: the view's centre, unless 0
    bool has_center;
    orr_vec3 center;
} wire_view;

// The level that a client says it has. It may be empty.
typedef struct wire_digest {
    bool given;
    char text[WIRE_DIGEST_DIGITS + 1];
} wire_digest;

// Holds no pointers, so a copy can cross threads. A string that was not given is empty.
typedef struct wire_hello {
    char name[WIRE_MAX_NAME_BYTES + 1];
    char room[WIRE_MAX_NAME_BYTES + 1];
    char scenario[WIRE_MAX_NAME_BYTES + 1];
    char token[WIRE_MAX_TOKEN_BYTES + 1];
    char resume[WIRE_RESUME_DIGITS + 1];
    wire_role role;
    bool has_role;
    bool image;
    bool turns;
    bool datagrams; // it wants an offer
    wire_digest have_level, have_image;
    bool has_since;
    uint64_t since; // the last event that it has
    wire_view view;
} wire_hello;

// Anything but a sound hello of this protocol is an error.
bool wire_read_hello(const char *text, size_t size, wire_hello *hello, wire_error *error);

// Returns false, so that a check can end in `return wire_fail(...)`.
__attribute__((format(printf, 3, 4))) bool wire_fail(wire_error *error, const char *code, const char *format,
                                                     ...);

// Writes an error message, with no newline, and returns its length. `fatal` says that a close follows.
size_t wire_format_error(char text[WIRE_MAX_ERROR_BYTES], const wire_error *error, bool fatal);
