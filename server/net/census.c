#include "server/net/census.h"

#include "proto/base/memory.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct address_count {
    address_owner owner;
    uint32_t connections;
} address_count;

struct census {
    census_limits limits;
    pthread_mutex_t lock;
    uint32_t admitted, turned_away;
    void *addresses; // a tsearch tree of address_count
};

static int compare_owners(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(address_owner));
}

census *census_create(census_limits limits)
{
    census *counts = allocate(1, sizeof *counts);
    counts->limits = limits;
    pthread_mutex_init(&counts->lock, NULL);
    return counts;
}

void census_destroy(census *counts)
{
    pthread_mutex_destroy(&counts->lock);
    free(counts);
}

static bool count_up_to(census *counts, uint32_t *count, uint32_t limit)
{
    pthread_mutex_lock(&counts->lock);
    bool below = *count < limit;
    *count += below;
    pthread_mutex_unlock(&counts->lock);
    return below;
}

bool census_admit(census *counts, census_ticket *ticket, wire_error *error)
{
    uint32_t limit = counts->limits.connections;
    ticket->admitted = count_up_to(counts, &counts->admitted, limit);
    return ticket->admitted || wire_fail(error, "server_full", "the server has its %u connections", limit);
}

bool census_admit_address(census *counts, census_ticket *ticket, const address *client, wire_error *error)
{
    uint32_t limit = counts->limits.per_address;
    if (limit == 0 || (counts->limits.exempt_loopback && address_is_loopback(client)))
        return true;
    address_count *fresh = allocate(1, sizeof *fresh);
    fresh->owner = address_get_owner(client);

    pthread_mutex_lock(&counts->lock);
    address_count **found = tsearch(fresh, &counts->addresses, compare_owners);
    if (found && (*found)->connections < limit) {
        ticket->address = *found;
        ticket->address->connections++;
    }
    pthread_mutex_unlock(&counts->lock);

    if (ticket->address != fresh)
        free(fresh);
    return ticket->address ||
           wire_fail(error, "too_many_connections", "one address may have %u connections", limit);
}

bool census_turn_away(census *counts, census_ticket *ticket)
{
    census_leave(counts, ticket);
    ticket->turned_away = count_up_to(counts, &counts->turned_away, CENSUS_MAX_TURNED_AWAY);
    return ticket->turned_away;
}

void census_leave(census *counts, census_ticket *ticket)
{
    pthread_mutex_lock(&counts->lock);
    counts->admitted -= ticket->admitted;
    counts->turned_away -= ticket->turned_away;
    if (ticket->address && --ticket->address->connections == 0) {
        tdelete(ticket->address, &counts->addresses, compare_owners);
        free(ticket->address);
    }
    pthread_mutex_unlock(&counts->lock);
    *ticket = (census_ticket){0};
}

uint32_t census_connections(census *counts)
{
    pthread_mutex_lock(&counts->lock);
    uint32_t admitted = counts->admitted;
    pthread_mutex_unlock(&counts->lock);
    return admitted;
}
