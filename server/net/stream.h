// One connection's bytes, with no socket: a proxy's header, then JSON lines, HTTP or a WebSocket.
#pragma once

#include "proto/wire/hello.h"
#include "server/net/address.h"
#include "server/net/http_reader.h"
#include "server/net/origin.h"
#include "server/net/shared_output.h"
#include "server/net/websocket.h"

#include <sys/uio.h>

typedef struct stream_options {
    bool proxied;   // a PROXY header comes first
    bool http_only; // no lines and no WebSockets
    origin_policy origins;
    const struct keyring *keys; // NULL if it has no certificate
    bool tls_only;
} stream_options;

typedef enum stream_protocol {
    STREAM_UNDECIDED,
    STREAM_LINES,
    STREAM_HTTP,
    STREAM_WEBSOCKET,
} stream_protocol;

// Start from zeroes and set the first three. Add what arrives to `input`, and send what is in `output`.
typedef struct stream {
    const stream_options *options;
    size_t max_message_bytes;
    address client; // a proxy's header replaces it
    byte_queue input, output;
    shared_output shared; // what goes between the bytes of `output`
    stream_protocol protocol;
    bool past_proxy_header, encrypted;
    char *origin;    // of the page that opened the WebSocket, or NULL
    size_t searched; // bytes of input known to hold no newline
    http_reader *http;
    websocket *websocket;
} stream;

typedef enum stream_event_type {
    STREAM_WAITING,
    STREAM_PROXIED, // `client` is now known
    STREAM_TLS,     // `input` begins a handshake: take it out, and from now on add what TLS decrypts
    STREAM_MESSAGE,
    STREAM_REQUEST, // to be answered with stream_respond
    STREAM_CLOSED,
    STREAM_FAULT, // to be answered with stream_refuse, and read no further
} stream_event_type;

// What it points to lasts until `input` is added to or read again.
typedef struct stream_event {
    const char *text;
    size_t size;
    const http_request *request;
    wire_error error;
    int http_status;
} stream_event;

stream_event_type stream_next(stream *from, stream_event *event);

// A message as it goes on the wire, with no copy made of it.
typedef struct framed_message {
    struct iovec parts[2];
    uint8_t header[WEBSOCKET_MAX_HEADER_BYTES];
} framed_message;

void stream_frame(const stream *to, framed_message *framed, const char *text, size_t size);
// Adds it to `output`, but for the bytes that have been written already.
void stream_queue(stream *to, const framed_message *framed, size_t written);
void stream_send(stream *to, const char *text, size_t size);
void stream_send_spliced(stream *to, const char *text, size_t size, const splice_list *splices);
void stream_respond(stream *to, const http_request *request, const http_response *response);
// A last word, in whichever protocol the client speaks.
void stream_refuse(stream *to, const wire_error *error, int http_status);
void stream_finish(stream *to);
void stream_free(stream *done);
