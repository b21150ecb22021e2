#include "server/net/connection_internal.h"

#include "proto/base/memory.h"
#include "server/net/socket.h"
#include "server/ops/counters.h"

#include <string.h>

// Less than this waits for reactor_flush, to share a write. More goes with no copy.
#define WRITE_AT_ONCE_BYTES 1024
#define MAX_PIECES 64 // in one write

void connection_close(connection *ending)
{
    if (ending->state != CONNECTION_OPEN)
        return;
    ending->state = CONNECTION_CLOSING;
    ending->began_ms = connection_now_ms(ending);
    connection_set_paused(ending, false);
    stream_finish(&ending->stream);
    connection_mark_dirty(ending);
}

void connection_abort(connection *ending)
{
    ending->broken = true;
    connection_mark_dirty(ending);
}

static void refuse(connection *ending, const wire_error *error, int http_status)
{
    count_refusal(error->code, error->message, connection_client(ending).text);
    stream_refuse(&ending->stream, error, http_status);
    connection_close(ending);
}

void connection_refuse(connection *ending, const wire_error *error)
{
    refuse(ending, error, 503);
}

void connection_lose(connection *client, const char *why)
{
    if (client->state != CONNECTION_OPEN)
        return;
    if (client->handler->lost)
        client->handler->lost(client->user, why);
    connection_close(client);
}

void connection_fail(connection *client, const wire_error *error, int http_status)
{
    refuse(client, error, http_status);
    if (client->handler->lost)
        client->handler->lost(client->user, error->code);
}

static void reject(connection *client, const wire_error *error)
{
    if (!client->rejection)
        client->rejection = memcpy(allocate(1, sizeof *error), error, sizeof *error);
    if (!quota_reject(client->quota, &client->slot)) {
        connection_refuse(client, error);
        client->input_ended = true;
    }
}

void connection_admit_address(connection *client)
{
    wire_error error;
    if (!client->rejection &&
        !quota_admit_address(client->quota, &client->slot, &client->stream.client, &error))
        reject(client, &error);
}

void connection_adopt(connection *adopted, const connection_handler *handler, void *user,
                      connection_limits limits)
{
    adopted->handler = handler;
    adopted->user = user;
    adopted->limits = limits;
    adopted->allowance = limits.messages_per_second * CONNECTION_BURST_SECONDS;
    adopted->stream.max_message_bytes = limits.message_bytes;
    connection_handle_input(adopted);
}

void connection_open(reactor *io, const connection_def *def, int socket_fd, const address *client)
{
    socket_tune(socket_fd);
    connection *opened = allocate(1, sizeof *opened);
    opened->socket_fd = socket_fd;
    opened->stream = (stream){.options = def->stream, .client = *client};
    opened->quota = def->quota;
    connection_enter(opened, io);
    connection_adopt(opened, def->handler, def->user, def->limits);

    wire_error error;
    if (!quota_admit(def->quota, &opened->slot, &error))
        reject(opened, &error);
    else if (!def->stream->proxied)
        connection_admit_address(opened);
}

static void on_left(uv_handle_t *poll)
{
    connection *moving = poll->data;
    moving->left(moving->user);
}

void connection_leave(connection *moving, void (*left)(void *user), void *user)
{
    moving->left = left;
    moving->user = user;
    reactor_remove(moving, on_left);
}

void connection_write(connection *client)
{
    byte_queue *output = &client->stream.output;
    connection_set_delayed(client, false);
    if (client->blocked || client->broken)
        return;
    if (output->size == 0) {
        connection_write_handshake(client);
        return;
    }
    for (size_t offered = 0, written = 0; written == offered && output->size > 0;) {
        struct iovec pieces[MAX_PIECES];
        size_t count = shared_output_front(&client->stream.shared, output, pieces, MAX_PIECES);
        offered = 0;
        for (size_t i = 0; i < count; i++)
            offered += pieces[i].iov_len;
        written = connection_write_parts(client, pieces, count);
        shared_output_drop(&client->stream.shared, output, written);
    }
    byte_queue_trim(output);
    client->blocked = output->size > 0;
    if (output->size == 0)
        client->pong_bytes = 0;
}

void connection_send(connection *to, const char *text, size_t size)
{
    if (to->state != CONNECTION_OPEN)
        return;
    const byte_queue *output = &to->stream.output;
    bool first = output->size == 0, is_helped = first && !to->blocked && reactor_shares_writes(to->io);
    bool direct =
        first && size >= WRITE_AT_ONCE_BYTES && !to->broken && !is_helped && reactor_has_time(to->io);
    if (first)
        to->wrote_ms = connection_now_ms(to);
    framed_message framed;
    stream_frame(&to->stream, &framed, text, size);
    stream_queue(&to->stream, &framed,
                 direct ? connection_write_parts(to, framed.parts, COUNT_OF(framed.parts)) : 0);
    if (direct)
        to->blocked = output->size > 0;
    else if (!first && output->size >= WRITE_AT_ONCE_BYTES)
        connection_write(to);
    if (output->size)
        connection_mark_dirty(to);
    if (!is_helped)
        return;
    connection_set_delayed(to, true);
    if (++to->io->for_helpers == REACTOR_WRITE_BATCH)
        reactor_call_helpers(to->io);
}

void connection_send_spliced(connection *to, const char *text, size_t size, const splice_list *splices)
{
    if (splices->count == 0) {
        connection_send(to, text, size);
    } else if (to->state == CONNECTION_OPEN) {
        bool first = to->stream.output.size == 0;
        if (first)
            to->wrote_ms = connection_now_ms(to);
        stream_send_spliced(&to->stream, text, size, splices);
        if (!first || reactor_has_time(to->io))
            connection_write(to);
        if (to->stream.output.size)
            connection_mark_dirty(to);
    }
}

size_t connection_pending(const connection *of)
{
    return of->blocked ? of->stream.output.size + of->stream.shared.parts.bytes : 0;
}

uint32_t connection_round_trip_us(const connection *of)
{
    return socket_round_trip_us(of->socket_fd);
}

const address *connection_address(const connection *of)
{
    return &of->stream.client;
}

const char *connection_origin(const connection *of)
{
    return of->stream.origin;
}

address_text connection_client(const connection *of)
{
    return address_format(&of->stream.client);
}
