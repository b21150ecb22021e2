// What both ends of the compact form and of the datagram channel must agree on. See docs/compact.md.
#pragma once

#include "proto/wire/packing.h"
#include "sim/orrery.h"

#define COMPACT_PREFIX "{\"type\":\"compact\",\"data\":\""
#define COMPACT_SUFFIX "\"}"

// A baseline is fewer than this many snapshots back.
#define COMPACT_WINDOW 64
#define COMPACT_MAX_DATAGRAM 1150
#define COMPACT_MAX_EXACT_PARTS 16
#define COMPACT_MAX_FRAMES 128 // in a datagram

// A packet's first byte.
enum {
    PACKET_UP = 1,
    PACKET_DOWN,
    PACKET_SCHEMA,
    PACKET_MARK,
    PACKET_STATE,
};

enum { // what a PACKET_DOWN or PACKET_STATE holds
    HOLDS_EXACT = 1,
    HOLDS_SNAPSHOT = 2,
};

enum { // what a snapshot has
    HAS_PACE = 1,
    HAS_LEAD = 2,
    HAS_EXTRA = 4,
};

// What becomes of the baseline's items. The rest of an op's varint is a count, or the step to an id.
typedef enum compact_op {
    OP_END,
    OP_SAME,
    OP_UPDATE,
    OP_DEFER,
    OP_REMOVE,
    OP_ADD,
    OP_AWAIT,
} compact_op;
#define COMPACT_OP_BITS 3

enum { // how one number of the rules' fields is spelt; the rest of the varint is the whole number
    SPELT_WHOLE,
    SPELT_FLOAT,
    SPELT_DOUBLE,
};
#define COMPACT_SPELLING_BITS 2

// A row's field gives its width in four bits, or this and then the width less one in six.
#define COMPACT_WIDE 15

// A token of an exact state's patch has a count of bytes to copy and one of new bytes, in four bits each.
#define PATCH_LONG 15 // a varint adds to it
#define PATCH_JUMP 0  // the whole token

// How far a value moves in `elapsed` ticks, if it moved by `step` in `span`. Like all of a row's sums it
// wraps.
static inline uint64_t compact_trend(uint64_t step, uint64_t elapsed, uint32_t span)
{
    int64_t scaled = (int64_t)(step * elapsed);
    if (elapsed == span)
        return step;
    // The narrow division is several times as quick.
    return (uint64_t)(scaled == (int32_t)scaled ? (int64_t)((int32_t)scaled / (int32_t)span) : scaled / span);
}

// ---- Frames

// Those that change most come first, since a varint has a bit for each.
enum {
    WORD_LOOK = 0,
    WORD_MOVE = 2,
    WORD_BUTTONS = 4,
    WORD_SEEN,
    WORD_TICK,
    WORD_SEQ,
    WORD_AIM,
    WORD_BRAKE = WORD_AIM + 3,
    WORD_AXES,
    FRAME_WORDS = WORD_AXES + ORR_AXIS_COUNT,
};

// Turns a frame into what the next is expected to be.
static inline void compact_expect_frame(uint64_t words[FRAME_WORDS])
{
    words[WORD_SEQ]++;
    words[WORD_TICK] += words[WORD_TICK] != 0;
    words[WORD_SEEN] += words[WORD_SEEN] != 0;
}

// ---- Receipts

// Which datagrams have come. They are numbered from 1.
typedef struct receipts {
    uint64_t newest;
    uint32_t missing; // bit i is for newest - 1 - i
} receipts;

#define RECEIPT_BITS 32

typedef enum arrival {
    ARRIVES_IN_ORDER,
    ARRIVES_LATE,
    ARRIVES_AGAIN,
} arrival;

// A datagram counts as lost once it is too old for a bit, and is late if it comes after all.
static inline arrival receipts_add(receipts *got, uint64_t number, uint64_t *lost)
{
    if (number > got->newest) {
        uint64_t step = number - got->newest, moved = step < RECEIPT_BITS ? step : RECEIPT_BITS;
        uint64_t gap = step - 1 < RECEIPT_BITS ? step - 1 : RECEIPT_BITS;
        uint64_t missing = (uint64_t)got->missing << moved | ((UINT64_C(1) << gap) - 1);
        *lost += (uint64_t)__builtin_popcountll(missing >> RECEIPT_BITS) + (step - 1 - gap);
        *got = (receipts){number, (uint32_t)missing};
        return ARRIVES_IN_ORDER;
    }
    uint64_t age = got->newest - number;
    if (age > RECEIPT_BITS)
        return ARRIVES_LATE;
    if (age == 0 || !(got->missing >> (age - 1) & 1))
        return ARRIVES_AGAIN;
    got->missing &= ~(UINT32_C(1) << (age - 1));
    return ARRIVES_LATE;
}

// ---- Round trips

// Smoothed as in RFC 6298, in seconds. Start from zeroes.
typedef struct smoothed_trip {
    double mean, deviation;
} smoothed_trip;

static inline void round_trip_add(smoothed_trip *trip, double sample)
{
    double error = sample - (trip->mean > 0 ? trip->mean : sample);
    trip->deviation += ((error < 0 ? -error : error) - trip->deviation) / 4;
    trip->mean = sample - error * 7 / 8;
}

// After this long with no answer a path counts as silent. It outlasts a few losses in a row.
static inline double round_trip_patience(const smoothed_trip *trip)
{
    return trip->mean + 4 * trip->deviation + 0.22;
}
