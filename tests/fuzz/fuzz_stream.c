// The first byte chooses the listener's options and the size of the pieces in which the rest arrives.
#include "server/net/stream.h"
#include "server/net/tls/keyring.h"

#include <stdlib.h>

enum {
    MAX_MESSAGE_BYTES = 200
};

static void answer(stream *peer, const http_request *request)
{
    http_response response = {0};
    const char *host = http_header(request, "Host");
    http_reply_text(&response, 200, host ? host : request->path);
    stream_respond(peer, request, &response);
    if (request->body_size > HTTP_MAX_BODY_BYTES || request->body[request->body_size] != 0)
        abort();
}

// False once the stream has ended.
static bool echo(stream *peer)
{
    stream_event event;
    for (stream_event_type type; (type = stream_next(peer, &event)) != STREAM_WAITING;) {
        if (type == STREAM_MESSAGE && event.size > MAX_MESSAGE_BYTES)
            abort();
        if (type == STREAM_MESSAGE)
            stream_send(peer, event.text, event.size);
        if (type == STREAM_TLS) // what follows stands for what TLS would decrypt
            byte_queue_drop(&peer->input, 2);
        if (type == STREAM_REQUEST)
            answer(peer, event.request);
        if (type == STREAM_FAULT)
            stream_refuse(peer, &event.error, event.http_status);
        if (type == STREAM_FAULT || type == STREAM_CLOSED)
            return false;
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const allowed[] = {"https://game.example/"};
    static const keyring keys;
    if (size == 0)
        return 0;
    stream_options options = {
        data[0] & 1, data[0] & 2, {allowed, 1, data[0] & 4}, data[0] & 8 ? &keys : NULL, data[0] >= 224};
    stream peer = {.options = &options, .max_message_bytes = MAX_MESSAGE_BYTES};
    size_t piece = 1 + (size_t)(data[0] >> 3) * (data[0] >> 3);
    for (size_t at = 1; at < size; at += piece) {
        byte_queue_add(&peer.input, data + at, size - at < piece ? size - at : piece);
        if (!echo(&peer))
            break;
    }
    stream_finish(&peer);
    stream_free(&peer);
    return 0;
}
