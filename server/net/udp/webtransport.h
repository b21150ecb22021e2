// A QUIC connection that carries one WebTransport session.
#pragma once

#include "server/net/udp/http3.h"
#include "server/net/udp/internal.h"
#include "server/net/udp/quic.h"

// Acknowledgements wait this long for a snapshot to ride on.
#define QUIC_ACK_WAIT_NS (55 * MILLISECONDS)

typedef struct quic_output {
    int64_t stream_id;
    http3_bytes rest;
    bool is_last;
} quic_output;

typedef struct quic_session {
    session base;
    ngtcp2_conn *connection;
    ngtcp2_crypto_conn_ref reference;
    ngtcp2_ccerr last_words;
    http3_reader http;
    quic_output control, response; // each has begun once it has bytes
    bool is_accepted;
    uint32_t nonces[256]; // of the last packets, to count repeats
} quic_session;

extern const session_protocol webtransport_protocol;
extern const ngtcp2_callbacks webtransport_callbacks;

static inline ngtcp2_path quic_path(const udp_path *path)
{
    return (ngtcp2_path){{(struct sockaddr *)&path->local.any, address_size(&path->local)},
                         {(struct sockaddr *)&path->remote.any, address_size(&path->remote)}};
}
