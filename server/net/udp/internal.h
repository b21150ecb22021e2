// What the files of this folder share.
#pragma once

#include "server/net/udp/datagrams.h"
#include "server/net/udp/route_table.h"
#include "server/net/udp/udp_socket.h"
#include "server/ops/counters.h"

#include <pthread.h>
#include <sys/queue.h>

#define MILLISECONDS UINT64_C(1000000)
#define SECONDS (1000 * MILLISECONDS)

typedef struct session session;

typedef struct packet {
    STAILQ_ENTRY(packet) in_queue;
    udp_path path;
    packet_kind kind;
    size_t size;
    uint8_t bytes[];
} packet;

typedef struct packet_queue {
    STAILQ_HEAD(, packet) items;
    uint32_t count;
} packet_queue;

// What DTLS and WebTransport each do. None of these frees the session or calls a link's handler but through
// session_deliver.
typedef struct session_protocol {
    datagram_transport transport;
    void (*receive)(session *self, const packet *arrived);
    void (*send)(session *self, const uint8_t *bytes, size_t size);
    void (*expire)(session *self); // at `due_ns`
    void (*say_goodbye)(session *self);
    void (*destroy)(session *self); // optional: frees what its own record holds
} session_protocol;

// The start of each protocol's own record. It belongs to its hub's thread.
struct session {
    const session_protocol *protocol;
    tls_session tls;
    address remote;
    uint64_t began_ns, heard_ns, due_ns;
    const char *ended; // why, once it has; a sweep frees it
    quota_slot slot;   // until it has shown a ticket
    char ticket[TICKET_DIGITS + 1];
    datagram_link *link;
    bool is_listed;
    LIST_ENTRY(session) in_hub;
    packet_queue taken; // from `arrived`, for this turn
    session *next_in_turn;

    // Changed under the port's lock.
    datagram_hub *hub;
    LIST_HEAD(, route) routes;
    packet_queue arrived;
    bool is_waiting;
    TAILQ_ENTRY(session) in_waiting;
};

struct datagram_link {
    route route;
    datagram_hub *hub;
    const datagram_handler *handler;
    void *user;
    session *session;
    LIST_ENTRY(datagram_link) in_hub;
    char ticket[TICKET_DIGITS + 1];
    char origin[]; // empty unless a page joined
};

struct datagram_hub {
    datagram_port *port;
    bool is_door; // the main thread's
    uv_async_t wakeup;
    LIST_HEAD(, session) sessions;
    LIST_HEAD(, datagram_link) links;
    uint64_t now_ns, swept_ns, offer;
    packet_queue spent;
    udp_batch output;
    TAILQ_HEAD(, session) waiting; // under the port's lock: with packets, or newly handed over
};

struct datagram_port {
    // Constant once it has started.
    udp_socket socket;
    datagram_port_def def;
    uint8_t cookie_secret[32], retry_secret[32];
    connection_quota *handshakes;

    // The main thread's.
    uv_poll_t poll;
    uv_timer_t timer;
    uint64_t paced_ns, paced_packets;

    _Atomic uint32_t tied[TRANSPORT_COUNT];
    _Atomic uint64_t offer;   // counts the changes of certificate
    _Atomic uint64_t packets; // read so far

    pthread_mutex_t lock;
    datagram_hub *door; // the main thread's hub; NULL once that has stopped
    certificate *offered;
    route_table routes;
    packet_queue strangers; // that may begin a session
    uint32_t queued;        // in all queues
    packet_queue spare;
    udp_batch input;
};

// ---- routes.c. Each takes the port's lock, but for those that say they are under it.

void packet_queue_init(packet_queue *queue);
void packets_free(packet_queue *queue);
// Under the lock. Moves all of `from`.
void packets_take(datagram_port *port, packet_queue *from, packet_queue *to);
// Keeps small ones to be used again. Under the lock.
void packets_recycle(datagram_port *port, packet_queue *spent);
// Under the lock.
void session_mark_waiting(session *self);

// Reads the socket, and queues each packet for its session.
void port_read(datagram_port *port);
// A session that had this key loses it. False if there is no memory.
bool session_add_route(session *self, route_key key);
void session_remove_route(session *self, route_key key);
// It gets no more packets.
void session_remove_routes(session *self);

// ---- hub.c

datagram_hub *hub_create(datagram_port *port, uv_loop_t *loop, uv_async_cb woken);
// Where to write the next packet. It goes once hub_commit is told its size.
udp_slot *hub_reserve(datagram_hub *hub);
void hub_commit(datagram_hub *hub, size_t size);
void hub_send(datagram_hub *hub, const udp_path *path, const void *bytes, size_t size);

// A zeroed record of `size` bytes on the main thread's hub, or NULL past a limit.
session *session_open(datagram_hub *door, const session_protocol *protocol, size_t size, const packet *first);
// `why` is static.
void session_end(session *self, const char *why);
// One datagram that the protocol has authenticated.
void session_deliver(session *self, const uint8_t *bytes, size_t size);

// ---- link.c

// Whether some link has this ticket. If so, `from_origin` says whether its page had that origin.
bool ticket_is_known(datagram_port *port, const char *ticket, const char *origin, bool *from_origin);
// Passes it to the thread of its ticket's link. The caller must then leave it alone. False if that is gone.
bool session_hand_over(session *self);
// On that thread.
void session_tie(session *self);
void session_untie(session *self);
void links_check_offer(datagram_hub *hub);

// ---- dtls.c and webtransport.c. Each answers a stranger with no memory of it, or opens a session.

void dtls_greet(datagram_hub *door, const packet *first);
void webtransport_greet(datagram_hub *door, const packet *first);
