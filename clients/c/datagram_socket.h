// A DTLS session for a server's offer, on a UDP socket that never blocks.
#pragma once

#include "clients/core/link/link.h"
#include "clients/tls/orrery_tls.h"

#include <cjson/cJSON.h>

// Start from zeroes with `descriptor` -1.
typedef struct datagram_socket {
    int descriptor;
    cJSON *offer; // the newest; owned
    orr_tls *tls;
    bool is_open;
} datagram_socket;

// Ends any session, and starts one with the host at the other end of `stream`, unless the offer names
// another. A failure only leaves play on the stream.
void orr_datagrams_try(datagram_socket *path, int stream);
// Forgets the offer too.
void orr_datagrams_close(datagram_socket *path);

// Gives the link one packet's datagram. False if none is waiting.
bool orr_datagrams_read(datagram_socket *path, client_link *link, double now);
// Moves the handshake on, and sends what the link has.
void orr_datagrams_write(datagram_socket *path, client_link *link, double now);
