// The main thread's part: it greets strangers, and reads the socket when no room's thread does.
#include "server/net/udp/internal.h"

#include "proto/base/memory.h"

#include <errno.h>
#include <gnutls/crypto.h>
#include <stdlib.h>

enum {
    ROUTES_PER_CLIENT = 3,
    MAX_PAUSE_MS = 50,
    IDLE_PAUSE_MS = 1000,
    KERNEL_BYTES_PER_PACKET = 2304, // what a network card's buffer for one is charged
};

datagram_port *datagram_port_bind(const address *at)
{
    udp_socket socket;
    if (!udp_open(&socket, at))
        return NULL;
    datagram_port *port = allocate(1, sizeof *port);
    port->socket = socket;
    packet_queue_init(&port->strangers);
    packet_queue_init(&port->spare);
    pthread_mutex_init(&port->lock, NULL);
    if (gnutls_rnd(GNUTLS_RND_KEY, port->routes.multipliers, sizeof port->routes.multipliers) < 0 ||
        gnutls_rnd(GNUTLS_RND_KEY, port->cookie_secret, sizeof port->cookie_secret) < 0 ||
        gnutls_rnd(GNUTLS_RND_KEY, port->retry_secret, sizeof port->retry_secret) < 0) {
        datagram_port_free(port);
        errno = EIO;
        return NULL;
    }
    return port;
}

// A hello may take several packets, which are all queued before the first has opened its session.
static session *find_new_session(datagram_port *port, const packet *first)
{
    route_key key;
    packet_classify(first->bytes, first->size, &first->path.remote, &key);
    pthread_mutex_lock(&port->lock);
    const route *found = route_find(&port->routes, &key);
    session *opened = found && found->session->hub == port->door ? found->session : NULL;
    pthread_mutex_unlock(&port->lock);
    return opened;
}

static void greet_strangers(datagram_port *port)
{
    packet_queue strangers;
    pthread_mutex_lock(&port->lock);
    packets_take(port, &port->strangers, &strangers);
    pthread_mutex_unlock(&port->lock);
    for (const packet *first = STAILQ_FIRST(&strangers.items); first; first = STAILQ_NEXT(first, in_queue)) {
        session *opened = find_new_session(port, first);
        if (opened)
            opened->protocol->receive(opened, first);
        else if (first->kind == PACKET_DTLS_HELLO)
            dtls_greet(port->door, first);
        else
            webtransport_greet(port->door, first);
    }
    packets_free(&strangers);
}

// The time in which half of the kernel's buffer would fill, at the rate since the last turn.
static uint64_t safe_pause_ms(datagram_port *port)
{
    uint64_t packets = port->packets - port->paced_packets, took_ns = port->door->now_ns - port->paced_ns;
    port->paced_packets += packets;
    port->paced_ns += took_ns;
    uint64_t room = port->socket.buffer_bytes / KERNEL_BYTES_PER_PACKET / 2;
    uint64_t pause_ms = packets ? room * (took_ns / 1000) / packets / 1000 : MAX_PAUSE_MS;
    uint64_t most_ms = 2 * (took_ns / MILLISECONDS + 1); // one lull says little
    pause_ms = pause_ms < most_ms ? pause_ms : most_ms;
    return pause_ms < 1 ? 1 : pause_ms > MAX_PAUSE_MS ? MAX_PAUSE_MS : pause_ms;
}

static void on_readable(uv_poll_t *poll, int status, int events);
static void on_time(uv_timer_t *timer);

// While rooms' threads read the socket before each tick, waking for every packet would only add to the cost.
static void take_turn(datagram_port *port)
{
    datagram_hub_read(port->door);
    greet_strangers(port);
    datagram_hub_flush(port->door);
    uint64_t pause_ms = safe_pause_ms(port);
    if (port->tied[TRANSPORT_DTLS] + port->tied[TRANSPORT_WEBTRANSPORT] > 0) {
        uv_poll_stop(&port->poll);
    } else {
        pause_ms = datagram_hub_has_sessions(port->door) ? DATAGRAM_TURN_MS : IDLE_PAUSE_MS;
        if (!uv_is_active((uv_handle_t *)&port->poll))
            uv_poll_start(&port->poll, UV_READABLE, on_readable);
    }
    uv_timer_start(&port->timer, on_time, pause_ms, 0);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    take_turn(poll->data);
}

static void on_time(uv_timer_t *timer)
{
    take_turn(timer->data);
}

static void on_woken(uv_async_t *wakeup)
{
    take_turn(((datagram_hub *)wakeup->data)->port);
}

void datagram_port_start(datagram_port *port, uv_loop_t *loop, const datagram_port_def *def)
{
    port->def = *def;
    route_table_start(&port->routes, (size_t)ROUTES_PER_CLIENT * (def->clients + DATAGRAM_MAX_HANDSHAKES));
    port->handshakes = quota_create(def->handshakes);
    port->offered = certificate_hold(def->keys->own);
    port->door = hub_create(port, loop, on_woken);
    port->door->is_door = true;
    uv_poll_init_socket(loop, &port->poll, port->socket.fd);
    uv_timer_init(loop, &port->timer);
    port->poll.data = port->timer.data = port;
    uv_timer_start(&port->timer, on_time, 0, 0);
}

void datagram_port_renew_offers(datagram_port *port)
{
    pthread_mutex_lock(&port->lock);
    certificate *old = port->offered;
    port->offered = certificate_hold(port->def.keys->own);
    pthread_mutex_unlock(&port->lock);
    port->offer++;
    certificate_release(old);
}

void datagram_port_stop(datagram_port *port)
{
    pthread_mutex_lock(&port->lock);
    datagram_hub *door = port->door;
    port->door = NULL;
    pthread_mutex_unlock(&port->lock);
    if (!door)
        return;
    datagram_hub_stop(door);
    uv_close((uv_handle_t *)&port->poll, NULL);
    uv_close((uv_handle_t *)&port->timer, NULL);
}

void datagram_port_free(datagram_port *port)
{
    if (!port)
        return;
    packets_free(&port->strangers);
    packets_free(&port->spare);
    route_table_free(&port->routes);
    certificate_release(port->offered);
    if (port->handshakes)
        quota_destroy(port->handshakes);
    pthread_mutex_destroy(&port->lock);
    udp_close(&port->socket);
    free(port);
}

datagram_port_stats datagram_port_get_stats(datagram_port *port)
{
    return (datagram_port_stats){{port->tied[TRANSPORT_DTLS], port->tied[TRANSPORT_WEBTRANSPORT]},
                                 quota_connections(port->handshakes),
                                 udp_overflows(&port->socket)};
}
