// Finds each packet's session, on whichever thread reads it.
#include "server/net/udp/internal.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_BATCHES = 64, // in one read, so that a flood cannot keep a room from its tick
    SMALL_PACKET_BYTES = 240,
    MAX_SPARE = 4096,
    MAX_QUEUED = 32768,
    MAX_QUEUED_FOR_SESSION = 128,
    MAX_QUEUED_STRANGERS = 1024,
};

static void remove_route(route *old)
{
    route_remove(old);
    LIST_REMOVE(old, in_session);
    free(old);
}

bool session_add_route(session *self, route_key key)
{
    datagram_port *port = self->hub->port;
    route *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return false;
    *fresh = (route){key, self};
    pthread_mutex_lock(&port->lock);
    route *old = route_find(&port->routes, &key);
    if (old)
        remove_route(old);
    route_insert(&port->routes, fresh);
    LIST_INSERT_HEAD(&self->routes, fresh, in_session);
    pthread_mutex_unlock(&port->lock);
    return true;
}

void session_remove_route(session *self, route_key key)
{
    datagram_port *port = self->hub->port;
    pthread_mutex_lock(&port->lock);
    route *old = route_find(&port->routes, &key);
    if (old && old->session == self)
        remove_route(old);
    pthread_mutex_unlock(&port->lock);
}

void session_remove_routes(session *self)
{
    datagram_port *port = self->hub->port;
    packet_queue unread;
    pthread_mutex_lock(&port->lock);
    for (route *old = LIST_FIRST(&self->routes), *next; old; old = next) {
        next = LIST_NEXT(old, in_session);
        remove_route(old);
    }
    if (self->is_waiting)
        TAILQ_REMOVE(&self->hub->waiting, self, in_waiting);
    self->is_waiting = false;
    packets_take(port, &self->arrived, &unread);
    pthread_mutex_unlock(&port->lock);
    packets_free(&unread);
}

void packet_queue_init(packet_queue *queue)
{
    STAILQ_INIT(&queue->items);
    queue->count = 0;
}

void packets_take(datagram_port *port, packet_queue *from, packet_queue *to)
{
    packet_queue_init(to);
    STAILQ_CONCAT(&to->items, &from->items);
    port->queued -= from->count;
    from->count = 0;
}

void packets_free(packet_queue *queue)
{
    for (packet *done = STAILQ_FIRST(&queue->items), *next; done; done = next) {
        next = STAILQ_NEXT(done, in_queue);
        free(done);
    }
}

void session_mark_waiting(session *self)
{
    if (!self->is_waiting)
        TAILQ_INSERT_TAIL(&self->hub->waiting, self, in_waiting);
    self->is_waiting = true;
}

void packets_recycle(datagram_port *port, packet_queue *spent)
{
    for (packet *done; (done = STAILQ_FIRST(&spent->items));) {
        STAILQ_REMOVE_HEAD(&spent->items, in_queue);
        if (done->size > SMALL_PACKET_BYTES || port->spare.count == MAX_SPARE) {
            free(done);
        } else {
            STAILQ_INSERT_HEAD(&port->spare.items, done, in_queue);
            port->spare.count++;
        }
    }
}

static packet *new_packet(datagram_port *port, size_t size)
{
    packet *spare = STAILQ_FIRST(&port->spare.items);
    if (size > SMALL_PACKET_BYTES || !spare)
        return malloc(sizeof(packet) + (size > SMALL_PACKET_BYTES ? size : SMALL_PACKET_BYTES));
    STAILQ_REMOVE_HEAD(&port->spare.items, in_queue);
    port->spare.count--;
    return spare;
}

static void enqueue(datagram_port *port, packet_queue *queue, uint32_t limit, const udp_slot *slot,
                    packet_kind kind)
{
    packet *copy = queue->count < limit && port->queued < MAX_QUEUED ? new_packet(port, slot->size) : NULL;
    if (!copy) {
        count_drop(DROP_OVERFLOW);
        return;
    }
    *copy = (packet){.path = slot->path, .kind = kind, .size = slot->size};
    memcpy(copy->bytes, slot->bytes, slot->size);
    STAILQ_INSERT_TAIL(&queue->items, copy, in_queue);
    queue->count++;
    port->queued++;
}

static void sort_packet(datagram_port *port, const udp_slot *slot)
{
    route_key key;
    packet_kind kind = packet_classify(slot->bytes, slot->size, &slot->path.remote, &key);
    if (kind == PACKET_MALFORMED) {
        count_drop(DROP_MALFORMED);
        return;
    }
    const route *found = route_find(&port->routes, &key);
    // A client that missed the end of the handshake sends its own again.
    if (!found && kind == PACKET_DTLS_HANDSHAKE) {
        key.space = ROUTE_DTLS;
        found = route_find(&port->routes, &key);
    }
    if (found) {
        enqueue(port, &found->session->arrived, MAX_QUEUED_FOR_SESSION, slot, kind);
        session_mark_waiting(found->session);
    } else if (kind == PACKET_DTLS_HELLO || kind == PACKET_QUIC_LONG) {
        enqueue(port, &port->strangers, MAX_QUEUED_STRANGERS, slot, kind);
    } else {
        count_drop(DROP_UNKNOWN);
    }
}

// The lock is held over the call too, so that two readers cannot reorder a session's packets.
void port_read(datagram_port *port)
{
    size_t count = UDP_BATCH;
    for (int batch = 0; batch < MAX_BATCHES && count == UDP_BATCH; batch++) {
        pthread_mutex_lock(&port->lock);
        udp_receive(&port->socket, &port->input);
        count = port->input.count;
        for (size_t i = 0; i < count; i++)
            sort_packet(port, &port->input.slots[i]);
        if (count && port->door && (port->strangers.count || !TAILQ_EMPTY(&port->door->waiting)))
            uv_async_send(&port->door->wakeup);
        pthread_mutex_unlock(&port->lock);
        port->packets += count;
    }
}
