// Our own trigonometry against the C library's long doubles, and the rotations built on it.
#include "tests/support/site.h"
#include "tests/support/suite.h"

static double ulps_off(double found, long double exact)
{
    double rounded = fabs((double)exact);
    return (double)(fabsl(found - exact) / (nextafter(rounded, INFINITY) - rounded));
}

START_TEST(sines_and_cosines_are_within_two_ulps)
{
    test_random dice = {1};
    double worst = 0;
    for (int i = 0; i < 200000; i++) {
        double radians = random_between(&dice, -1, 1) * pow(10, i % 11 - 5);
        angle a = angle_of(radians);
        worst = maximum(worst, maximum(ulps_off(a.sin, sinl(radians)), ulps_off(a.cos, cosl(radians))));
    }
    ck_assert_double_le(worst, 2);
}
END_TEST

START_TEST(quarter_turns_in_degrees_are_exact)
{
    static const double sines[] = {0, 1, 0, -1};
    for (int quarters = -8; quarters <= 8; quarters++) {
        angle a = angle_of_degrees(90.0 * quarters);
        ck_assert_double_eq(a.sin, sines[(quarters + 8) % 4]);
        ck_assert_double_eq(a.cos, sines[(quarters + 9) % 4]);
    }
}
END_TEST

START_TEST(arc_tangents_are_accurate_in_every_quadrant)
{
    test_random dice = {2};
    double worst = 0;
    for (int i = 0; i < 200000; i++) {
        double y = random_between(&dice, -1, 1) * pow(10, i % 7 - 3), x = random_between(&dice, -1, 1);
        worst = maximum(worst, ulps_off(arc_tangent(y, x), atan2l(y, x)));
    }
    ck_assert_double_le(worst, 6);
    ck_assert_double_eq(arc_tangent(0, 0), 0);
    ck_assert_double_eq(arc_tangent(0, -1), PI);
}
END_TEST

START_TEST(wild_numbers_stay_in_range)
{
    const double wild[] = {1e300, -1e300, INFINITY, NAN};
    for (int i = 0; i < 4; i++) {
        ck_assert_double_le(magnitude(angle_of(wild[i]).sin), 1.0001);
        ck_assert_double_le(magnitude(wrap_radians(wild[i])), PI);
        ck_assert_double_gt(magnitude(floor_to_int(wild[i])), 2e9);
    }
    ck_assert_int_eq(floor_to_int(-0.5), -1);
}
END_TEST

START_TEST(a_rotation_its_axes_and_its_facing_agree)
{
    test_random dice = {3};
    for (int i = 0; i < 1000; i++) {
        quat q = random_rotation(&dice);
        vec3 v = random_in_cube(&dice, -1, 1);
        mat3 axes = axes_of(q);
        ck_assert_double_lt(length(sub(to_world(&axes, v), rotate(q, v))), 1e-14);
        ck_assert_double_lt(length(sub(rotate(facing(negate(axes.z), axes.y), v), rotate(q, v))), 1e-14);
    }
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("math", sines_and_cosines_are_within_two_ulps, quarter_turns_in_degrees_are_exact,
                    arc_tangents_are_accurate_in_every_quadrant, wild_numbers_stay_in_range,
                    a_rotation_its_axes_and_its_facing_agree);
}
