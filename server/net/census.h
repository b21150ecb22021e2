// Counts connections, in all and for each address. Safe on any thread.
#pragma once

#include "proto/wire/hello.h"
#include "server/net/address.h"

// Connections past a limit that are kept until they speak, to be refused in their own protocol.
#define CENSUS_MAX_TURNED_AWAY 64

typedef struct census census;

typedef struct census_limits {
    uint32_t connections;
    uint32_t per_address; // 0 is no limit
    bool exempt_loopback; // from per_address
} census_limits;

// A connection's place in the counts. Start from zeroes.
typedef struct census_ticket {
    bool admitted, turned_away;
    struct address_count *address;
} census_ticket;

census *census_create(census_limits limits);
// Every ticket has been returned.
void census_destroy(census *counts);

// Each fills `error` and returns false if its limit is reached.
bool census_admit(census *counts, census_ticket *ticket, wire_error *error);
bool census_admit_address(census *counts, census_ticket *ticket, const address *client, wire_error *error);

// Returns the ticket for one of CENSUS_MAX_TURNED_AWAY. False if those are taken too.
bool census_turn_away(census *counts, census_ticket *ticket);
void census_leave(census *counts, census_ticket *ticket);
uint32_t census_connections(census *counts);
