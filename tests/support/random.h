// Seeded numbers for property tests: test_random dice = {seed};
#pragma once

#include <stdint.h>

typedef struct test_random {
    uint64_t state;
} test_random;

// The high half of a linear congruential generator.
static inline uint32_t random_bits(test_random *dice)
{
    dice->state = dice->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(dice->state >> 32);
}

static inline uint32_t random_below(test_random *dice, uint32_t limit)
{
    return (uint32_t)((uint64_t)random_bits(dice) * limit >> 32);
}

static inline double random_between(test_random *dice, double low, double high)
{
    return low + (high - low) * (random_bits(dice) / 4294967296.0);
}
