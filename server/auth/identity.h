// Whom a join is counted against: its address and its token, each with its limits.
#pragma once

#include <stdint.h>

typedef enum identity_kind {
    BY_ADDRESS,
    BY_TOKEN,
    IDENTITY_KIND_COUNT,
} identity_kind;

// 0 is no limit.
typedef struct identity_limits {
    uint32_t joins; // a minute
    uint32_t seats; // in one room, for each role
    uint32_t rooms; // that it opened and are still open
} identity_limits;

// Zeroes are somebody who is not counted.
typedef struct client_identity {
    uint64_t keys[IDENTITY_KIND_COUNT]; // 0 is none
    identity_limits limits[IDENTITY_KIND_COUNT];
} client_identity;

static inline const char *identity_kind_name(identity_kind kind)
{
    return kind == BY_ADDRESS ? "address" : "token";
}

// Boyer and Moore's majority vote: if one key had over half of the votes, it is `key`. Start from zeroes.
typedef struct majority_vote {
    uint64_t key;
    uint32_t lead;
} majority_vote;

static inline void vote_for(majority_vote *vote, uint64_t key)
{
    if (vote->lead == 0)
        vote->key = key;
    vote->lead = vote->key == key ? vote->lead + 1 : vote->lead - 1;
}
