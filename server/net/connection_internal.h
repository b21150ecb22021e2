// What connection.c, connection_input.c and hub.c share.
#pragma once

#include "server/net/connection.h"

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
    bool unsettled, delayed, paused, input_ended, output_ended, broken;
    bool blocked;     // the kernel takes no more until it says so
    bool last_answer; // the HTTP client asked for no more
    hub *home;
    LIST_ENTRY(connection) in_all, in_unsettled;
    TAILQ_ENTRY(connection) in_delayed;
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

static inline uint64_t connection_now_ms(const connection *of)
{
    return uv_now(of->home->loop);
}

static inline bool hub_has_time(const hub *home)
{
    return home->busy_from_ns == 0 || uv_hrtime() < home->busy_from_ns;
}

// Has hub_settle look at it.
void connection_unsettle(connection *changed);
void connection_set_paused(connection *client, bool paused);
void connection_set_delayed(connection *client, bool delayed);
// `left` is called once the loop has let go of it.
void hub_remove(connection *client, uv_close_cb left);

// Each tells its owner and closes it. The second also tells the client why.
void connection_lose(connection *client, const char *why);
void connection_expel(connection *client, const wire_error *error, int http_status);
void connection_admit_address(connection *client);
void connection_write(connection *client);

void connection_read(connection *client);
// Hands over what has been read, for as long as its owner is ready.
void connection_handle_input(connection *client);
bool connection_is_ready(const connection *client);
