// A client's socket: its stream, its limits and its end. It belongs to one reactor, and so one thread, at a
// time.
#pragma once

#include "server/net/connection_quota.h"
#include "server/net/stream.h"
#include "sim/orrery.h"

#include <sys/queue.h>
#include <uv.h>

typedef struct connection connection;

// The connections of one event loop.
typedef struct reactor {
    uv_loop_t *loop;
    uv_timer_t sweep;
    uint64_t sweep_overdue_ms;           // on the loop's clock; time past it is lost
    uint64_t lost_ms;                    // until the last sweep
    uint64_t recent_lost_ms, lost_at_ms; // the part that clients may still be catching up on, and its end
    LIST_HEAD(, connection) all, dirty;
    // From this time on, writes wait for reactor_write_delayed, so that a tick can go first. 0 is never.
    uint64_t busy_from_ns;
    TAILQ_HEAD(, connection) delayed;
    orr_host helpers;     // threads that share its writes, if it has a parallel_for
    uint32_t for_helpers; // messages that have been left to them since they last wrote
    uint32_t count, paused_count;
    bool stopping;
} reactor;

// Each may be NULL. None is called from inside connection_send or connection_close.
typedef struct connection_handler {
    void (*message)(void *user, connection *from, const char *text, size_t size);
    http_route *route;
    // While this is false nothing is read, until a reactor_resume finds it true.
    bool (*is_ready)(void *user);
    // The client has shut its side. If this is true the connection stays, for its owner to close.
    bool (*outlasts_input)(void *user);
    // It ended by anything but connection_close or connection_refuse. `why` is a static code.
    void (*lost)(void *user, const char *why);
} connection_handler;

// Zero is no limit, except for the size.
typedef struct connection_limits {
    size_t message_bytes;
    double messages_per_second; // every 1,024 bytes count as one more
    uint64_t hello_ms;          // from the start or the last HTTP answer, whatever trickles in
    uint64_t silence_ms;
    uint64_t stall_ms; // for which output may wait with none of it taken
} connection_limits;

#define CONNECTION_BURST_SECONDS 4
#define CONNECTION_LINGER_MS 2000
#define CONNECTION_MAX_DELAY_MS 30
// With at least this many connections, a reactor that has helpers writes to this many at a time.
#define REACTOR_WRITE_BATCH 128

typedef struct connection_def {
    const stream_options *stream;
    connection_quota *quota;
    connection_limits limits;
    const connection_handler *handler;
    void *user;
} connection_def;

void reactor_start(reactor *io, uv_loop_t *loop);
// The clock of every time limit. It stands still while the thread does not run, as when the process is
// stopped, since no client can be heard then.
uint64_t reactor_now_ms(const reactor *io);
// For how long it has stood still, in all.
uint64_t reactor_lost_ms(const reactor *io);
// Writes what was sent and finishes what was closed. Call it before the loop waits.
void reactor_flush(reactor *io);
// Writes what was delayed, in order, until `busy_from_ns`; and after that, whatever has waited
// CONNECTION_MAX_DELAY_MS. False if any is left.
bool reactor_write_delayed(reactor *io);
// Reads on from paused connections that are ready again. True if there were any.
bool reactor_resume(reactor *io);
// Closes every connection, with no word to its handler. The reactor leaves the loop once they are gone.
void reactor_stop(reactor *io);

// Takes a socket that was just accepted.
void connection_open(reactor *io, const connection_def *def, int socket_fd, const address *client);

// From a `message` callback: stops reading and leaves its reactor, then calls `left`, which may pass it to
// another thread for connection_enter.
void connection_leave(connection *moving, void (*left)(void *user), void *user);
void connection_enter(connection *moving, reactor *io);
// Gives it a new owner after connection_enter, and reads what had arrived meanwhile.
void connection_adopt(connection *adopted, const connection_handler *handler, void *user,
                      connection_limits limits);

void connection_send(connection *to, const char *text, size_t size);
// The shared parts wait by reference.
void connection_send_spliced(connection *to, const char *text, size_t size, const splice_list *splices);
// For when part of its output is lost. Nothing more is written, and the handler is soon told `lost`.
void connection_abort(connection *ending);
// Bytes that wait because the kernel takes no more.
size_t connection_pending(const connection *of);
// As the kernel measures it, or 0.
uint32_t connection_round_trip_us(const connection *of);
const address *connection_address(const connection *of);
address_text connection_client(const connection *of);
// Of the page that opened it, or NULL.
const char *connection_origin(const connection *of);

// Its client was heard by another way, which shares its limits. False if that was one message too many.
bool connection_count_datagram(connection *client, size_t size);

// After either of these the owner must forget it. What is pending gets CONNECTION_LINGER_MS to go out.
void connection_close(connection *ending);
void connection_refuse(connection *ending, const wire_error *error);
