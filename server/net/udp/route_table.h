// A hash table from a packet's key to its session, and from a ticket to its link. It allocates no entry.
#pragma once

#include "server/net/udp/packet.h"

#include <sys/queue.h>

#define ROUTE_KEY_WORDS (sizeof(route_key) / sizeof(uint32_t))

typedef struct route {
    route_key key;
    struct session *session;
    struct datagram_link *link;
    LIST_ENTRY(route) in_bucket, in_session;
} route;

// Fill `multipliers` with random bits, so that nobody can choose keys that collide.
typedef struct route_table {
    LIST_HEAD(, route) * buckets;
    unsigned bits;
    uint64_t multipliers[ROUTE_KEY_WORDS];
} route_table;

// It holds more than `expected` too, only slower.
void route_table_start(route_table *table, size_t expected);
void route_table_free(route_table *table);

// NULL if there is none.
route *route_find(const route_table *table, const route_key *key);
void route_insert(route_table *table, route *fresh);
void route_remove(route *old);
