#include "proto/json/decimal.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// `few` digits are tried first, because they give back what a person typed. `enough` always read back.
typedef struct precision {
    int bits, few, enough;
} precision;

static const precision double_precision = {53, 15, 17}, float_precision = {24, 6, 9};

// The eight digits of a number under 10^8, one to a byte, with the first in the lowest. Each line halves
// every group of digits at once, dividing by a multiplication and a shift.
static uint64_t spread_digits(uint32_t number)
{
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

static void put_digits(char *text, uint64_t digits)
{
    digits += 0x3030303030303030;
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    digits = __builtin_bswap64(digits);
#endif
    memcpy(text, &digits, sizeof digits);
}

// Nearly every number of a snapshot comes here. No branch depends on its digits, which are unpredictable.
static size_t from_few_steps(char *text, uint32_t steps, int decimals)
{
    uint64_t digits = spread_digits(steps);
    int leading_zeros = __builtin_ctzll(digits | (uint64_t)1 << 8 * (7 - decimals)) / 8;
    int whole_length = 8 - decimals - leading_zeros;
    put_digits(text, digits >> 8 * leading_zeros);
    if (decimals == 0)
        return (size_t)whole_length;
    uint64_t fraction = digits >> 8 * (8 - decimals);
    text[whole_length] = '.';
    put_digits(text + whole_length + 1, fraction);
    int fraction_length = 9 - __builtin_clzll(fraction | 1) / 8; // with its point
    return (size_t)whole_length + (size_t)(fraction != 0) * (size_t)fraction_length;
}

size_t decimal_from_steps(char *text, uint64_t steps, int decimals)
{
    if (steps < 100000000 && decimals < 8)
        return from_few_steps(text, (uint32_t)steps, decimals);
    for (; decimals > 0 && steps % 10 == 0; decimals--)
        steps /= 10;
    char digits[DECIMAL_MAX_LENGTH];
    char *end = digits + sizeof digits, *first = end;
    for (int place = 0; steps || place <= decimals; place++, steps /= 10) {
        if (place && place == decimals)
            *--first = '.';
        *--first = (char)('0' + steps % 10);
    }
    memcpy(text, first, (size_t)(end - first));
    return (size_t)(end - first);
}

#ifdef __SIZEOF_INT128__
__extension__ typedef unsigned __int128 uint128;

// 5^27 is the last that fits 64 bits.
#define MAX_DECIMALS 27

static uint64_t power_of_five(int exponent)
{
    uint64_t power = 1;
    for (uint64_t square = 5; exponent; exponent >>= 1, square *= square)
        power *= exponent & 1 ? square : 1;
    return power;
}

// Rounds mantissa * 2^exponent to some decimals, exactly, and tells whether that is nearer to the value
// than to either of its neighbours.
static bool round_to_decimals(uint64_t mantissa, int exponent, int decimals, uint64_t *steps)
{
    int shift = -exponent - decimals;
    if (decimals < 0 || decimals > MAX_DECIMALS || shift < 1)
        return false;
    uint64_t gap = power_of_five(decimals); // between neighbours, in the units of `scaled`
    uint128 scaled = (uint128)mantissa * gap;
    *steps = (uint64_t)((scaled + ((uint128)1 << (shift - 1))) >> shift);
    uint128 rounded = (uint128)*steps << shift;
    if (rounded >= scaled)
        return (rounded - scaled) * 2 < gap;
    bool nearer_below = (mantissa & (mantissa - 1)) == 0;
    return (scaled - rounded) * (nearer_below ? 4 : 2) < gap;
}

// 0 if the value is too large or too small for this method.
static size_t write_with_integers(char *text, double magnitude, precision wanted)
{
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(magnitude, &exponent) * (double)(UINT64_C(1) << wanted.bits));
    int whole_digits = (int)floor((exponent - 1) * 0.30102999566398120) + 1; // or one more
    for (int digits = wanted.few; digits <= wanted.enough; digits++) {
        uint64_t steps;
        if (round_to_decimals(mantissa, exponent - wanted.bits, digits - whole_digits, &steps))
            return decimal_from_steps(text, steps, digits - whole_digits);
    }
    return 0;
}
#endif

static size_t write_with_printf(char *text, double magnitude, precision wanted)
{
    int length = snprintf(text, DECIMAL_MAX_LENGTH - 1, "%.*g", wanted.few, magnitude);
    double read = strtod(text, NULL);
    if ((wanted.bits == float_precision.bits ? (double)(float)read : read) != magnitude)
        length = snprintf(text, DECIMAL_MAX_LENGTH - 1, "%.*g", wanted.enough, magnitude);
    return (size_t)length;
}

static size_t write_magnitude(char *text, double magnitude, precision wanted)
{
    if (magnitude < 1e15 && magnitude == (double)(int64_t)magnitude)
        return decimal_from_steps(text, (uint64_t)magnitude, 0);
#ifdef __SIZEOF_INT128__
    size_t length = write_with_integers(text, magnitude, wanted);
    if (length)
        return length;
#endif
    return write_with_printf(text, magnitude, wanted);
}

static size_t write_signed(char *text, double value, precision wanted)
{
    if (!signbit(value))
        return write_magnitude(text, value, wanted);
    // Many readers take "-0" for an integer, and lose its sign.
    if (value == 0)
        return (size_t)snprintf(text, DECIMAL_MAX_LENGTH, "-0.0");
    text[0] = '-';
    return 1 + write_magnitude(text + 1, -value, wanted);
}

size_t decimal_from_double(char *text, double value)
{
    return write_signed(text, value, double_precision);
}

size_t decimal_from_float(char *text, float value)
{
    return write_signed(text, (double)value, float_precision);
}
