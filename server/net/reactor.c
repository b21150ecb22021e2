#include "server/net/connection_internal.h"

#include "server/net/socket.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    REJECT_AFTER_MS = 250,
    REJECT_TLS_AFTER_MS = 2000, // its handshake comes first
    SWEEP_MS = 250,
    SWEEP_SLACK_MS = 50, // that a sweep may be late on a thread that is running
    STOPPING_SWEEP_MS = 10,
    WRITES_A_TASK = 8,
};

void connection_mark_dirty(connection *changed)
{
    if (changed->dirty || changed->state == CONNECTION_DETACHED)
        return;
    changed->dirty = true;
    LIST_INSERT_HEAD(&changed->io->dirty, changed, in_dirty);
}

void connection_set_paused(connection *client, bool paused)
{
    if (client->paused == paused)
        return;
    client->io->paused_count += paused ? 1 : (uint32_t)-1;
    client->paused = paused;
    connection_mark_dirty(client);
}

void connection_set_delayed(connection *client, bool delayed)
{
    if (delayed && !client->delayed)
        TAILQ_INSERT_TAIL(&client->io->delayed, client, in_delayed);
    if (!delayed && client->delayed)
        TAILQ_REMOVE(&client->io->delayed, client, in_delayed);
    client->delayed = delayed;
}

void connection_enter(connection *moving, reactor *io)
{
    static const connection_handler nobody = {0};
    if (uv_poll_init_socket(io->loop, &moving->poll, moving->socket_fd) != 0)
        abort(); // out of kernel memory, as in allocate
    moving->poll.data = moving;
    moving->events = 0;
    moving->state = CONNECTION_OPEN;
    moving->handler = &nobody;
    moving->io = io;
    moving->began_ms = moving->heard_ms = moving->wrote_ms = connection_now_ms(moving);
    moving->earned_ms = uv_now(io->loop);
    LIST_INSERT_HEAD(&io->all, moving, in_all);
    io->count++;
    connection_mark_dirty(moving);
}

void reactor_remove(connection *client, uv_close_cb left)
{
    reactor *io = client->io;
    connection_set_paused(client, false);
    connection_set_delayed(client, false);
    if (client->dirty)
        LIST_REMOVE(client, in_dirty);
    LIST_REMOVE(client, in_all);
    client->dirty = false;
    client->state = CONNECTION_DETACHED;
    uv_close((uv_handle_t *)&client->poll, left);
    if (--io->count == 0 && io->stopping)
        uv_close((uv_handle_t *)&io->sweep, NULL);
}

static void free_connection(uv_handle_t *poll)
{
    connection *done = poll->data;
    quota_release(done->quota, &done->slot);
    close(done->socket_fd);
    tls_stream_destroy(done->tls);
    stream_free(&done->stream);
    free(done->rejection);
    free(done);
}

static void on_events(uv_poll_t *poll, int status, int events)
{
    connection *client = poll->data;
    if (events & UV_WRITABLE) {
        client->blocked = false;
        connection_write(client);
        connection_mark_dirty(client);
    }
    // A reset can follow last words such as a bye, which are still there to read.
    if (status < 0 || events & UV_READABLE)
        connection_read(client);
    if (status < 0) {
        client->broken = true;
        connection_mark_dirty(client);
    }
}

static void watch(connection *client)
{
    int events =
        (client->paused || client->input_ended ? 0 : UV_READABLE) | (client->blocked ? UV_WRITABLE : 0);
    if (events != client->events)
        uv_poll_start(&client->poll, events, on_events);
    client->events = events;
}

static void continue_http(connection *client)
{
    client->began_ms = connection_now_ms(client);
    if (client->last_answer)
        connection_close(client);
    else
        connection_handle_input(client);
}

static void write_range(void *batch, uint32_t begin, uint32_t end)
{
    for (uint32_t i = begin; i < end; i++)
        connection_write(((connection **)batch)[i]);
}

// The first of the delayed. Most of a snapshot's cost is the kernel's, or TLS's, and that needs no lock.
static void write_batch(reactor *io)
{
    connection *batch[REACTOR_WRITE_BATCH], *client;
    uint32_t count = 0;
    for (uint32_t taken = 0; taken < REACTOR_WRITE_BATCH && (client = TAILQ_FIRST(&io->delayed)); taken++) {
        connection_set_delayed(client, false);
        connection_mark_dirty(client);
        if (client->stream.shared.parts.count > 0)
            connection_write(client);
        else
            batch[count++] = client;
    }
    io->helpers.parallel_for(io->helpers.user, write_range, (void *)batch, count, WRITES_A_TASK);
}

void reactor_call_helpers(reactor *io)
{
    if (io->for_helpers > 0 && reactor_has_time(io))
        write_batch(io);
    io->for_helpers = 0;
}

static void flush(connection *client)
{
    if (client->state == CONNECTION_OPEN && client->stream.output.size && !client->blocked &&
        !reactor_has_time(client->io))
        connection_set_delayed(client, true);
    else
        connection_write(client);
    bool written = client->stream.output.size == 0;
    if (client->broken)
        connection_lose(client, "closed");
    else if (written && client->paused && client->stream.protocol == STREAM_HTTP)
        continue_http(client);
    if (client->state == CONNECTION_DETACHED)
        return;

    bool finished = client->state == CONNECTION_CLOSING && client->stream.output.size == 0;
    if (finished && !client->output_ended && !client->broken)
        connection_end_output(client);
    if (client->broken || (finished && client->input_ended)) {
        reactor_remove(client, free_connection);
        return;
    }
    watch(client);
}

void reactor_flush(reactor *io)
{
    reactor_call_helpers(io);
    while (!LIST_EMPTY(&io->dirty)) {
        connection *client = LIST_FIRST(&io->dirty);
        LIST_REMOVE(client, in_dirty);
        client->dirty = false;
        flush(client);
    }
}

bool reactor_write_delayed(reactor *io)
{
    uv_update_time(io->loop);
    for (connection *client; (client = TAILQ_FIRST(&io->delayed));) {
        if (!reactor_has_time(io) && connection_now_ms(client) - client->wrote_ms < CONNECTION_MAX_DELAY_MS)
            return false;
        if (reactor_shares_writes(io)) {
            write_batch(io);
        } else {
            connection_write(client);
            connection_mark_dirty(client);
        }
    }
    return true;
}

bool reactor_resume(reactor *io)
{
    bool resumed = false;
    connection *client = io->paused_count ? LIST_FIRST(&io->all) : NULL;
    for (; client; client = LIST_NEXT(client, in_all)) {
        if (client->paused && connection_is_ready(client)) {
            connection_handle_input(client);
            resumed = true;
        }
    }
    return resumed;
}

// ---- Time limits ------------------------------------------------------------------------------------------

static uint64_t lost_since_sweep_ms(const reactor *io)
{
    uint64_t now_ms = uv_now(io->loop);
    return now_ms > io->sweep_overdue_ms ? now_ms - io->sweep_overdue_ms : 0;
}

uint64_t reactor_lost_ms(const reactor *io)
{
    return io->lost_ms + lost_since_sweep_ms(io);
}

uint64_t reactor_recent_lost_ms(const reactor *io)
{
    return io->recent_lost_ms + lost_since_sweep_ms(io);
}

uint64_t reactor_now_ms(const reactor *io)
{
    return uv_now(io->loop) - reactor_lost_ms(io);
}

static void count_lost_time(reactor *io)
{
    uint64_t now_ms = uv_now(io->loop), lost_ms = lost_since_sweep_ms(io);
    io->lost_ms += lost_ms;
    io->recent_lost_ms += lost_ms;
    if (lost_ms)
        io->lost_at_ms = now_ms;
    else if (now_ms - io->lost_at_ms > CONNECTION_BURST_SECONDS * UINT64_C(1000))
        io->recent_lost_ms = 0;
    io->sweep_overdue_ms = now_ms + SWEEP_MS + SWEEP_SLACK_MS;
}

static bool is_past(const connection *client, uint64_t since_ms, uint64_t limit_ms)
{
    return limit_ms && connection_now_ms(client) - since_ms > limit_ms;
}

static void time_out(connection *client, const char *what, uint64_t limit_ms)
{
    wire_error error;
    wire_fail(&error, "timeout", "%s for %g s", what, (double)limit_ms / 1000);
    connection_fail(client, &error, 408);
}

static void check_open(connection *client)
{
    const connection_limits *limits = &client->limits;
    if (client->paused)
        client->heard_ms = connection_now_ms(client);
    if (client->rejection &&
        is_past(client, client->began_ms, client->tls ? REJECT_TLS_AFTER_MS : REJECT_AFTER_MS))
        connection_fail(client, client->rejection, 503);
    else if (client->stream.output.size && is_past(client, client->wrote_ms, limits->stall_ms))
        time_out(client, "nothing was read", limits->stall_ms);
    else if (is_past(client, client->heard_ms, limits->silence_ms))
        time_out(client, "nothing was sent, not even a ping,", limits->silence_ms);
    else if (client->paused || !is_past(client, client->began_ms, limits->hello_ms))
        return;
    else if (client->stream.protocol == STREAM_HTTP)
        connection_close(client);
    else
        time_out(client, "no hello came", limits->hello_ms);
}

static void sweep(uv_timer_t *timer)
{
    reactor *io = timer->data;
    count_lost_time(io);
    for (connection *client = LIST_FIRST(&io->all), *next; client; client = next) {
        next = LIST_NEXT(client, in_all);
        if (client->state == CONNECTION_OPEN)
            check_open(client);
        else if (is_past(client, client->began_ms, CONNECTION_LINGER_MS) ||
                 (io->stopping && client->output_ended && socket_is_delivered(client->socket_fd)))
            reactor_remove(client, free_connection);
    }
}

void reactor_start(reactor *io, uv_loop_t *loop)
{
    *io = (reactor){.loop = loop, .sweep_overdue_ms = uv_now(loop) + SWEEP_MS + SWEEP_SLACK_MS};
    TAILQ_INIT(&io->delayed);
    uv_timer_init(loop, &io->sweep);
    io->sweep.data = io;
    uv_timer_start(&io->sweep, sweep, SWEEP_MS, SWEEP_MS);
}

void reactor_stop(reactor *io)
{
    io->stopping = true;
    for (connection *client = LIST_FIRST(&io->all); client; client = LIST_NEXT(client, in_all))
        connection_close(client);
    if (io->count)
        uv_timer_start(&io->sweep, sweep, STOPPING_SWEEP_MS, STOPPING_SWEEP_MS);
    else
        uv_close((uv_handle_t *)&io->sweep, NULL);
}
