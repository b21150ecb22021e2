// Nothing gains energy, whatever its shape, spin and material, and what should keep its energy does.
#include "tests/support/props.h"

// A rod, a plate, a thin capsule or a prop, with no damping.
static orr_entity_def random_body(test_random *dice)
{
    static const double restitutions[] = {0, 0.5, 0.9, 1}, frictions[] = {0, 0.6, 2};
    orr_entity_def def = prop_def((int)random_below(dice, PROP_SHAPES));
    double span = random_between(dice, 0.3, 3), thickness = random_between(dice, 0.03, 0.2);
    if (def.shape.type == ORR_BOX)
        def.shape.size = (vec3){span, thickness, random_below(dice, 2) ? thickness : span / 2};
    if (def.shape.type == ORR_CAPSULE)
        def.shape = (orr_shape){ORR_CAPSULE, .radius = thickness / 2, .height = span};
    def.restitution = restitutions[random_below(dice, 4)];
    def.friction = frictions[random_below(dice, 3)];
    def.body.mass = random_between(dice, 1, 50);
    def.body.linear_damping = def.body.angular_damping = 0;
    return def;
}

static orr_id throw_body(yard *y, test_random *dice, double height)
{
    orr_entity_def def = random_body(dice);
    quat rotation = random_rotation(dice);
    vec3 velocity = random_vector(dice, 2);
    vec3 spin = random_vector(dice, random_below(dice, 2) ? 30 : 4);
    return put_moving(&y->site, &def, (vec3){0, height, 0}, rotation, velocity, spin);
}

static void expect_no_gain(yard *y, double seconds, uint64_t seed)
{
    double start = energy_of(y), least = start;
    for (int left = ticks_in(y, seconds); step_on(y, &left);) {
        double now = energy_of(y);
        least = minimum(least, now);
        if (!(now - least < 0.02 * start))
            ck_abort_msg("seed %d rose from %g J to %g J by tick %d", (int)seed, least, now,
                         (int)orr_tick(y->site.world));
    }
    close_yard(y);
}

START_TEST(a_thrown_body_gains_no_energy)
{
    for (uint64_t seed = 0; seed < trials(40); seed++) {
        test_random dice = {1000 * (uint64_t)_i + seed};
        yard y = open_yard(yard_mix(_i));
        if (seed % 4 < FLOOR_KINDS)
            put_floor(&y, (int)(seed % 4));
        throw_body(&y, &dice, random_between(&dice, 4, 7));
        expect_no_gain(&y, 3, seed);
    }
}

START_TEST(bodies_that_meet_or_are_joined_gain_no_energy)
{
    for (uint64_t seed = 0; seed < trials(12); seed++) {
        test_random dice = {2000 * (uint64_t)_i + seed};
        yard y = open_yard(yard_mix(_i));
        orr_id lower = throw_body(&y, &dice, 2), upper = throw_body(&y, &dice, 5.5);
        throw_body(&y, &dice, 9);
        if (seed % 2)
            join_in_yard(&y, (orr_joint_def){(int32_t)(seed % 3), -60, 90, 70}, lower, upper,
                         (vec3){0, 3.5, 0}, random_rotation(&dice));
        expect_no_gain(&y, 3, seed);
    }
}

START_TEST(an_elastic_body_comes_back_to_its_height)
{
    for (int shape = 0; shape < 2; shape++) {
        yard y = open_yard(yard_mix(_i));
        orr_entity_def def = prop_def(shape ? ORR_BOX : ORR_SPHERE);
        def.restitution = 1;
        def.body.linear_damping = 0;
        orr_id id = put_in_yard(&y, &def, (vec3){0, 4.5, 0}, UNROTATED, ZERO);
        double fall = sqrt(8 / y.gravity), top = 0;
        run_yard(&y, 1.5 * fall);
        for (int left = ticks_in(&y, fall); step_on(&y, &left);)
            top = maximum(top, place_of(&y, id).y - 0.5);
        ck_assert(top > 3.8 && top < 4.02);
        close_yard(&y);
    }
}

START_TEST(a_pendulum_and_a_spinning_pair_keep_their_energy)
{
    for (int kind = 0; kind < 3; kind++) {
        yard y = open_yard(yard_mix(_i));
        orr_entity_def def = box_def(ORR_BODY, splat(kind ? 0.5 : 0.05));
        def.body.linear_damping = def.body.angular_damping = 0;
        double spin = kind == 2 ? 20 : 0;
        vec3 pivot = {0, kind == 2 ? 400 : 3, 0}, arm = {2, 0, 0};
        orr_id ends[2] = {0};
        for (int i = 0; i < (kind == 2 ? 2 : 1); i++, arm = negate(arm))
            ends[i] = put_moving(&y.site, &def, add(pivot, arm), UNROTATED, (vec3){0, 0, -spin * arm.x},
                                 (vec3){0, spin, 0});
        join_in_yard(&y, (orr_joint_def){ends[1] ? ORR_JOINT_FIXED : ORR_JOINT_BALL, -180, 180, 180}, ends[0],
                     ends[1], pivot, UNROTATED);
        double start = energy_of(&y), swing = def.body.mass * (ends[1] ? square(2 * spin) : 2 * y.gravity);
        run_yard(&y, 5);
        ck_assert_double_eq_tol((energy_of(&y) - start) / swing, 0, 0.03);
        close_yard(&y);
    }
}

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES(
        "energy", a_thrown_body_gains_no_energy, bodies_that_meet_or_are_joined_gain_no_energy,
        an_elastic_body_comes_back_to_its_height, a_pendulum_and_a_spinning_pair_keep_their_energy);
}
