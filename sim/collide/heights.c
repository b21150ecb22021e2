#include "sim/collide/heights.h"

#include "sim/math/hints.h"
#include "sim/math/mix.h"

// Gradient noise seldom passes ±0.5; this spreads it over most of the range.
#define NOISE_GAIN 0.9

static double blend(double from, double to, double share)
{
    return from + (to - from) * share;
}

// Level in slope and curvature at both ends, so that the lattice leaves no creases.
static double ease(double t)
{
    return t * t * t * (10 + t * (6 * t - 15));
}

typedef double two __attribute__((vector_size(16)));
typedef uint64_t two_words __attribute__((vector_size(16)));

// The ten bits from bit `first` up, less 511.5. They become the middle of a double, which spares a
// conversion.
static inline two centred_bits(two_words bits, uint32_t first)
{
    two base = (double)(UINT64_C(1) << (52 - first)) - (two){0};
    return (two)((bits & UINT64_C(1023) << first) | (two_words)base) - (base + 511.5);
}

// From a corner of the lattice and the one above it.
static inline two slopes_from(uint64_t corner, uint64_t above, double x, two y, double z)
{
    two_words bits = {scramble(corner), scramble(corner + above)};
    return (centred_bits(bits << 1, 1) * x + centred_bits(bits, 10) * y + centred_bits(bits, 20) * z) *
           (1 / 511.5);
}

static double gradient_noise(uint64_t seed, vec3 point)
{
    static const uint64_t strides[] = {GOLDEN_STEP, UINT64_C(0xc13fa9a902a6328f),
                                       UINT64_C(0x91e10da5c79e7b1d)};
    int32_t x = floor_to_int(point.x), y = floor_to_int(point.y), z = floor_to_int(point.z);
    vec3 within = lowest(highest(sub(point, (vec3){x, y, z}), ZERO), splat(1));
    uint64_t base = seed + (uint64_t)x * strides[0] + (uint64_t)y * strides[1] + (uint64_t)z * strides[2];
    two heights = {within.y, within.y - 1};
    double along_y[2];
#pragma GCC unroll 2
    for (uint32_t back = 0; back < 2; back++) {
        uint64_t corner = base + back * strides[2];
        two left = slopes_from(corner, strides[1], within.x, heights, within.z - back);
        two right = slopes_from(corner + strides[0], strides[1], within.x - 1, heights, within.z - back);
        two along_x = left + (right - left) * ease(within.x);
        along_y[back] = blend(along_x[0], along_x[1], ease(within.y));
    }
    return blend(along_y[0], along_y[1], ease(within.z));
}

ALL_INLINE double noise_height(const orr_terrain_def *def, uint64_t seed, vec3 point)
{
    double sum = 0, total = 0, weight = 1;
    point = scale(point, 1 / def->wavelength);
    for (uint32_t octave = 0; octave < def->octaves; octave++) {
        // The shift keeps the octaves' lattices, where each is zero, off one another and off the axes.
        point = add(point, (vec3){0.37, 0.59, 0.83});
        sum += weight * gradient_noise(mix(seed, octave), point);
        total += weight;
        weight *= def->roughness;
        point = scale(point, 2);
    }
    return clamp(0.5 + NOISE_GAIN * sum / total, 0, 1);
}

void find_pole_heights(const orr_terrain_def *def, double poles[2])
{
    const uint16_t *rows[] = {def->samples, def->samples + (def->sample_count - def->columns)};
    for (int pole = 0; pole < 2; pole++) {
        double sum = 0;
        for (uint32_t i = 0; i < def->columns; i++)
            sum += rows[pole][i];
        poles[pole] = sum / def->columns;
    }
}

static double row_height(const orr_terrain_def *def, int32_t row, double column)
{
    const uint16_t *samples = def->samples + (size_t)row * def->columns;
    int32_t left = floor_to_int(column);
    uint32_t first = (uint32_t)(left + (int32_t)def->columns) % def->columns;
    return blend(samples[first], samples[(first + 1) % def->columns], column - left);
}

double mapped_height(const orr_terrain_def *def, const double poles[2], vec3 direction)
{
    int32_t rows = (int32_t)(def->sample_count / def->columns);
    double from_north = arc_tangent(sqrt(square(direction.x) + square(direction.z)), direction.y);
    // A sample stands at the centre of its pixel, so each pole is half a row beyond the map.
    double row = from_north / PI * rows - 0.5;
    double column = (arc_tangent(direction.x, direction.z) / (2 * PI) + 0.5) * def->columns - 0.5;
    int32_t above = floor_to_int(row);
    double height;
    if (above < 0)
        height = blend(row_height(def, 0, column), poles[0], -2 * row);
    else if (above >= rows - 1)
        height = blend(row_height(def, rows - 1, column), poles[1], 2 * (row - (rows - 1)));
    else
        height = blend(row_height(def, above, column), row_height(def, above + 1, column), row - above);
    return clamp(height / UINT16_MAX, 0, 1);
}
