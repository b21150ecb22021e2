#include "server/net/connection.h"

#include "proto/base/memory.h"
#include "server/net/socket.h"
#include "server/ops/counters.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    READ_BYTES = 65536, // at a turn, so that a flood starves nobody
    BYTES_PER_MESSAGE = 1024,
    // Less than this waits for hub_settle, to share a write. More goes while it is still in the cache.
    WRITE_AT_ONCE_BYTES = 1024,
    MAX_UNSENT_PONG_BYTES = 65536,
    MAX_DISCARDED_BYTES = 1 << 20,
    TURN_AWAY_MS = 250,
    SWEEP_MS = 250,
    STOPPING_SWEEP_MS = 10,
};

typedef enum connection_state {
    CONNECTION_OPEN,
    // Closing a socket with unread input resets it, and the client may lose our last words. So input is
    // discarded until the client closes too.
    CONNECTION_CLOSING,
    CONNECTION_DETACHED, // from its hub: moving, or about to be freed
} connection_state;

struct connection {
    uv_poll_t poll;
    int socket_fd;
    int events; // that `poll` waits for
    connection_state state;
    bool unsettled, paused, input_ended, output_ended, broken;
    bool blocked;     // the kernel takes no more until it says so
    bool last_answer; // the HTTP client asked for no more
    hub *home;
    LIST_ENTRY(connection) in_all, in_unsettled;
    const connection_handler *handler;
    void *user;
    void (*left)(void *user);
    connection_limits limits;
    double allowance; // of messages
    uint64_t began_ms, heard_ms, wrote_ms;
    size_t pong_bytes, discarded_bytes;
    stream stream;
    census *census;
    census_ticket ticket;
    wire_error *verdict; // if it is past a limit, and is only waiting to be told
};

static uint64_t now_ms(const connection *of)
{
    return uv_now(of->home->loop);
}

static void unsettle(connection *changed)
{
    if (changed->unsettled || changed->state == CONNECTION_DETACHED)
        return;
    changed->unsettled = true;
    LIST_INSERT_HEAD(&changed->home->unsettled, changed, in_unsettled);
}

static void set_paused(connection *client, bool paused)
{
    if (client->paused == paused)
        return;
    client->home->paused_count += paused ? 1 : (uint32_t)-1;
    client->paused = paused;
    unsettle(client);
}

// ---- Endings --------------------------------------------------------------------------------------------

static void leave_hub(connection *client, uv_close_cb left)
{
    hub *home = client->home;
    set_paused(client, false);
    if (client->unsettled)
        LIST_REMOVE(client, in_unsettled);
    LIST_REMOVE(client, in_all);
    client->unsettled = false;
    client->state = CONNECTION_DETACHED;
    uv_close((uv_handle_t *)&client->poll, left);
    if (--home->count == 0 && home->stopping)
        uv_close((uv_handle_t *)&home->sweep, NULL);
}

static void free_connection(uv_handle_t *poll)
{
    connection *done = poll->data;
    census_leave(done->census, &done->ticket);
    close(done->socket_fd);
    stream_free(&done->stream);
    free(done->verdict);
    free(done);
}

void connection_close(connection *ending)
{
    if (ending->state != CONNECTION_OPEN)
        return;
    ending->state = CONNECTION_CLOSING;
    ending->began_ms = now_ms(ending);
    set_paused(ending, false);
    stream_finish(&ending->stream);
    unsettle(ending);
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

static void lose(connection *client, const char *why)
{
    if (client->state != CONNECTION_OPEN)
        return;
    if (client->handler->lost)
        client->handler->lost(client->user, why);
    connection_close(client);
}

static void expel(connection *client, const wire_error *error, int http_status)
{
    refuse(client, error, http_status);
    if (client->handler->lost)
        client->handler->lost(client->user, error->code);
}

static void turn_away(connection *client, const wire_error *error)
{
    if (!client->verdict)
        client->verdict = memcpy(allocate(1, sizeof *error), error, sizeof *error);
    if (!census_turn_away(client->census, &client->ticket)) {
        connection_refuse(client, error);
        client->input_ended = true;
    }
}

static void admit_address(connection *client)
{
    wire_error error;
    if (!client->verdict &&
        !census_admit_address(client->census, &client->ticket, &client->stream.client, &error))
        turn_away(client, &error);
}

// ---- Reading --------------------------------------------------------------------------------------------

static void answer_request(connection *client, const http_request *request)
{
    http_response response = {.status = 200};
    if (!client->handler->route(client->user, request, &response))
        http_reply_text(&response, 404, "not found\n");
    stream_respond(&client->stream, request, &response);
    free(response.to_free);
    client->began_ms = client->wrote_ms = now_ms(client);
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
    expel(client, &error, 429);
    return false;
}

static void handle(connection *client, stream_event_type type, const stream_event *event)
{
    if (type == STREAM_PROXIED) {
        admit_address(client);
    } else if (type == STREAM_CLOSED) {
        lose(client, "closed");
    } else if (type == STREAM_FAULT) {
        expel(client, &event->error, event->http_status);
    } else if (client->verdict) {
        expel(client, client->verdict, 503);
    } else if (type == STREAM_REQUEST) {
        answer_request(client, event->request);
    } else {
        counter_add(COUNTER_RECEIVED_MESSAGES, 1);
        client->handler->message(client->user, client, event->text, event->size);
    }
}

// One HTTP answer at a time, so that a client cannot pile them up.
static bool is_ready(const connection *client)
{
    if (client->stream.protocol == STREAM_HTTP)
        return client->stream.output.size == 0 && !client->last_answer;
    return !client->handler->is_ready || client->handler->is_ready(client->user);
}

static void handle_input(connection *client)
{
    while (client->state == CONNECTION_OPEN) {
        set_paused(client, !is_ready(client));
        if (client->paused)
            return;
        stream_event event;
        size_t unsent = client->stream.output.size;
        stream_event_type type = stream_next(&client->stream, &event);
        if (client->stream.output.size > unsent) {
            client->pong_bytes += client->stream.output.size - unsent;
            unsettle(client);
        }
        if (!spend(client, type != STREAM_WAITING) || type == STREAM_WAITING)
            break;
        handle(client, type, &event);
    }
    byte_queue_trim(&client->stream.input);
}

static void earn_allowance(connection *client)
{
    double rate = client->limits.messages_per_second, most = rate * CONNECTION_BURST_SECONDS;
    double earned = client->allowance + rate * (double)(now_ms(client) - client->heard_ms) / 1000;
    client->allowance = earned < most ? earned : most;
    client->heard_ms = now_ms(client);
}

static void read_input(connection *client)
{
    char bytes[READ_BYTES];
    ssize_t size = socket_read(client->socket_fd, bytes, sizeof bytes);
    if (size > 0 && client->state == CONNECTION_CLOSING)
        client->discarded_bytes += (size_t)size;
    if (size < 0 || client->discarded_bytes > MAX_DISCARDED_BYTES) {
        client->input_ended = true;
        lose(client, "closed");
        unsettle(client);
    } else if (size > 0 && client->state == CONNECTION_OPEN) {
        earn_allowance(client);
        client->allowance -= (double)size / BYTES_PER_MESSAGE;
        byte_queue_add(&client->stream.input, bytes, (size_t)size);
        handle_input(client);
    }
}

// ---- Writing --------------------------------------------------------------------------------------------

static void write_output(connection *client)
{
    if (client->stream.output.size == 0 || client->blocked || client->broken)
        return;
    ssize_t written = socket_write(client->socket_fd, &client->stream.output);
    client->broken = written < 0;
    client->blocked = client->stream.output.size > 0;
    if (written > 0)
        client->wrote_ms = now_ms(client);
    if (client->stream.output.size == 0)
        client->pong_bytes = 0;
}

void connection_send(connection *to, const char *text, size_t size)
{
    if (to->state != CONNECTION_OPEN)
        return;
    if (to->stream.output.size == 0)
        to->wrote_ms = now_ms(to);
    stream_send(&to->stream, text, size);
    if (to->stream.output.size >= WRITE_AT_ONCE_BYTES)
        write_output(to);
    if (to->stream.output.size)
        unsettle(to);
}

static void on_events(uv_poll_t *poll, int status, int events)
{
    connection *client = poll->data;
    if (events & UV_WRITABLE) {
        client->blocked = false;
        write_output(client);
        unsettle(client);
    }
    // A reset can follow last words such as a bye, which are still there to read.
    if (status < 0 || events & UV_READABLE)
        read_input(client);
    if (status < 0) {
        client->broken = true;
        unsettle(client);
    }
}

static void watch(connection *client)
{
    int events = (client->paused || client->input_ended ? 0 : UV_READABLE) |
                 (client->stream.output.size ? UV_WRITABLE : 0);
    if (events != client->events)
        uv_poll_start(&client->poll, events, on_events);
    client->events = events;
}

static void continue_http(connection *client)
{
    client->began_ms = now_ms(client);
    if (client->last_answer)
        connection_close(client);
    else
        handle_input(client);
}

static void settle(connection *client)
{
    write_output(client);
    bool written = client->stream.output.size == 0;
    if (client->broken)
        lose(client, "closed");
    else if (written && client->paused && client->stream.protocol == STREAM_HTTP)
        continue_http(client);
    if (client->state == CONNECTION_DETACHED)
        return;

    bool finished = client->state == CONNECTION_CLOSING && client->stream.output.size == 0;
    if (client->broken || (finished && client->input_ended)) {
        leave_hub(client, free_connection);
        return;
    }
    if (finished && !client->output_ended) {
        shutdown(client->socket_fd, SHUT_WR);
        client->output_ended = true;
    }
    watch(client);
}

// ---- Time limits ----------------------------------------------------------------------------------------

static bool is_past(const connection *client, uint64_t since_ms, uint64_t limit_ms)
{
    return limit_ms && now_ms(client) - since_ms > limit_ms;
}

static void time_out(connection *client, const char *what, uint64_t limit_ms)
{
    wire_error error;
    wire_fail(&error, "timeout", "%s for %g s", what, (double)limit_ms / 1000);
    expel(client, &error, 408);
}

static void check_open(connection *client)
{
    const connection_limits *limits = &client->limits;
    if (client->paused)
        client->heard_ms = now_ms(client);
    if (client->verdict && is_past(client, client->began_ms, TURN_AWAY_MS))
        expel(client, client->verdict, 503);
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
    hub *home = timer->data;
    for (connection *client = LIST_FIRST(&home->all), *next; client; client = next) {
        next = LIST_NEXT(client, in_all);
        if (client->state == CONNECTION_OPEN)
            check_open(client);
        else if (is_past(client, client->began_ms, CONNECTION_LINGER_MS) ||
                 (home->stopping && client->output_ended && socket_is_delivered(client->socket_fd)))
            leave_hub(client, free_connection);
    }
}

// ---- Hubs and owners ------------------------------------------------------------------------------------

void hub_start(hub *home, uv_loop_t *loop)
{
    *home = (hub){.loop = loop};
    uv_timer_init(loop, &home->sweep);
    home->sweep.data = home;
    uv_timer_start(&home->sweep, sweep, SWEEP_MS, SWEEP_MS);
}

void hub_settle(hub *home)
{
    while (!LIST_EMPTY(&home->unsettled)) {
        connection *client = LIST_FIRST(&home->unsettled);
        LIST_REMOVE(client, in_unsettled);
        client->unsettled = false;
        settle(client);
    }
}

bool hub_resume(hub *home)
{
    bool resumed = false;
    connection *client = home->paused_count ? LIST_FIRST(&home->all) : NULL;
    for (; client; client = LIST_NEXT(client, in_all)) {
        if (client->paused && is_ready(client)) {
            handle_input(client);
            resumed = true;
        }
    }
    return resumed;
}

void hub_stop(hub *home)
{
    home->stopping = true;
    for (connection *client = LIST_FIRST(&home->all); client; client = LIST_NEXT(client, in_all))
        connection_close(client);
    if (home->count)
        uv_timer_start(&home->sweep, sweep, STOPPING_SWEEP_MS, STOPPING_SWEEP_MS);
    else
        uv_close((uv_handle_t *)&home->sweep, NULL);
}

void connection_enter(connection *moving, hub *home)
{
    static const connection_handler nobody = {0};
    if (uv_poll_init_socket(home->loop, &moving->poll, moving->socket_fd) != 0)
        abort(); // out of kernel memory, as in allocate
    moving->poll.data = moving;
    moving->events = 0;
    moving->state = CONNECTION_OPEN;
    moving->handler = &nobody;
    moving->home = home;
    moving->began_ms = moving->heard_ms = moving->wrote_ms = now_ms(moving);
    LIST_INSERT_HEAD(&home->all, moving, in_all);
    home->count++;
    unsettle(moving);
}

void connection_adopt(connection *adopted, const connection_handler *handler, void *user,
                      connection_limits limits)
{
    adopted->handler = handler;
    adopted->user = user;
    adopted->limits = limits;
    adopted->allowance = limits.messages_per_second * CONNECTION_BURST_SECONDS;
    adopted->stream.max_message_bytes = limits.message_bytes;
    handle_input(adopted);
}

void connection_open(hub *home, const connection_def *def, int socket_fd, const address *client)
{
    socket_tune(socket_fd);
    connection *opened = allocate(1, sizeof *opened);
    opened->socket_fd = socket_fd;
    opened->stream = (stream){.options = def->stream, .client = *client};
    opened->census = def->census;
    connection_enter(opened, home);
    connection_adopt(opened, def->handler, def->user, def->limits);

    wire_error error;
    if (!census_admit(def->census, &opened->ticket, &error))
        turn_away(opened, &error);
    else if (!def->stream->proxied)
        admit_address(opened);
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
    leave_hub(moving, on_left);
}

size_t connection_pending(const connection *of)
{
    return of->blocked ? of->stream.output.size : 0;
}

uint32_t connection_round_trip_us(const connection *of)
{
    return socket_round_trip_us(of->socket_fd);
}

address_text connection_client(const connection *of)
{
    return address_format(&of->stream.client);
}
