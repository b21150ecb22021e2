#include "sim/math/scalar.h"

// π/2 in two parts; the first has 33 significant bits, so small multiples of it are exact.
#define HALF_PI_HIGH 0x1.921fb544p0
#define HALF_PI_LOW 0x1.0b4611a626331p-34

// Taylor series, which reach a double's precision within an eighth of a turn.
static angle small_angle(double x)
{
    double z = x * x;
    double sin_tail = 0;
    double cos_tail = 0;
    if (z > 1.0 / 256) {
        sin_tail =
            -1 / 39916800.0 + z * (1 / 6227020800.0 + z * (-1 / 1307674368000.0 + z / 355687428096000.0));
        cos_tail = -1 / 3628800.0 + z * (1 / 479001600.0 + z * (-1 / 87178291200.0 + z / 20922789888000.0));
    }
    double sin_series = -1 / 6.0 + z * (1 / 120.0 + z * (-1 / 5040.0 + z * (1 / 362880.0 + z * sin_tail)));
    double cos_series = -1 / 2.0 + z * (1 / 24.0 + z * (-1 / 720.0 + z * (1 / 40320.0 + z * cos_tail)));
    return (angle){x + x * z * sin_series, 1 + z * cos_series};
}

static angle add_quarter_turns(angle a, int32_t quarters)
{
    switch ((uint32_t)quarters % 4) {
    case 0:
        return a;
    case 1:
        return (angle){a.cos, -a.sin};
    case 2:
        return (angle){-a.sin, -a.cos};
    default:
        return (angle){-a.cos, a.sin};
    }
}

angle angle_of(double radians)
{
    if (magnitude(radians) < PI / 4)
        return small_angle(radians);
    int32_t quarters = floor_to_int(radians * (2 / PI) + 0.5);
    double rest = (radians - quarters * HALF_PI_HIGH) - quarters * HALF_PI_LOW;
    return add_quarter_turns(small_angle(clamp(rest, -1, 1)), quarters);
}

angle angle_of_degrees(double degrees)
{
    int32_t quarters = floor_to_int(degrees / 90 + 0.5);
    return add_quarter_turns(small_angle(clamp(degrees - quarters * 90.0, -90, 90) * RADIANS_PER_DEGREE),
                             quarters);
}

// For a tangent in 0..1. Halving the angle twice brings it within reach of a short series.
static double arc_tangent_to_one(double tangent)
{
    for (int i = 0; i < 2; i++)
        tangent /= 1 + sqrt(1 + tangent * tangent);
    static const double series[] = {1 / 21.0, 1 / 19.0, 1 / 17.0, 1 / 15.0, 1 / 13.0, 1 / 11.0,
                                    1 / 9.0,  1 / 7.0,  1 / 5.0,  1 / 3.0,  1};
    double z = tangent * tangent;
    double sum = 0;
    for (unsigned i = 0; i < sizeof series / sizeof *series; i++)
        sum = series[i] - z * sum;
    return 4 * tangent * sum;
}

double arc_tangent(double y, double x)
{
    double across = magnitude(y);
    double along = magnitude(x);
    if (across == 0)
        return x < 0 ? PI : 0;
    double radians =
        across <= along ? arc_tangent_to_one(across / along) : PI / 2 - arc_tangent_to_one(along / across);
    if (x < 0)
        radians = PI - radians;
    return y < 0 ? -radians : radians;
}

double wrap_radians(double radians)
{
    return clamp(radians - 2 * PI * floor_to_int(radians / (2 * PI) + 0.5), -PI, PI);
}
