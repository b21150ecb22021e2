// Values as numbers, and the operations that C lacks or leaves to the machine.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline float as_f32(uint64_t value)
{
    uint32_t bits = (uint32_t)value;
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static inline double as_f64(uint64_t value)
{
    double number;
    memcpy(&number, &value, sizeof number);
    return number;
}

// Processors disagree on a NaN's sign and payload, so every computed one becomes the canonical one.
static inline uint64_t from_f32(float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return isnan(number) ? 0x7fc00000 : bits;
}

static inline uint64_t from_f64(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return isnan(number) ? 0x7ff8000000000000 : bits;
}

// A NaN wins, and -0 is less than 0. Exact for floats too.
static inline double float_min(double a, double b)
{
    return a < b ? a : b < a ? b : a != b ? (double)NAN : signbit(a) ? a : b;
}

// Toward zero, into an integer of that many bits. False if it doesn't fit, and then `*result` is saturated.
static inline bool truncate_float(double number, unsigned bits, bool is_signed, uint64_t *result)
{
    uint64_t all = UINT64_MAX >> (64 - bits), most = is_signed ? all >> 1 : all;
    double half = (double)((all >> 1) + 1), whole = trunc(number);
    bool fits = whole >= (is_signed ? -half : 0) && whole < (is_signed ? half : 2 * half);
    if (fits)
        *result = (is_signed ? (uint64_t)(int64_t)whole : (uint64_t)whole) & all;
    else
        *result = isnan(number) ? 0 : number > 0 ? most : all - most;
    return fits;
}

#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define LITTLE_ENDIAN_64(value) __builtin_bswap64(value)
#else
#define LITTLE_ENDIAN_64(value) (value)
#endif

static inline uint64_t load_bytes(const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return LITTLE_ENDIAN_64(value);
}

static inline void store_bytes(unsigned char *bytes, uint64_t value, size_t size)
{
    value = LITTLE_ENDIAN_64(value);
    memcpy(bytes, &value, size);
}
