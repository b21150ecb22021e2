// Floats, LANES at a time. Code that includes this is compiled once for each width: 1, 4 and 8.
//
// Every width gives the same bits, by three rules. One lane holds one constraint, and nothing is summed
// across lanes. `any` may only skip work that would have added zero in every lane. Because that can change
// the sign of a zero, nothing depends on that sign, and what goes into the state passes through `settled`.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "sim/dynamics/quad.h"

#ifndef LANES
#define LANES 4
#endif

#if LANES == 8
#include <immintrin.h>
#define X86(name) _mm256_##name##_ps
#elif LANES == 4 && defined(__SSE2__)
#include <emmintrin.h>
#define X86(name) _mm_##name##_ps
#endif

// Vectors that cross a call go through memory.
#ifdef __OPTIMIZE__
#define WIDE static inline __attribute__((always_inline))
#else
#define WIDE static inline
#endif

#define UNROLLED _Pragma("GCC unroll 4")

// Takes + - * /, with a float on either side too, and [lane]. A comparison gives a mask: & | ~ apply.
typedef float wide __attribute__((vector_size(4 * LANES)));
typedef int32_t wide_mask __attribute__((vector_size(4 * LANES)));

WIDE wide spread(float value)
{
    return value - (wide){0};
}

WIDE wide pick(wide_mask condition, wide yes, wide no)
{
#if LANES == 8
    return X86(blendv)(no, yes, (wide)condition);
#else
    return (wide)((condition & (wide_mask)yes) | (~condition & (wide_mask)no));
#endif
}

// Zero where the condition fails, even if the value is not finite.
WIDE wide only(wide_mask condition, wide value)
{
    return (wide)(condition & (wide_mask)value);
}

#ifdef X86
WIDE wide wide_min(wide a, wide b)
{
    return X86(min)(a, b);
}

WIDE wide wide_max(wide a, wide b)
{
    return X86(max)(a, b);
}

WIDE wide wide_sqrt(wide value)
{
    return X86(sqrt)(value);
}

WIDE bool any(wide_mask condition)
{
    return X86(movemask)((wide)condition) != 0;
}
#else
WIDE wide wide_min(wide a, wide b)
{
    return pick(a < b, a, b);
}

WIDE wide wide_max(wide a, wide b)
{
    return pick(a > b, a, b);
}

WIDE wide wide_sqrt(wide value)
{
    for (int lane = 0; lane < LANES; lane++)
        value[lane] = __builtin_sqrtf(value[lane]);
    return value;
}

WIDE bool any(wide_mask condition)
{
    int32_t all = 0;
    for (int lane = 0; lane < LANES; lane++)
        all |= condition[lane];
#if LANES == 1
    // Past a branch on a mask of one lane, gcc 12 at -O3 takes the mask for 1 and not for all ones.
    volatile int32_t hidden = all;
    all = hidden;
#endif
    return all != 0;
}
#endif

WIDE wide wide_abs(wide value)
{
    return (wide)((wide_mask)value & INT32_MAX);
}

WIDE wide wide_clamp(wide value, wide low, wide high)
{
    return wide_min(wide_max(value, low), high);
}

// Of a value that is not negative; zero if it is too small to have one.
WIDE wide reciprocal(wide value)
{
    return only(value > 1e-30f, 1.0f / wide_max(value, spread(1e-30f)));
}

// Fit for the state: -0 becomes 0, and so does anything that is not within ±1e12.
WIDE wide settled(wide value)
{
    return only(wide_abs(value) < 1e12f, value) + 0.0f;
}

typedef struct wide3 {
    wide x, y, z;
} wide3;

// A vector and one more number, or a quaternion.
typedef struct wide4 {
    wide3 v;
    wide w;
} wide4;

// ---- Between lanes and memory ----

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (wide_mask){__VA_ARGS__})
#endif

#if LANES == 8
// The same shuffle in each half.
#define HALF(i) ((i) + ((i)&4))
#define SHUFFLE4(a, b, i, j, k, l)                                                                           \
    SHUFFLE(a, b, HALF(i), HALF(j), HALF(k), HALF(l), HALF(i) + 4, HALF(j) + 4, HALF(k) + 4, HALF(l) + 4)
#else
#define SHUFFLE4 SHUFFLE
#endif

#if LANES > 1
WIDE wide4 transposed(wide a, wide b, wide c, wide d)
{
    wide ab_low = SHUFFLE4(a, b, 0, 4, 1, 5), ab_high = SHUFFLE4(a, b, 2, 6, 3, 7);
    wide cd_low = SHUFFLE4(c, d, 0, 4, 1, 5), cd_high = SHUFFLE4(c, d, 2, 6, 3, 7);
    return (wide4){{SHUFFLE4(ab_low, cd_low, 0, 1, 4, 5), SHUFFLE4(ab_low, cd_low, 2, 3, 6, 7),
                    SHUFFLE4(ab_high, cd_high, 0, 1, 4, 5)},
                   SHUFFLE4(ab_high, cd_high, 2, 3, 6, 7)};
}
#endif

// One record for each lane.
typedef struct lane_records {
    void *at[LANES];
} lane_records;

WIDE float *floats_in(const lane_records *records, int lane, size_t offset)
{
    return (float *)((char *)records->at[lane] + offset);
}

#if LANES > 1
WIDE wide load_row(const lane_records *records, int lane, size_t offset)
{
#if LANES == 8
    return _mm256_loadu2_m128(floats_in(records, lane + 4, offset), floats_in(records, lane, offset));
#else
    wide row;
    memcpy(&row, floats_in(records, lane, offset), sizeof row);
    return row;
#endif
}

WIDE void store_row(const lane_records *records, int lane, size_t offset, wide row)
{
#if LANES == 8
    _mm256_storeu2_m128(floats_in(records, lane + 4, offset), floats_in(records, lane, offset), row);
#else
    memcpy(floats_in(records, lane, offset), &row, sizeof row);
#endif
}
#endif

// The four floats at `offset` in each lane's record. They need no alignment.
WIDE wide4 gather(const lane_records *records, size_t offset)
{
#if LANES == 1
    const float *from = floats_in(records, 0, offset);
    return (wide4){{{from[0]}, {from[1]}, {from[2]}}, {from[3]}};
#else
    return transposed(load_row(records, 0, offset), load_row(records, 1, offset),
                      load_row(records, 2, offset), load_row(records, 3, offset));
#endif
}

WIDE void scatter(const lane_records *records, size_t offset, wide4 value)
{
#if LANES == 1
    float row[4] = {value.v.x[0], value.v.y[0], value.v.z[0], value.w[0]};
    memcpy(floats_in(records, 0, offset), row, sizeof row);
#else
    wide4 rows = transposed(value.v.x, value.v.y, value.v.z, value.w);
    store_row(records, 0, offset, rows.v.x);
    store_row(records, 1, offset, rows.v.y);
    store_row(records, 2, offset, rows.v.z);
    store_row(records, 3, offset, rows.w);
#endif
}

#define GATHER(records, type, member) gather(records, offsetof(type, member))
#define SCATTER(records, type, member, value) scatter(records, offsetof(type, member), value)
