// What the public port speaks besides plain TCP: its certificates, and its UDP side. For the main thread.
#pragma once

#include "server/hosting/settings.h"
#include "server/net/listener.h"
#include "server/net/udp/datagrams.h"

typedef struct transports {
    const server_settings *settings;
    keyring keys;
    datagram_port_def def;
    datagram_port *port; // NULL without --datagrams
} transports;

// Each that can fail says why. Free it whatever the result, once every loop has ended.
bool transports_load(transports *self, const server_settings *settings);
// Binds the listener, and the same port number for UDP.
bool transports_bind(transports *self, listener *tcp);
// The limit on one address counts for its handshakes too.
void transports_start(transports *self, uv_loop_t *loop, const origin_policy *origins,
                      quota_limits connections);
void transports_stop(transports *self);
void transports_free(transports *self);

// Reads the certificate's files again.
void transports_reload(transports *self);
// Call it often.
void transports_renew(transports *self);
