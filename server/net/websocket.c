#include "server/net/websocket.h"

#include "proto/base/digest.h"
#include "proto/base/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <wslay/wslay.h>

#define HANDSHAKE_GUID "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

enum {
    KEY_LENGTH = 24,
    FINAL_TEXT_FRAME = 0x80 | WSLAY_TEXT_FRAME,
    LENGTH_IN_2_BYTES = 126,
    LENGTH_IN_8_BYTES = 127,
};

struct websocket {
    wslay_event_context_ptr context;
    byte_queue *input, *output;
    byte_queue messages; // each is its size_t length, then its bytes
};

static ssize_t take_input(wslay_event_context_ptr context, uint8_t *into, size_t size, int flags, void *user)
{
    (void)flags;
    websocket *peer = user;
    // Stopping at a message lets its reader raise the limit before the next one is decoded.
    if (peer->input->size == 0 || peer->messages.size) {
        wslay_event_set_error(context, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    size = size < peer->input->size ? size : peer->input->size;
    memcpy(into, byte_queue_front(peer->input), size);
    byte_queue_drop(peer->input, size);
    return (ssize_t)size;
}

static ssize_t give_output(wslay_event_context_ptr context, const uint8_t *bytes, size_t size, int flags,
                           void *user)
{
    (void)context, (void)flags;
    byte_queue_add(((websocket *)user)->output, bytes, size);
    return (ssize_t)size;
}

static void on_message(wslay_event_context_ptr context, const struct wslay_event_on_msg_recv_arg *message,
                       void *user)
{
    websocket *peer = user;
    if (wslay_is_ctrl_frame(message->opcode)) {
        wslay_event_send(context);
        return;
    }
    byte_queue_add(&peer->messages, &message->msg_length, sizeof message->msg_length);
    byte_queue_add(&peer->messages, message->msg, message->msg_length);
}

static bool has_header(const http_request *request, const char *name, const char *value)
{
    const char *found = http_header(request, name);
    return found && strcasecmp(found, value) == 0;
}

bool websocket_is_requested(const http_request *request)
{
    return request->upgrade && has_header(request, "Upgrade", "websocket");
}

static bool is_token(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)text[i]) && !strchr("!#$%&'*+-.^_`|~", text[i]))
            return false;
    return true;
}

// A browser gives up unless one of those that it asked for is named (RFC 6455, 4.1), and toolkits ask for
// names of their own, such as "binary". So failing ours, the first is taken as another name for it.
static void write_subprotocol(byte_queue *output, const http_request *request)
{
    http_list chosen = {0};
    for (http_list list = {request, "Sec-WebSocket-Protocol"}; http_list_next(&list);)
        if (http_list_item_is(&list, WEBSOCKET_SUBPROTOCOL) ||
            (!chosen.item && is_token(list.item, list.length)))
            chosen = list;
    if (chosen.item)
        byte_queue_printf(output, "Sec-WebSocket-Protocol: %.*s\r\n", (int)chosen.length, chosen.item);
}

static void write_handshake(byte_queue *output, const http_request *request, const char *key)
{
    char salted[KEY_LENGTH + sizeof HANDSHAKE_GUID];
    snprintf(salted, sizeof salted, "%.*s%s", KEY_LENGTH, key, HANDSHAKE_GUID);
    uint8_t digest[SHA1_BYTES];
    char proof[BASE64_LENGTH(SHA1_BYTES) + 1];
    digest_sha1(digest, salted);
    base64_write(proof, digest, sizeof digest);
    byte_queue_printf(output,
                      "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                      "Sec-WebSocket-Accept: %s\r\n",
                      proof);
    write_subprotocol(output, request);
    byte_queue_add_text(output, "\r\n");
}

websocket *websocket_accept(const http_request *request, byte_queue *input, byte_queue *output)
{
    const char *key = http_header(request, "Sec-WebSocket-Key");
    if (strcmp(request->method, "GET") != 0 || !has_header(request, "Sec-WebSocket-Version", "13") || !key ||
        strlen(key) != KEY_LENGTH)
        return NULL;
    write_handshake(output, request, key);

    websocket *peer = allocate(1, sizeof *peer);
    *peer = (websocket){.input = input, .output = output};
    struct wslay_event_callbacks callbacks = {
        .recv_callback = take_input, .send_callback = give_output, .on_msg_recv_callback = on_message};
    if (wslay_event_context_server_init(&peer->context, &callbacks, peer) != 0)
        out_of_memory();
    return peer;
}

void websocket_destroy(websocket *peer)
{
    if (!peer)
        return;
    wslay_event_context_free(peer->context);
    byte_queue_free(&peer->messages);
    free(peer);
}

// wslay stops reading at a close or a fault, and queues a close frame that says which.
static websocket_status why_reading_stopped(websocket *peer)
{
    wslay_event_send(peer->context);
    if (wslay_event_get_close_received(peer->context))
        return WEBSOCKET_CLOSED;
    bool too_long = wslay_event_get_status_code_sent(peer->context) == WSLAY_CODE_MESSAGE_TOO_BIG;
    return too_long ? WEBSOCKET_TOO_LONG : WEBSOCKET_BROKEN;
}

websocket_status websocket_next(websocket *peer, size_t max_size, const char **message, size_t *size)
{
    byte_queue_trim(&peer->messages);
    if (peer->messages.size == 0 && peer->input->size) {
        wslay_event_config_set_max_recv_msg_length(peer->context, max_size);
        if (wslay_event_recv(peer->context) != 0)
            return WEBSOCKET_BROKEN;
    }
    if (peer->messages.size == 0)
        return wslay_event_want_read(peer->context) ? WEBSOCKET_WAITING : why_reading_stopped(peer);
    memcpy(size, byte_queue_front(&peer->messages), sizeof *size);
    *message = byte_queue_front(&peer->messages) + sizeof *size;
    byte_queue_drop(&peer->messages, sizeof *size + *size);
    return WEBSOCKET_MESSAGE;
}

// The header is written here because wslay's queue would allocate and copy every snapshot once more.
size_t websocket_header(const websocket *peer, uint8_t header[WEBSOCKET_MAX_HEADER_BYTES], size_t size)
{
    if (!wslay_event_get_write_enabled(peer->context))
        return 0;
    size_t length_bytes = size < LENGTH_IN_2_BYTES ? 0 : size <= UINT16_MAX ? 2 : 8;
    header[0] = FINAL_TEXT_FRAME;
    header[1] = length_bytes == 0 ? (uint8_t)size : length_bytes == 2 ? LENGTH_IN_2_BYTES : LENGTH_IN_8_BYTES;
    for (size_t i = 0; i < length_bytes; i++)
        header[2 + i] = (uint8_t)((uint64_t)size >> 8 * (length_bytes - 1 - i));
    return 2 + length_bytes;
}

void websocket_close(websocket *peer)
{
    wslay_event_queue_close(peer->context, WSLAY_CODE_NORMAL_CLOSURE, NULL, 0);
    wslay_event_send(peer->context);
}
