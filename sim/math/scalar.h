// Arithmetic that gives the same bits everywhere: + - * /, sqrt, and compare-and-select.
#pragma once

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdint.h>

#ifdef __FAST_MATH__
#error "sim/ must not be built with -ffast-math"
#endif
// 16 and 32 say that only types narrower than float are widened.
#if FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16 && FLT_EVAL_METHOD != 32
#error "sim/ needs floats evaluated in their own type: use -msse2 -mfpmath=sse on x86, -std=gnu17 on s390x"
#endif

#define PI 3.14159265358979323846
#define RADIANS_PER_DEGREE (PI / 180)

// gcc makes many of these into branches, which the processor guesses badly. The instructions compare alike.
#if defined(__SSE2__) && defined(__GNUC__) && !defined(__clang__) && !defined(__AVX__)
static inline double minimum(double a, double b)
{
    __asm__("minsd %1, %0" : "+x"(a) : "xm"(b));
    return a;
}

static inline double maximum(double a, double b)
{
    __asm__("maxsd %1, %0" : "+x"(a) : "xm"(b));
    return a;
}
#else
static inline double minimum(double a, double b)
{
    return a < b ? a : b;
}

static inline double maximum(double a, double b)
{
    return a > b ? a : b;
}
#endif

// NaN gives `low`.
static inline double clamp(double value, double low, double high)
{
    return minimum(maximum(value, low), high);
}

static inline double magnitude(double value)
{
    return fabs(value);
}

static inline double square(double value)
{
    return value * value;
}

// Saturates, because the cast of a value out of range differs between processors.
static inline int32_t floor_to_int(double value)
{
    value = clamp(value, -2147483000.0, 2147483000.0);
    int32_t whole = (int32_t)value;
    return whole - (whole > value);
}

typedef struct angle {
    double sin, cos;
} angle;

// Within two units in the last place for |radians| up to 1e5.
angle angle_of(double radians);
// Exact at multiples of 90°.
angle angle_of_degrees(double degrees);
// In -π..π, and 0 for (0, 0).
double arc_tangent(double y, double x);
// The same angle in -π..π.
double wrap_radians(double radians);
