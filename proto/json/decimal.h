// Numbers as decimal text, without printf where that can be avoided: it costs a microsecond a number.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define DECIMAL_MAX_LENGTH 48

// Each may use all of DECIMAL_MAX_LENGTH, writes no terminator and returns the length.
// steps * 10^-decimals, with no trailing zeros.
size_t decimal_from_steps(char *text, uint64_t steps, int decimals);
// A finite value, in few digits that read back to the same bits.
size_t decimal_from_double(char *text, double value);
size_t decimal_from_float(char *text, float value);
