// One thread's sessions, from their first packet to their end.
#include "server/net/udp/internal.h"

#include "proto/base/memory.h"

#include <stdlib.h>
#include <string.h>

#define SWEEP_NS (DATAGRAM_TURN_MS * MILLISECONDS * 3 / 4)

const char *const datagram_transport_names[TRANSPORT_COUNT] = {"dtls", "webtransport"};

udp_slot *hub_reserve(datagram_hub *hub)
{
    if (hub->output.count == UDP_BATCH)
        datagram_hub_flush(hub);
    return &hub->output.slots[hub->output.count];
}

void hub_commit(datagram_hub *hub, size_t size)
{
    hub->output.slots[hub->output.count++].size = size;
}

void hub_send(datagram_hub *hub, const udp_path *path, const void *bytes, size_t size)
{
    if (size > UDP_MAX_SENT_BYTES) {
        count_drop(DROP_UNSENT);
        return;
    }
    udp_slot *slot = hub_reserve(hub);
    slot->path = *path;
    memcpy(slot->bytes, bytes, size);
    hub_commit(hub, size);
}

void datagram_hub_flush(datagram_hub *hub)
{
    if (hub->output.count)
        udp_send(&hub->port->socket, &hub->output);
}

static void list_session(session *self)
{
    LIST_INSERT_HEAD(&self->hub->sessions, self, in_hub);
    self->is_listed = true;
}

static void free_session(session *done)
{
    LIST_REMOVE(done, in_hub);
    quota_release(done->hub->port->handshakes, &done->slot);
    if (done->protocol->destroy)
        done->protocol->destroy(done);
    tls_session_close(&done->tls);
    free(done);
}

typedef struct admission {
    connection_quota *quota;
    session *newcomer;
    bool admitted;
} admission;

static void admit(void *argument)
{
    admission *request = argument;
    session *self = request->newcomer;
    wire_error error;
    request->admitted = quota_admit(request->quota, &self->slot, &error) &&
                        quota_admit_address(request->quota, &self->slot, &self->remote, &error);
}

session *session_open(datagram_hub *door, const session_protocol *protocol, size_t size, const packet *first)
{
    session *self = calloc(1, size);
    admission request = {door->port->handshakes, self};
    if (self) {
        *self = (session){protocol, .remote = first->path.remote, .hub = door, .due_ns = UINT64_MAX};
        self->began_ns = self->heard_ns = door->now_ns;
        packet_queue_init(&self->arrived);
        memory_try(admit, &request);
    }
    if (request.admitted) {
        counter_add(COUNTER_HANDSHAKES, 1);
        list_session(self);
        return self;
    }
    if (self)
        quota_release(request.quota, &self->slot);
    free(self);
    count_drop(DROP_LIMIT);
    return NULL;
}

void session_end(session *self, const char *why)
{
    if (self->ended)
        return;
    self->ended = why;
    self->protocol->say_goodbye(self);
    session_remove_routes(self);
}

void session_deliver(session *self, const uint8_t *bytes, size_t size)
{
    if (self->ended)
        return;
    if (size == 0 || size > DATAGRAM_MAX_BYTES) {
        count_drop(DROP_MALFORMED);
    } else if (self->link && size == TICKET_DIGITS && memcmp(bytes, self->ticket, size) == 0) {
        self->protocol->send(self, bytes, size);
    } else if (self->link) {
        self->link->handler->received(self->link->user, bytes, size);
    } else if (!self->ticket[0] && is_ticket(bytes, size)) {
        memcpy(self->ticket, bytes, size);
    } else {
        count_drop(DROP_UNTIED);
    }
}

static bool has_ticket_to_show(const session *self)
{
    return self->slot.admitted && self->ticket[0] && !self->ended;
}

static void receive_taken(session *self)
{
    if (!self->is_listed) {
        list_session(self);
        session_tie(self);
    }
    for (const packet *next = STAILQ_FIRST(&self->taken.items); next && !self->ended;
         next = STAILQ_NEXT(next, in_queue))
        self->protocol->receive(self, next);
    STAILQ_CONCAT(&self->hub->spent.items, &self->taken.items);
    if (self->ended) {
        session_untie(self);
    } else if (has_ticket_to_show(self) && !session_hand_over(self)) {
        count_drop(DROP_BAD_TICKET);
        session_end(self, "bad_ticket");
    }
}

// Returns the first of the sessions that have packets, or are new here.
static session *take_waiting(datagram_hub *hub)
{
    session *first = NULL, **last = &first;
    pthread_mutex_lock(&hub->port->lock);
    packets_recycle(hub->port, &hub->spent);
    for (session *next = TAILQ_FIRST(&hub->waiting); next; next = TAILQ_NEXT(next, in_waiting)) {
        next->is_waiting = false;
        packets_take(hub->port, &next->arrived, &next->taken);
        *last = next;
        last = &next->next_in_turn;
    }
    *last = NULL;
    TAILQ_INIT(&hub->waiting);
    pthread_mutex_unlock(&hub->port->lock);
    return first;
}

static void receive_waiting(datagram_hub *hub)
{
    for (session *self = take_waiting(hub), *next; self; self = next) {
        next = self->next_in_turn; // now, since it may go to another thread
        receive_taken(self);
    }
}

// A handshake that fails keeps its place until its time is up, which limits how many an address can cause.
static void sweep_session(session *self, uint64_t now_ns)
{
    bool in_handshake = self->slot.admitted;
    bool overdue = in_handshake ? now_ns - self->began_ns > DATAGRAM_HANDSHAKE_SECONDS * SECONDS
                                : now_ns - self->heard_ns > DATAGRAM_IDLE_SECONDS * SECONDS;
    if (overdue)
        session_end(self, "timeout");
    if (!self->ended && now_ns >= self->due_ns)
        self->protocol->expire(self);
    if (self->ended)
        session_untie(self);
    if (self->ended && (overdue || !in_handshake))
        free_session(self);
}

static void sweep(datagram_hub *hub)
{
    hub->swept_ns = hub->now_ns;
    for (session *self = LIST_FIRST(&hub->sessions), *next; self; self = next) {
        next = LIST_NEXT(self, in_hub);
        sweep_session(self, hub->now_ns);
    }
}

void datagram_hub_read(datagram_hub *hub)
{
    if (hub->is_door || datagram_hub_has_sessions(hub))
        port_read(hub->port);
    hub->now_ns = uv_hrtime();
    receive_waiting(hub);
    if (hub->now_ns - hub->swept_ns >= SWEEP_NS)
        sweep(hub);
    links_check_offer(hub);
}

bool datagram_hub_has_sessions(const datagram_hub *hub)
{
    return !LIST_EMPTY(&hub->sessions);
}

datagram_hub *hub_create(datagram_port *port, uv_loop_t *loop, uv_async_cb woken)
{
    datagram_hub *hub = allocate(1, sizeof *hub);
    hub->port = port;
    TAILQ_INIT(&hub->waiting);
    packet_queue_init(&hub->spent);
    uv_async_init(loop, &hub->wakeup, woken);
    hub->wakeup.data = hub;
    return hub;
}

datagram_hub *datagram_hub_start(datagram_port *port, uv_loop_t *loop)
{
    return hub_create(port, loop, NULL);
}

static void free_hub(uv_handle_t *wakeup)
{
    free(wakeup->data);
}

void datagram_hub_stop(datagram_hub *hub)
{
    receive_waiting(hub);
    packets_free(&hub->spent);
    for (session *self = LIST_FIRST(&hub->sessions), *next; self; self = next) {
        next = LIST_NEXT(self, in_hub);
        session_end(self, "closed");
        free_session(self);
    }
    datagram_hub_flush(hub);
    uv_close((uv_handle_t *)&hub->wakeup, free_hub);
}
