// A connection's bytes on their way to and from its socket, through TLS if its client began with that.
#include "server/net/connection_internal.h"

#include "proto/base/memory.h"
#include "server/net/socket.h"
#include "server/ops/counters.h"

void connection_add_input(connection *client, const char *bytes, size_t size)
{
    if (!client->tls) {
        byte_queue_add(&client->stream.input, bytes, size);
        return;
    }
    const char *problem = tls_stream_read(client->tls, bytes, size, &client->stream.input);
    if (problem)
        count_refusal("bad_tls", problem, connection_client(client).text);
    if (tls_stream_has_output(client->tls))
        connection_mark_dirty(client);
}

static void free_queue(void *queue)
{
    byte_queue_free(queue);
}

void connection_start_tls(connection *client)
{
    client->tls = tls_stream_create(client->stream.options->keys, client->socket_fd);
    if (!client->tls)
        out_of_memory();
    counter_add(COUNTER_TLS_CONNECTIONS, 1);
    byte_queue first = client->stream.input;
    ON_UNWIND(free_queue, &first);
    client->stream.input = (byte_queue){0};
    connection_add_input(client, byte_queue_front(&first), first.size);
    byte_queue_free(&first);
}

size_t connection_write_parts(connection *client, struct iovec *parts, size_t count)
{
    bool moved = false;
    ssize_t written = client->tls ? tls_stream_write(client->tls, parts, count, &moved)
                                  : socket_write(client->socket_fd, parts, count);
    client->broken = written < 0;
    if (written > 0 || moved)
        client->wrote_ms = connection_now_ms(client);
    return written > 0 ? (size_t)written : 0;
}

void connection_write_handshake(connection *client)
{
    if (!client->tls || !tls_stream_has_output(client->tls))
        return;
    connection_write_parts(client, NULL, 0);
    client->blocked = tls_stream_has_output(client->tls);
}

void connection_end_output(connection *client)
{
    if (client->tls)
        tls_stream_finish(client->tls);
    shutdown(client->socket_fd, SHUT_WR);
    client->output_ended = true;
}
