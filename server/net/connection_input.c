#include "server/net/connection_internal.h"

#include "proto/base/memory_guard.h"
#include "server/net/socket.h"
#include "server/ops/counters.h"

#include <stdlib.h>

enum {
    READ_BYTES = 65536, // at a turn, so that a flood starves nobody
    BYTES_PER_MESSAGE = 1024,
    MAX_UNSENT_PONG_BYTES = 65536,
    MAX_DISCARDED_BYTES = 1 << 20,
};

static void answer_request(connection *client, const http_request *request)
{
    http_response response = {.status = 200};
    FREE_ON_UNWIND(response.to_free);
    http_request routed = *request;
    routed.client = connection_address(client);
    routed.is_foreign = !origin_is_allowed(&client->stream.options->origins, request);
    if (!client->handler->route(client->user, &routed, &response))
        http_reply_text(&response, 404, "not found\n");
    stream_respond(&client->stream, request, &response);
    free(response.to_free);
    client->began_ms = client->wrote_ms = connection_now_ms(client);
    if (!request->keep_alive)
        client->last_answer = true;
}

// False, having ended the connection, if that was too much.
static bool spend(connection *client, double messages)
{
    double rate = client->limits.messages_per_second;
    client->allowance -= messages;
    if ((rate == 0 || client->allowance >= 0) && client->pong_bytes <= MAX_UNSENT_PONG_BYTES)
        return true;
    wire_error error;
    wire_fail(&error, "rate_limited", "at most %.0f messages a second, and each KiB counts as one more",
              rate);
    connection_fail(client, &error, 429);
    return false;
}

static void handle(connection *client, stream_event_type type, const stream_event *event)
{
    if (type == STREAM_PROXIED) {
        connection_admit_address(client);
    } else if (type == STREAM_TLS) {
        connection_start_tls(client);
    } else if (type == STREAM_CLOSED) {
        connection_lose(client, "closed");
    } else if (type == STREAM_FAULT) {
        connection_fail(client, &event->error, event->http_status);
    } else if (client->rejection) {
        connection_fail(client, client->rejection, 503);
    } else if (type == STREAM_REQUEST) {
        answer_request(client, event->request);
    } else {
        counter_add(COUNTER_RECEIVED_MESSAGES, 1);
        client->handler->message(client->user, client, event->text, event->size);
    }
}

// One HTTP answer at a time, so that a client cannot pile them up.
bool connection_is_ready(const connection *client)
{
    if (client->stream.protocol == STREAM_HTTP)
        return client->stream.output.size == 0 && !client->last_answer;
    return !client->handler->is_ready || client->handler->is_ready(client->user);
}

static void handle_input(void *argument)
{
    connection *client = argument;
    while (client->state == CONNECTION_OPEN) {
        connection_set_paused(client, !connection_is_ready(client));
        if (client->paused)
            return;
        stream_event event;
        size_t unsent = client->stream.output.size;
        stream_event_type type = stream_next(&client->stream, &event);
        if (client->stream.output.size > unsent) {
            client->pong_bytes += client->stream.output.size - unsent;
            connection_mark_dirty(client);
        }
        if (!spend(client, type != STREAM_WAITING) || type == STREAM_WAITING)
            break;
        handle(client, type, &event);
    }
    byte_queue_trim(&client->stream.input);
}

// The stream may have stopped in the middle of a message, so nothing more is read from it.
static void refuse_for_memory(connection *client)
{
    byte_queue_free(&client->stream.input);
    if (client->state == CONNECTION_OPEN)
        connection_fail(client, count_memory_shortage(), 503);
}

void connection_handle_input(connection *client)
{
    if (!memory_try(handle_input, client))
        refuse_for_memory(client);
}

typedef struct received {
    connection *client;
    const char *bytes;
    size_t size;
} received;

static void take_input(void *argument)
{
    const received *input = argument;
    connection_add_input(input->client, input->bytes, input->size);
    handle_input(input->client);
}

static void earn_allowance(connection *client)
{
    uint64_t now_ms = uv_now(client->io->loop);
    double rate = client->limits.messages_per_second;
    double most = rate * (CONNECTION_BURST_SECONDS + (double)reactor_recent_lost_ms(client->io) / 1000);
    double earned = client->allowance + rate * (double)(now_ms - client->earned_ms) / 1000;
    client->allowance = earned < most ? earned : most;
    client->earned_ms = now_ms;
    client->heard_ms = connection_now_ms(client);
}

bool connection_count_datagram(connection *client, size_t size)
{
    double cost = 1 + (double)size / BYTES_PER_MESSAGE;
    earn_allowance(client);
    // Half is kept for the stream, where going over ends the connection.
    double kept = client->limits.messages_per_second * CONNECTION_BURST_SECONDS / 2;
    if (kept > 0 && client->allowance - cost < kept)
        return false;
    client->allowance -= cost;
    return true;
}

static bool outlasts_input(const connection *client)
{
    return client->state == CONNECTION_OPEN && client->stream.protocol == STREAM_LINES &&
           client->handler->outlasts_input && client->handler->outlasts_input(client->user);
}

void connection_read(connection *client)
{
    char bytes[READ_BYTES];
    ssize_t size = socket_read(client->socket_fd, bytes, sizeof bytes);
    if (size > 0 && client->state == CONNECTION_CLOSING)
        client->discarded_bytes += (size_t)size;
    if (size < 0 || client->discarded_bytes > MAX_DISCARDED_BYTES) {
        client->input_ended = true;
        if (!outlasts_input(client))
            connection_lose(client, "closed");
        connection_mark_dirty(client);
    } else if (size > 0 && client->state == CONNECTION_OPEN) {
        earn_allowance(client);
        client->allowance -= (double)size / BYTES_PER_MESSAGE;
        if (!memory_try(take_input, &(received){client, bytes, (size_t)size}))
            refuse_for_memory(client);
    }
}
