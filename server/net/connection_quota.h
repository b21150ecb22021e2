// Counts connections, in all and for each address. Safe on any thread.
#pragma once

#include "proto/wire/hello.h"
#include "server/net/address.h"

// Connections past a limit that are kept until they speak, to be refused in their own protocol.
#define QUOTA_MAX_REJECTED 64

typedef struct connection_quota connection_quota;

typedef struct quota_limits {
    uint32_t connections;
    uint32_t per_address; // 0 is no limit
    bool exempt_loopback; // from per_address
    uint32_t ipv6_prefix_bits;
} quota_limits;

// A connection's place in the counts. Start from zeroes.
typedef struct quota_slot {
    bool admitted, rejected;
    struct address_count *address;
} quota_slot;

connection_quota *quota_create(quota_limits limits);
// Every slot has been returned.
void quota_destroy(connection_quota *quota);

// Each fills `error` and returns false if its limit is reached.
bool quota_admit(connection_quota *quota, quota_slot *slot, wire_error *error);
bool quota_admit_address(connection_quota *quota, quota_slot *slot, const address *client, wire_error *error);

// Returns the slot for one of QUOTA_MAX_REJECTED. False if those are taken too.
bool quota_reject(connection_quota *quota, quota_slot *slot);
void quota_release(connection_quota *quota, quota_slot *slot);
uint32_t quota_connections(connection_quota *quota);
