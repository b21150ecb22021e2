// What the connection*.c files and reactor.c share.
#pragma once

#include "server/net/connection.h"
#include "server/net/tls/tls_stream.h"

typedef enum connection_state {
    CONNECTION_OPEN,
    // Closing a socket with unread input resets it, and the client may lose our last words. So input is
    // discarded until the client closes too.
    CONNECTION_CLOSING,
    CONNECTION_DETACHED, // from its reactor: moving, or about to be freed
} connection_state;

struct connection {
    uv_poll_t poll;
    int socket_fd;
    int events; // that `poll` waits for
    connection_state state;
    bool dirty, delayed, paused, input_ended, output_ended, broken;
    bool blocked;     // the kernel takes no more until it says so
    bool last_answer; // the HTTP client asked for no more
    reactor *io;
    LIST_ENTRY(connection) in_all, in_dirty;
    TAILQ_ENTRY(connection) in_delayed;
    const connection_handler *handler;
    void *user;
    void (*left)(void *user);
    connection_limits limits;
    double allowance;   // of messages
    uint64_t earned_ms; // when that was last added to, on the loop's clock
    uint64_t began_ms, heard_ms, wrote_ms;
    size_t pong_bytes, discarded_bytes;
    stream stream;
    tls_stream *tls; // or NULL
    connection_quota *quota;
    quota_slot slot;
    wire_error *rejection; // if it is past a limit, and is only waiting to be told
};

static inline uint64_t connection_now_ms(const connection *of)
{
    return reactor_now_ms(of->io);
}

static inline bool reactor_has_time(const reactor *io)
{
    return io->busy_from_ns == 0 || uv_hrtime() < io->busy_from_ns;
}

static inline bool reactor_shares_writes(const reactor *io)
{
    return io->helpers.parallel_for && io->count >= REACTOR_WRITE_BATCH;
}

// Writes a batch of what has been left to the helpers, if there is time.
void reactor_call_helpers(reactor *io);

// Time lost lately, whose messages arrive all at once.
uint64_t reactor_recent_lost_ms(const reactor *io);

// Has reactor_flush look at it.
void connection_mark_dirty(connection *changed);
void connection_set_paused(connection *client, bool paused);
void connection_set_delayed(connection *client, bool delayed);
// `left` is called once the loop has let go of it.
void reactor_remove(connection *client, uv_close_cb left);

// Each tells its owner and closes it. The second also tells the client why.
void connection_lose(connection *client, const char *why);
void connection_fail(connection *client, const wire_error *error, int http_status);
void connection_admit_address(connection *client);
// For one that is not delayed and has no shared parts, this touches nothing but the connection.
void connection_write(connection *client);

// On STREAM_TLS.
void connection_start_tls(connection *client);
void connection_add_input(connection *client, const char *bytes, size_t size);
// Returns how much the kernel took.
size_t connection_write_parts(connection *client, struct iovec *parts, size_t count);
// Writes what TLS has to say when the stream has nothing.
void connection_write_handshake(connection *client);
void connection_end_output(connection *client);

void connection_read(connection *client);
// Hands over what has been read, for as long as its owner is ready.
void connection_handle_input(connection *client);
bool connection_is_ready(const connection *client);
