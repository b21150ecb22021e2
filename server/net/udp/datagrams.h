// Datagrams for clients that have joined over a stream: see docs/datagrams.md.
//
// All threads share one UDP socket, the port. The main thread makes the handshakes, and hands a session that
// shows a ticket to the thread whose link that is. Each thread has a hub, which reads the socket just before
// it needs its packets and leaves the others' in their queues, so a packet wakes nobody.
#pragma once

#include "proto/json/writer.h"
#include "server/net/connection_quota.h"
#include "server/net/origin.h"
#include "server/net/tls/keyring.h"

#include <uv.h>

#define DATAGRAM_MAX_BYTES 1150
#define DATAGRAM_MAX_HANDSHAKES 1024
#define DATAGRAM_HANDSHAKE_SECONDS 10
#define DATAGRAM_IDLE_SECONDS 30
#define DATAGRAM_TURN_MS 20 // the longest that a hub with sessions may go without a turn

typedef struct datagram_port datagram_port;
typedef struct datagram_hub datagram_hub;
typedef struct datagram_link datagram_link;

typedef enum datagram_transport {
    TRANSPORT_DTLS,
    TRANSPORT_WEBTRANSPORT,
    TRANSPORT_COUNT,
} datagram_transport;

extern const char *const datagram_transport_names[TRANSPORT_COUNT];
// False in a build whose ngtcp2 is too old.
extern const bool datagram_has_webtransport;

// ---- The port, for the main thread ----------------------------------------------------------------------

// What it points to outlives the port.
typedef struct datagram_port_def {
    const keyring *keys;
    const origin_policy *origins;
    uint32_t clients; // the most that there can be
    quota_limits handshakes;
    char public_host[256]; // for offers; empty is the stream's
    uint16_t public_port;  // 0 is the bound one
} datagram_port_def;

// NULL with errno set.
datagram_port *datagram_port_bind(const address *at);
void datagram_port_start(datagram_port *port, uv_loop_t *loop, const datagram_port_def *def);
// After the keyring's own certificate has changed.
void datagram_port_renew_offers(datagram_port *port);
// Leaves the loop.
void datagram_port_stop(datagram_port *port);
// Once that loop and every hub's have ended. Takes NULL too.
void datagram_port_free(datagram_port *port);

typedef struct datagram_port_stats {
    uint32_t sessions[TRANSPORT_COUNT]; // that are tied
    uint32_t handshakes;
    uint64_t overflows;
} datagram_port_stats;

datagram_port_stats datagram_port_get_stats(datagram_port *port);

// ---- A hub, for its thread ------------------------------------------------------------------------------

// It wakes the loop when it is handed a session.
datagram_hub *datagram_hub_start(datagram_port *port, uv_loop_t *loop);
// A turn begins by reading and ends by flushing, which may be done oftener.
void datagram_hub_read(datagram_hub *hub);
void datagram_hub_flush(datagram_hub *hub);
// Whether it needs a turn within DATAGRAM_TURN_MS.
bool datagram_hub_has_sessions(const datagram_hub *hub);
// When every link is closed. The loop frees it.
void datagram_hub_stop(datagram_hub *hub);

// ---- A link, for its hub's thread -----------------------------------------------------------------------

// These are called only from datagram_hub_read.
typedef struct datagram_handler {
    void (*tied)(void *user, datagram_transport transport, const address *client); // in place of any other
    void (*untied)(void *user, const char *why);
    void (*received)(void *user, const uint8_t *bytes, size_t size);
    void (*offer_changed)(void *user);
} datagram_handler;

// A client's ticket, and the session that last showed it. `origin` is that of the page that joined, or NULL.
// Returns NULL if there is no memory.
datagram_link *datagram_link_open(datagram_hub *hub, const datagram_handler *handler, void *user,
                                  const char *origin);
void datagram_link_write_offer(const datagram_link *link, json_writer *out);
// Does nothing without a session.
void datagram_link_send(datagram_link *link, const uint8_t *bytes, size_t size);
// Takes NULL too.
void datagram_link_close(datagram_link *link);
