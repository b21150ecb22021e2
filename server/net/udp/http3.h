// As much of HTTP/3 (RFC 9114) as opens one WebTransport session, with no QUIC: it is fed streams' bytes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HTTP3_MAX_STREAM_BYTES 8192 // that a client may send on one stream, in all
#define HTTP3_MAX_UNI_STREAMS 8
#define HTTP3_MAX_VALUE_BYTES 300

enum {
    HTTP3_NO_ERROR = 0x100,
    HTTP3_INTERNAL_ERROR = 0x102,
    HTTP3_STREAM_CREATION_ERROR = 0x103,
    HTTP3_CLOSED_CRITICAL_STREAM = 0x104,
    HTTP3_FRAME_UNEXPECTED = 0x105,
    HTTP3_FRAME_ERROR = 0x106,
    HTTP3_EXCESSIVE_LOAD = 0x107,
    HTTP3_SETTINGS_ERROR = 0x109,
    HTTP3_MISSING_SETTINGS = 0x10a,
    HTTP3_MESSAGE_ERROR = 0x10e,
    HTTP3_DECOMPRESSION_FAILED = 0x200,
};

typedef enum http3_field {
    HTTP3_METHOD,
    HTTP3_PROTOCOL,
    HTTP3_AUTHORITY,
    HTTP3_PATH,
    HTTP3_ORIGIN,
    HTTP3_FIELD_COUNT,
} http3_field;

typedef struct http3_stream {
    uint8_t *bytes;
    size_t size, used;
} http3_stream;

// Start from zeroes. The request is on stream 0.
typedef struct http3_reader {
    http3_stream streams[1 + HTTP3_MAX_UNI_STREAMS];
    const http3_stream *control;
    bool has_settings, takes_datagrams;
    bool has_request;
    char fields[HTTP3_FIELD_COUNT][HTTP3_MAX_VALUE_BYTES + 1]; // empty if absent
} http3_reader;

// Returns 0, or the code to close the connection with. The end of the request is HTTP3_NO_ERROR.
uint64_t http3_read(http3_reader *reader, int64_t stream_id, const uint8_t *bytes, size_t size, bool is_last);
void http3_reader_free(http3_reader *reader);

// The ticket in a request for a WebTransport session, or NULL if it is anything else.
const char *http3_find_ticket(const http3_reader *reader);

// Returns the length of the prefix that marks a datagram as the session's (RFC 9297), or 0 if it has none.
size_t http3_datagram_prefix(const uint8_t *bytes, size_t size);

typedef struct http3_bytes {
    const uint8_t *bytes;
    size_t size;
} http3_bytes;

// What the server writes. All of it is static.
extern const http3_bytes http3_control_stream, http3_accepted, http3_forbidden, http3_not_found;
