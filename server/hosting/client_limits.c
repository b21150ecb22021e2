#include "server/hosting/client_limits.h"

#include "proto/base/memory.h"
#include "server/ops/counters.h"

#include <stdlib.h>

#define MINUTE_NS UINT64_C(60000000000)

enum {
    LEAST_JOINS_PER_ADDRESS = 1200,
    JOINS_PER_CONNECTION = 10,
    LEAST_ROOMS_PER_ADDRESS = 16,
    ROOMS_PER_CONNECTION = 2, // since one that was left stays open for a while
    RATE_SET_BITS = 11,
    RATE_WAYS = 4,
};

// ---- Defaults -------------------------------------------------------------------------------------------

static uint32_t greater(int64_t a, int64_t b)
{
    return (uint32_t)(a > b ? a : b);
}

// They follow --max-per-address, which is how an operator says that many clients share an address.
static identity_limits address_defaults(const server_settings *settings, bool loopback)
{
    int64_t connections = settings->max_per_address;
    if (connections == 0 || (connections == OPTION_ABSENT && loopback))
        return (identity_limits){0};
    if (connections == OPTION_ABSENT)
        return (identity_limits){LEAST_JOINS_PER_ADDRESS, DEFAULT_PER_ADDRESS,
                                 greater(LEAST_ROOMS_PER_ADDRESS, settings->max_rooms / 2)};
    return (identity_limits){greater(LEAST_JOINS_PER_ADDRESS, JOINS_PER_CONNECTION * connections),
                             (uint32_t)connections, (uint32_t)(ROOMS_PER_CONNECTION * connections)};
}

// A token with no name may be a whole party's.
static identity_limits token_defaults(const access_grant *grant, bool loopback)
{
    return grant->is_personal && !loopback ? (identity_limits){.joins = 120, .seats = 16, .rooms = 16}
                                           : (identity_limits){0};
}

static void apply_option(uint32_t *limit, int64_t option)
{
    if (option != OPTION_ABSENT)
        *limit = (uint32_t)option;
}

client_identity identify_client(const server_settings *settings, const address *from, wire_role role,
                                const access_grant *grant)
{
    if (role == WIRE_REFEREE)
        return (client_identity){0};
    bool loopback = address_is_loopback(from);
    client_identity who = {
        .keys = {address_key(from, (uint32_t)settings->ipv6_prefix), grant->token_key},
        .limits = {address_defaults(settings, loopback), token_defaults(grant, loopback)},
    };
    for (identity_kind kind = 0; kind < IDENTITY_KIND_COUNT && who.keys[kind]; kind++) {
        apply_option(&who.limits[kind].joins, settings->max_joins[kind]);
        apply_option(&who.limits[kind].seats, settings->max_seats[kind]);
        apply_option(&who.limits[kind].rooms, settings->max_opened_rooms[kind]);
    }
    return who;
}

// ---- Joins ----------------------------------------------------------------------------------------------

// A leaky bucket, kept as the time at which it will be empty (the generic cell rate algorithm).
typedef struct rate_bucket {
    uint64_t key, empty_at_ns;
} rate_bucket;

// Set-associative, so that no number of addresses can make it grow.
struct join_limiter {
    rate_bucket sets[IDENTITY_KIND_COUNT][1 << RATE_SET_BITS][RATE_WAYS];
};

join_limiter *join_limiter_create(void)
{
    return allocate(1, sizeof(join_limiter));
}

void join_limiter_destroy(join_limiter *limiter)
{
    free(limiter);
}

// A new key takes the emptiest bucket of its set.
static rate_bucket *find_bucket(join_limiter *limiter, identity_kind kind, uint64_t key)
{
    uint64_t fibonacci_hash = key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - RATE_SET_BITS);
    rate_bucket *set = limiter->sets[kind][fibonacci_hash], *emptiest = set;
    for (rate_bucket *bucket = set; bucket < set + RATE_WAYS; bucket++) {
        if (bucket->key == key)
            return bucket;
        if (bucket->empty_at_ns < emptiest->empty_at_ns)
            emptiest = bucket;
    }
    *emptiest = (rate_bucket){key, 0};
    return emptiest;
}

bool join_limiter_admit(join_limiter *limiter, const client_identity *who, bool resuming, uint64_t now_ns,
                        wire_error *error)
{
    rate_bucket *buckets[IDENTITY_KIND_COUNT] = {0};
    uint64_t fill_ns[IDENTITY_KIND_COUNT] = {0};
    for (identity_kind kind = 0; kind < IDENTITY_KIND_COUNT; kind++) {
        uint32_t limit = who->limits[kind].joins;
        if (limit == 0)
            continue;
        const rate_bucket *bucket = buckets[kind] = find_bucket(limiter, kind, who->keys[kind]);
        fill_ns[kind] = (bucket->empty_at_ns > now_ns ? bucket->empty_at_ns - now_ns : 0) + MINUTE_NS / limit;
        if (fill_ns[kind] > (resuming ? 2 * MINUTE_NS : MINUTE_NS))
            return wire_fail(error, "too_many_joins", "one %s may join %u times a minute",
                             identity_kind_name(kind), limit);
    }
    for (identity_kind kind = 0; kind < IDENTITY_KIND_COUNT; kind++)
        if (buckets[kind])
            buckets[kind]->empty_at_ns = now_ns + fill_ns[kind];
    return true;
}

// ---- Rooms ----------------------------------------------------------------------------------------------

static uint32_t count_opened(const directory *rooms, identity_kind kind, uint64_t key)
{
    uint32_t count = 0;
    for (hosted_room *host = TAILQ_FIRST(&rooms->rooms); key && host; host = TAILQ_NEXT(host, in_directory))
        count += !host->closing.code && host->opener.keys[kind] == key;
    return count;
}

// 0 if nobody has opened over half of the rooms that clients did, or only one.
static uint64_t find_majority_opener(const directory *rooms, identity_kind kind)
{
    majority_vote vote = {0};
    uint32_t votes = 0;
    for (hosted_room *host = TAILQ_FIRST(&rooms->rooms); host; host = TAILQ_NEXT(host, in_directory)) {
        if (!host->closing.code && host->opener.keys[BY_ADDRESS]) {
            vote_for(&vote, host->opener.keys[kind]);
            votes++;
        }
    }
    uint32_t count = count_opened(rooms, kind, vote.key);
    return count > 1 && 2 * count > votes ? vote.key : 0;
}

// The oldest room of `key` with no client, or NULL.
static hosted_room *find_abandoned(const directory *rooms, identity_kind kind, uint64_t key)
{
    for (hosted_room *host = TAILQ_FIRST(&rooms->rooms); key && host; host = TAILQ_NEXT(host, in_directory))
        if (!host->closing.code && host->opener.keys[kind] == key && !directory_has_clients(host))
            return host;
    return NULL;
}

static bool reclaim_room(directory *rooms, const client_identity *who)
{
    for (identity_kind kind = 0; kind < IDENTITY_KIND_COUNT; kind++) {
        uint64_t key = find_majority_opener(rooms, kind);
        hosted_room *host = key == who->keys[kind] ? NULL : find_abandoned(rooms, kind, key);
        if (host) {
            directory_close(host, "room_closed", "it was abandoned, and the server is full");
            counter_add(COUNTER_RECLAIMED_ROOMS, 1);
            return true;
        }
    }
    return false;
}

bool find_room_slot(directory *rooms, const client_identity *who, wire_error *error)
{
    for (identity_kind kind = 0; kind < IDENTITY_KIND_COUNT; kind++) {
        uint32_t limit = who->limits[kind].rooms;
        if (limit && count_opened(rooms, kind, who->keys[kind]) >= limit)
            return wire_fail(error, "too_many_rooms", "one %s may have %u rooms open",
                             identity_kind_name(kind), limit);
    }
    return rooms->open_count < rooms->factory->settings->max_rooms || reclaim_room(rooms, who) ||
           wire_fail(error, "server_full", "the server has its %u rooms", rooms->open_count);
}
