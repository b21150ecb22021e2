// What can be read of a UDP packet with no keys: its protocol (RFC 9443), and whose it claims to be.
#pragma once

#include "server/net/address.h"

#include <stddef.h>

#define QUIC_ID_BYTES 8 // of the connection ids that this server gives out
#define QUIC_MAX_ID_BYTES 20
#define QUIC_MIN_INITIAL_BYTES 1200
#define DTLS_HEADER_BYTES 13
#define TICKET_DIGITS 32

typedef enum packet_kind {
    PACKET_MALFORMED,
    PACKET_DTLS_HELLO,     // may begin a session
    PACKET_DTLS_HANDSHAKE, // the rest of one
    PACKET_DTLS_DATA,
    PACKET_QUIC_LONG, // may begin a session
    PACKET_QUIC_SHORT,
} packet_kind;

// An address may have a DTLS session and a handshake at once, so that a repeated hello ends nothing.
typedef enum route_space {
    ROUTE_DTLS_HANDSHAKE = 1,
    ROUTE_DTLS,
    ROUTE_QUIC,
    ROUTE_TICKET,
} route_space;

// Compared as bytes.
typedef struct route_key {
    uint8_t space, size;
    uint8_t bytes[38];
} route_key;

// What does not fit is left out.
route_key route_key_of(route_space space, const void *bytes, size_t size);
route_key route_key_of_address(route_space space, const address *remote);

// Unless it is malformed, `key` is where to look first for its session.
packet_kind packet_classify(const uint8_t *bytes, size_t size, const address *remote, route_key *key);

typedef struct dtls_record {
    uint8_t type;
    uint16_t epoch;
    uint64_t sequence;
    size_t size; // with its header
} dtls_record;

enum {
    DTLS_CHANGE_CIPHER = 20,
    DTLS_ALERT,
    DTLS_HANDSHAKE,
    DTLS_DATA
};

// False unless a whole record comes first.
bool dtls_read_record(const uint8_t *bytes, size_t size, dtls_record *record);

bool is_ticket(const void *bytes, size_t size);
