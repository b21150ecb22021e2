#include "server/net/connection_quota.h"

#include "proto/base/memory.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct address_count {
    uint64_t prefix;
    uint32_t connections;
} address_count;

struct connection_quota {
    quota_limits limits;
    pthread_mutex_t lock;
    uint32_t admitted, rejected;
    void *addresses; // a tsearch tree of address_count
};

static int compare_prefixes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(uint64_t));
}

connection_quota *quota_create(quota_limits limits)
{
    connection_quota *quota = allocate(1, sizeof *quota);
    quota->limits = limits;
    pthread_mutex_init(&quota->lock, NULL);
    return quota;
}

void quota_destroy(connection_quota *quota)
{
    pthread_mutex_destroy(&quota->lock);
    free(quota);
}

static bool count_up_to(connection_quota *quota, uint32_t *count, uint32_t limit)
{
    pthread_mutex_lock(&quota->lock);
    bool below = *count < limit;
    *count += below;
    pthread_mutex_unlock(&quota->lock);
    return below;
}

bool quota_admit(connection_quota *quota, quota_slot *slot, wire_error *error)
{
    uint32_t limit = quota->limits.connections;
    slot->admitted = count_up_to(quota, &quota->admitted, limit);
    return slot->admitted || wire_fail(error, "server_full", "the server has its %u connections", limit);
}

bool quota_admit_address(connection_quota *quota, quota_slot *slot, const address *client, wire_error *error)
{
    uint32_t limit = quota->limits.per_address;
    if (limit == 0 || (quota->limits.exempt_loopback && address_is_loopback(client)))
        return true;
    address_count *fresh = allocate(1, sizeof *fresh);
    fresh->prefix = address_key(client, quota->limits.ipv6_prefix_bits);

    pthread_mutex_lock(&quota->lock);
    address_count **found = tsearch(fresh, &quota->addresses, compare_prefixes);
    if (found && (*found)->connections < limit) {
        slot->address = *found;
        slot->address->connections++;
    }
    pthread_mutex_unlock(&quota->lock);

    if (slot->address != fresh)
        free(fresh);
    return slot->address ||
           wire_fail(error, "too_many_connections", "one address may have %u connections", limit);
}

bool quota_reject(connection_quota *quota, quota_slot *slot)
{
    quota_release(quota, slot);
    slot->rejected = count_up_to(quota, &quota->rejected, QUOTA_MAX_REJECTED);
    return slot->rejected;
}

void quota_release(connection_quota *quota, quota_slot *slot)
{
    pthread_mutex_lock(&quota->lock);
    quota->admitted -= slot->admitted;
    quota->rejected -= slot->rejected;
    if (slot->address && --slot->address->connections == 0) {
        tdelete(slot->address, &quota->addresses, compare_prefixes);
        free(slot->address);
    }
    pthread_mutex_unlock(&quota->lock);
    *slot = (quota_slot){0};
}

uint32_t quota_connections(connection_quota *quota)
{
    pthread_mutex_lock(&quota->lock);
    uint32_t admitted = quota->admitted;
    pthread_mutex_unlock(&quota->lock);
    return admitted;
}
