// The server's side of a WebSocket, between two queues of bytes.
#pragma once

#include "server/net/byte_queue.h"
#include "server/net/http.h"

#include <stdint.h>

#define WEBSOCKET_MAX_HEADER_BYTES 10
#define WEBSOCKET_SUBPROTOCOL "orrery"

typedef struct websocket websocket;

typedef enum websocket_status {
    WEBSOCKET_WAITING,
    WEBSOCKET_MESSAGE,
    WEBSOCKET_CLOSED, // by the client
    WEBSOCKET_TOO_LONG,
    WEBSOCKET_BROKEN,
} websocket_status;

bool websocket_is_requested(const http_request *request);

// Writes the handshake's answer to `output`. Returns NULL, having written nothing, if the request is not a
// valid one. Both queues must outlive the result.
websocket *websocket_accept(const http_request *request, byte_queue *input, byte_queue *output);
void websocket_destroy(websocket *peer);

// A message lasts until the next call. Pings are answered on the way.
websocket_status websocket_next(websocket *peer, size_t max_size, const char **message, size_t *size);

// Writes what goes before a text message of that size, and returns its length: 0 if no more may be sent.
size_t websocket_header(const websocket *peer, uint8_t header[WEBSOCKET_MAX_HEADER_BYTES], size_t size);
void websocket_close(websocket *peer);
