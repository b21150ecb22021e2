// Arithmetic that WebAssembly lacks, with the same bits everywhere.
#include "sim/math/mix.h"
#include "sim/rules/calls.h"

#define MAX_RADIANS 1e5

// It depends on the seed, the tick, the hook and what that is about, and on no draw of any other hook. So a
// predictor draws what the server does.
static const char *random_number(rules *r, uint64_t *values)
{
    uint64_t bits = mix(mix(mix(r->world->def.seed, tick_in_progress(r)), r->random_key), ++r->draws);
    return give_number(values, (double)(bits >> 11) * 0x1p-53);
}

static angle angle_in(const uint64_t *values)
{
    double radians = number_of(values[0]);
    return magnitude(radians) <= MAX_RADIANS ? angle_of(radians)
           : isfinite(radians)               ? angle_of(fmod(radians, 2 * PI))
                                             : (angle){(double)NAN, (double)NAN};
}

static const char *sine(rules *r, uint64_t *values)
{
    (void)r;
    return give_number(values, angle_in(values).sin);
}

static const char *cosine(rules *r, uint64_t *values)
{
    (void)r;
    return give_number(values, angle_in(values).cos);
}

static const char *arc_tangent_of(rules *r, uint64_t *values)
{
    (void)r;
    double y = number_of(values[0]), x = number_of(values[1]);
    return give_number(values, isfinite(y) && isfinite(x) ? arc_tangent(y, x) : (double)NAN);
}

const rules_call math_calls[] = {
    {"random", "number", "", IN_PLAY, 10, random_number,
     "From 0 up to 1. A client can work it out, so it keeps no secret."},
    {"sine", "number", "number radians", IN_ANY, 30, sine, "Of an angle."},
    {"cosine", "number", "number radians", IN_ANY, 30, cosine, "Of an angle."},
    {"arc_tangent", "number", "number y, number x", IN_ANY, 30, arc_tangent_of,
     "The angle of (x, y), from -π to π."},
    {0},
};
