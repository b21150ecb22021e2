#pragma once

#include <stdint.h>
#include <string.h>

// 2^64 divided by the golden ratio: its multiples are spread evenly.
#define GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

// One to one, and every input bit reaches every output bit.
static inline uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ (bits >> 32)) * UINT64_C(0xd6e8feb86659fd93);
    bits = (bits ^ (bits >> 32)) * UINT64_C(0xd6e8feb86659fd93);
    return bits ^ (bits >> 32);
}

static inline uint64_t mix(uint64_t hash, uint64_t word)
{
    return scramble((hash + GOLDEN_STEP) ^ word);
}

static inline uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
